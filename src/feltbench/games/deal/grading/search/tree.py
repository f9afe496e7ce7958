"""This is the search of one turn. Orders of play that reach the same position share its node.

Where an opponent would answer with a Just Say No, the search branches on whether it holds one. Pass Go draws blanks,
since the seat cannot know what will come.
"""

import numpy as np

from feltbench.core import Chance
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves
from feltbench.games.deal.grading.rollouts.outlook import MIND
from feltbench.games.deal.grading.rollouts.piles import from_hand, to_hand
from feltbench.games.deal.grading.rollouts.rules import act, asked, forced_action, is_turn_over, plainly, to_basket
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, inlined, layout, numbers
from feltbench.games.deal.grading.search.breadth import CHOSEN, has_free_move, pick_moves
from feltbench.games.deal.grading.search.hands import MOST_REFUSALS, note_refusals
from feltbench.games.deal.grading.search.network import NOTES, chance_to_win
from feltbench.games.deal.grading.search.replies import pay, wants_to_refuse
from feltbench.games.deal.grading.search.wins import steps_to_win

MOST_NODES, MOST_EDGES, MOST_FAVOURITES = 7000, 40_000, 64
ONE_MOVE = NONE
"""At this width, the search stops wherever the seat is next asked for a play."""
_SLOTS = 1 << 14
_RISKY_STEP = 16
"""Of equal lines the shortest is taken, and a step that an opponent can answer counts as this many."""
_CHOICE_OF_DRAWN = 0.04
"""This is about what each play that is left after a Pass Go gains, in logits, by being open to the new cards."""

NODE = layout(
    # A node's edges run from `first` to `end`. `is_stop` marks where a rollout can take over: at the end of the turn,
    # at a sure win, or once blanks are drawn. At a node of chance, `odds` is the chance of a Just Say No.
    "key slot parent first next end best width steps is_stop is_won has_drawn",
    value=np.float64,
    odds=np.float64,
)
EDGE = layout("child", play=(t.PLAY, (1,)))
TREE = layout(
    # The caller sets `tables[0]`, the favourites and the widths. `side_width` holds after a first move that is free.
    "width side_width attacks_only favourite_count node_count edge_count",
    favourites=(np.int64, MOST_FAVOURITES),
    refusals=(np.float64, (t.MOST_SEATS, MOST_REFUSALS + 2)),
    notes=(NOTES, (1,)),
    mind=(MIND, (1,)),
    if_accepted=(t.TABLE, (1,)),
    if_paid=(t.TABLE, (1,)),
    slots=(np.uint16, _SLOTS),
    finished=(np.int64, MOST_NODES),
    nodes=(NODE, MOST_NODES),
    edges=(EDGE, MOST_EDGES),
    tables=(t.TABLE, MOST_NODES),
)


def _codes(name: str) -> np.typing.NDArray[np.int64]:
    chance = Chance("codes", name)
    return numbers(chance.below(1 << 31) << 31 | chance.below(1 << 31) for _ in range(t.CARD_COUNT))


_IN_HAND, _IN_BANK, _IN_SET = _codes("hand"), _codes("bank"), _codes("set")


@compiled
def _mixed(number: int) -> int:
    number = (number ^ number >> 31) * 0x2545F4914F6CDD1D
    return number ^ number >> 29


@compiled
def _key(table: Record) -> int:
    """Hash a position, whatever the order of its sets."""
    left = table.plays_left * 128 + table.moves_left if table.phase == t.PLAYING else NONE
    key: int = (left * 32 + table.cleared) * 32 + table.blanks
    for number in range(table.seat_count):
        seat = table.seats[number]
        key = _mixed(key) + seat.hand_size
        for card in range(t.CARD_COUNT):
            key += _IN_HAND[card] * seat.hand[card] + _IN_BANK[card] * seat.bank[card]
        for at in range(seat.set_count):
            group = seat.sets[at]
            code = group.colour * 4 + group.house + group.hotel
            for place in range(group.size):
                code += _IN_SET[group.cards[place]]
            key += _mixed(code)
    return _mixed(key)


@compiled
def _odds_of_refusal(tree: Record, table: Record) -> float:
    """Return the chance that the target holds a Just Say No, given those that it has played in this search."""
    played = tree.tables[0].seats[table.target].hand_size - table.seats[table.target].hand_size
    odds = tree.refusals[table.target]
    return 0.0 if table.cleared >> table.target & 1 else float(odds[played + 1] / odds[played])


@inlined
def _make(table: Record, play: Record) -> None:
    """Make a move at a table whose other hands are hidden."""
    seat = table.seats[asked(table)]
    if play.action == t.PASS_GO:
        from_hand(seat, play.card)
        table.discards[play.card] += 1
        table.plays_left -= 1
        table.blanks += 2
        seat.hand_size += 2
        return
    if play.action == t.DISCARD:
        to_basket(table, play.card, NONE)
    elif asked(table) != table.active and play.action == t.ACCEPT:
        table.cleared |= 1 << table.target
    elif asked(table) != table.active:
        seat.hand_size -= 1
        table.unseen[t.NO_CARD] -= 1
        to_hand(seat, t.NO_CARD)
    act(table, play)


