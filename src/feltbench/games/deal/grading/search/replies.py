"""In a search, an opponent replies as the quick policy does, but does not hand over a win that is there to be seen."""

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.policy import choose
from feltbench.games.deal.grading.rollouts.rules import act, forced_action, plainly
from feltbench.games.deal.grading.rollouts.table import NONE, Record, inlined
from feltbench.games.deal.grading.search.wins import steps_to_win


@inlined
def would_refuse(mind: Record, table: Record, fitted: Record) -> bool:
    """Say whether the quick policy would play a Just Say No for the target, if it held one."""
    table.seats[table.target].hand[t.NO_CARD] = 1
    action = choose(mind, table, fitted.policy).action
    table.seats[table.target].hand[t.NO_CARD] = 0
    return bool(action == t.SAY_NO)


@inlined
def _shows_a_win(table: Record) -> bool:
    """Say whether the active seat can win with the cards that everyone sees."""
    return steps_to_win(table.seats[table.active], 0, table.moves_left) != NONE


@inlined
def _fatal_card(tree: Record, table: Record) -> int:
    """Return the first card of the basket with which the payment shows a win, or `NONE`."""
    for number in range(table.basket_size):
        if t.ACTION_OF[table.basket[number]] == t.LAY:
            tree.if_paid[0] = table
            paid = tree.if_paid[0]
            paid.basket_size = number + 1
            act(paid, plainly(paid, t.PAY))
            if _shows_a_win(paid):
                return int(table.basket[number])
    return NONE


@inlined
def pay(tree: Record, table: Record, fitted: Record) -> None:
    """Make the target's payment. A card that would lose the game is spared, if others can cover the debt."""
    is_chosen = forced_action(table) == t.PAY
    while not is_chosen:
        table.basket_size = 0
        choose(tree.mind[0], table, fitted.policy)
        card = _fatal_card(tree, table)
        is_chosen = card == NONE or table.spared >> card & 1 == 1
        table.spared = 0 if is_chosen else table.spared | 1 << card
    act(table, plainly(table, t.PAY))


@inlined
def wants_to_refuse(tree: Record, table: Record, fitted: Record) -> bool:
    """Say whether the target would play a Just Say No, if it held one."""
    if would_refuse(tree.mind[0], table, fitted):
        return True
    tree.if_accepted[0] = table
    accepted = tree.if_accepted[0]
    act(accepted, plainly(accepted, t.ACCEPT))
    if accepted.phase == t.PAYING:
        pay(tree, accepted, fitted)
    return _shows_a_win(accepted)
