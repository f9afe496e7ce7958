"""This module says what can pay a debt, and the cheapest way to cover one."""

from collections.abc import Callable

from feltbench.games.deal.engine.cards import ANY_WILD, VALUE, in_order
from feltbench.games.deal.engine.sets import BANK, Held
from feltbench.games.deal.engine.state import Player

_DEARER_THAN_ANY_BANK = 1_000


def payable(player: Player) -> list[Held]:
    """Return every card of the bank, properties and buildings, but for any-colour wilds."""
    on_sets = [
        Held(card, at)
        for at, group in enumerate(player.sets)
        for card in group.cards + group.buildings
        if card != ANY_WILD
    ]
    return [*map(Held, in_order(player.bank)), *on_sets]


def has_choice(means: list[Held], debt: int) -> bool:
    """Say whether the debt can be covered with anything less than all the cards."""
    values = [VALUE[held.card] for held in means]
    return bool(values) and sum(values) - min(values) >= debt


def bank_first(held: Held) -> float:
    return VALUE[held.card] * (1 if held.at == BANK else _DEARER_THAN_ANY_BANK)


def cheapest(means: list[Held], debt: int, cost: Callable[[Held], float] = bank_first) -> tuple[Held, ...]:
    """Return the cards of least total cost that cover the debt, or all of them if none do."""
    best: dict[int, tuple[float, tuple[Held, ...]]] = {0: (0, ())}
    for held in means:
        value, price = VALUE[held.card], cost(held)
        for covered, (spent, chosen) in list(best.items()):
            if covered < debt:
                reached = min(covered + value, debt)
                if reached not in best or spent + price < best[reached][0]:
                    best[reached] = (spent + price, (*chosen, held))
    return best[debt][1] if debt in best else tuple(means)