@inlined
def _go_on(tree: Record, table: Record, width: int, fitted: Record) -> None:
    """Make the moves at which the search does not branch."""
    mind = tree.mind[0]
    while table.phase == t.RESPONDING or table.phase == t.PAYING:
        if table.phase == t.PAYING:
            pay(tree, table, fitted)
            continue
        may_refuse = asked(table) != table.active and _odds_of_refusal(tree, table) > 0
        if forced_action(table) == NONE or (may_refuse and wants_to_refuse(tree, table, fitted)):
            return
        act(table, plainly(table, t.ACCEPT))
    if table.phase != t.PLAYING or table.plays_left or width == ONE_MOVE or has_free_move(tree, mind, table):
        return
    if steps_to_win(table.seats[table.active], table.plays_left, table.moves_left) == NONE:
        table.phase = t.DISCARDING


@inlined
def _open(tree: Record, number: int, fitted: Record) -> None:
    """Give a new node its edges, or else its value."""
    node, table, mind = tree.nodes[number], tree.tables[number], tree.mind[0]
    node.first = node.next = node.end = tree.edge_count
    node.best, node.steps, node.is_won, node.odds, node.value = NONE, 0, False, NONE, 0.0
    node.is_stop, is_whole = True, table.phase == t.RESPONDING or (table.phase == t.PLAYING and not number)
    if table.phase == t.PLAYING and not is_whole:
        steps = steps_to_win(table.seats[table.active], table.plays_left, table.moves_left)
        if steps != NONE:
            node.value, node.steps, node.is_won = 1.0, steps, True
        if steps != NONE or node.width == ONE_MOVE:
            return
    if table.phase == t.DISCARDING and (is_turn_over(table) or node.width <= 0):
        node.value = chance_to_win(tree.notes[0], mind, table, fitted)
        return
    node.is_stop = table.blanks > 0
    if is_whole:
        list_moves(mind, table)
    else:
        pick_moves(tree, mind, table, node.width, fitted)
    if asked(table) != table.active:
        node.odds = _odds_of_refusal(tree, table)
    for place in range(mind.count):
        if is_whole or mind.appeals[place] == CHOSEN:
            tree.edges[node.end].play[0] = mind.plays[place]
            node.end += 1
    tree.edge_count = node.end


@compiled
def back_up(tree: Record, number: int) -> None:
    """Value a node from its children."""
    node = tree.nodes[number]
    if node.odds >= 0:
        accepted, refused = tree.nodes[tree.edges[node.first].child], tree.nodes[tree.edges[node.first + 1].child]
        node.value = accepted.value + node.odds * (refused.value - accepted.value)
        node.best, node.steps = node.first, accepted.steps
        return
    for place in range(node.first, node.end):
        child = tree.nodes[tree.edges[place].child]
        steps = child.steps + (_RISKY_STEP if tree.edges[place].play[0].action >= t.RENT else 1)
        if place == node.first or child.value > node.value or (child.value == node.value and steps < node.steps):
            node.best, node.value, node.steps = place, child.value, steps
    if node.has_drawn:
        node.value += _CHOICE_OF_DRAWN * tree.tables[number].plays_left * node.value * (1 - node.value)


@compiled
def _find_or_add(tree: Record, table: Record) -> int:
    """Return the number of a position's node. That of a new position is `node_count`."""
    new: int = tree.node_count
    tree.nodes[new].slot = NONE
    if table.phase == t.RESPONDING:
        return new
    key = _key(table)
    slot = key & _SLOTS - 1
    # A slot is in use only if its node points back to it, so the slots never need clearing.
    while tree.slots[slot] < new and tree.nodes[tree.slots[slot]].slot == slot:
        if tree.nodes[tree.slots[slot]].key == key:
            return int(np.int64(tree.slots[slot]))
        slot = slot + 1 & _SLOTS - 1
    tree.slots[slot], tree.nodes[new].slot, tree.nodes[new].key = new, slot, key
    return new


@compiled
def grow(tree: Record, fitted: Record) -> bool:
    """Search the turn from `tables[0]`, depth first. Return false if it outgrows the tree."""
    root = tree.tables[0]
    for seat in range(root.seat_count):
        if seat != root.active:
            note_refusals(tree.refusals[seat], root, seat, fitted)
    tree.node_count, tree.edge_count = 1, 0
    node = tree.nodes[0]
    node.slot, node.parent, node.width, node.has_drawn = NONE, NONE, tree.width, False
    number, finished, is_new = 0, 0, True
    while number != NONE:
        node = tree.nodes[number]
        if is_new:
            _open(tree, number, fitted)
        is_new = False
        if node.next == node.end:
            back_up(tree, number)
            tree.finished[finished] = number
            number, finished = node.parent, finished + 1
            continue
        if tree.node_count == MOST_NODES or tree.edge_count + len(tree.mind[0].plays) > MOST_EDGES:
            return False
        edge, is_first_move = tree.edges[node.next], not number
        node.next += 1
        play = edge.play[0]
        tree.tables[tree.node_count] = tree.tables[number]
        table = tree.tables[tree.node_count]
        if play.action == t.END_TURN and table.plays_left and not is_first_move:
            # The seat gives up its other plays, and may still arrange its properties.
            table.plays_left = 0
        else:
            _make(table, play)
        _go_on(tree, table, node.width, fitted)
        edge.child = _find_or_add(tree, table)
        if edge.child == tree.node_count:
            child = tree.nodes[edge.child]
            child.parent, child.has_drawn = number, play.action == t.PASS_GO
            child.width = tree.side_width if is_first_move and play.action == t.MOVE else node.width
            number, is_new = edge.child, True
            tree.node_count += 1
    return True
