"""This module lists the moves that a grader weighs, each in one standard form."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from feltbench.core import Chance
from feltbench.games.deal.bots.simple import sparing_payment, worth_keeping
from feltbench.games.deal.engine.cards import VALUE, cash, in_order
from feltbench.games.deal.engine.judge import judge
from feltbench.games.deal.engine.legal_moves import all_plays, default_play, eligible
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.games.deal.engine.payments import cheapest
from feltbench.games.deal.engine.sets import BANK, Held
from feltbench.games.deal.engine.state import HAND_LIMIT, Play, State

MOST_SELECTIONS = 32
"""A grader weighs at most this many payments or discards."""
MOST_LISTED = 64
_MOST_SUBSETS = 4096
_PROPERTY_PRICE = 4


def standard(state: State, play: Play) -> Play:
    """Return the same play, with any cards in the order in which the judge pays them."""
    if play.action == "discard":
        return Play("discard", cards=tuple(map(Held, in_order(held.card for held in play.cards))))
    return Play("pay", cards=tuple(sorted(play.cards, key=eligible(state).index))) if play.action == "pay" else play


def play_meant(state: State, move: Mapping[str, Any]) -> Play:
    """Return the play of a stored move."""
    return standard(state, judge(state, FORMS[move["action"]].model_validate(move)))


def effect(play: Play) -> object:
    """Return a key that is equal for plays that differ only in which banked cards of one value they pay."""
    if play.action != "pay":
        return play
    return tuple(sorted((f"{VALUE[card]}M" if at == BANK else card, at) for card, at in play.cards))


def subset_count(state: State) -> int:
    """Count the subsets of the cards that a payment or a discard is chosen from."""
    return prod(copies + 1 for copies in Counter(eligible(state)).values())


def _selections(state: State) -> Iterator[Play]:
    pool = Counter(eligible(state))
    for counts in product(*(range(copies + 1) for copies in pool.values())):
        cards = tuple(held for held, count in zip(pool, counts, strict=True) for _ in range(count))
        if state.phase == "pay" and cash(held.card for held in cards) >= state.debt:
            yield Play("pay", cards=cards)
        elif state.phase == "discard" and pool.total() - len(cards) == HAND_LIMIT:
            yield Play("discard", cards=cards)


def legal_plays(state: State) -> list[Play]:
    """Return every legal move. For a payment, ask `subset_count` first."""
    return (
        [standard(state, play) for play in _selections(state)]
        if state.phase in ("pay", "discard")
        else all_plays(state)
    )


def listed_plays(state: State) -> list[Play]:
    """Return every legal move, or none if they are payments or discards and more than `MOST_LISTED`."""
    if state.phase not in ("pay", "discard"):
        return all_plays(state)
    plays = legal_plays(state) if state.phase == "discard" or subset_count(state) <= _MOST_SUBSETS else []
    return plays if len(plays) <= MOST_LISTED else []


def overpays(state: State, play: Play) -> bool:
    """Say whether it is a payment that would cover the debt with a card less."""
    values = [VALUE[held.card] for held in play.cards]
    return play.action == "pay" and sum(values) - min(values) >= state.debt


def _price(held: Held) -> int:
    return VALUE[held.card] + (0 if held.at == BANK else _PROPERTY_PRICE)


def _likely_payments(state: State) -> Iterator[Play]:
    """Yield the cheapest payment many times over, each time with the cards' prices changed at random."""
    means, chance = eligible(state), Chance("payments")
    for _ in range(2 * MOST_SELECTIONS):
        prices = {held: _price(held) * (0.2 + chance.fraction()) for held in means}
        yield Play("pay", cards=cheapest(means, state.debt, prices.__getitem__))


def candidates(state: State) -> list[Play]:
    """Return every legal move; but of payments and discards, which can run to millions, the likeliest to be best."""
    if state.phase == "discard":
        plays = sorted(legal_plays(state), key=lambda play: sum(worth_keeping(held.card) for held in play.cards))
    elif state.phase == "pay":
        found = _selections(state) if subset_count(state) <= _MOST_SUBSETS else _likely_payments(state)
        plays = sorted(
            (play for play in found if not overpays(state, play)), key=lambda play: sum(map(_price, play.cards))
        )
        plays = [sparing_payment(state.players[state.asked], state.debt), default_play(state), *plays]
    else:
        return all_plays(state)
    different: dict[object, Play] = {}
    for play in plays:
        different.setdefault(effect(play), play)
    return [standard(state, play) for play in different.values()][:MOST_SELECTIONS]
