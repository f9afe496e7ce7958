"""Advice gives the value of each action in a position that a person types, or the edge of a shoe."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from feltbench.core import InputError, brief, read_whole
from feltbench.games.betting import counted
from feltbench.games.blackjack.engine.hands import ACE, POINTS, VALUE_NAMES, allowed_actions, is_natural, points, total
from feltbench.games.blackjack.engine.openings import LONGEST_ROUND, Shoe, natural_hole
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import Calculator, one_split_calculator

_RANKS = {
    **{str(number): str(number) for number in range(2, 11)},
    **dict.fromkeys(("ace", "a", "1", "11"), "A"),
    **dict.fromkeys(("ten", "t"), "10"),
    **{word: name[0].upper() for name in ("jack", "queen", "king") for word in (name, name[0])},
}
_SUITS = {mark: marks[0] for marks in ("♣♧c", "♦♢d", "♥♡h", "♠♤s") for mark in marks}
_CARD = re.compile(rf"(ace|ten|jack|queen|king|\d+|[atjqk]) ?([{''.join(_SUITS)}])?\ufe0f?")
_BETWEEN_CARDS = re.compile(r"""(?:[\s,;+/\[\]'"]|\b-\b)+""")
_BETWEEN_COUNTS = re.compile(r"\s*[,;]\s*|\s+")
_LONGEST = 500
_MOST_CARDS = 5200

ShoeLike: TypeAlias = str | Sequence[int]


@dataclass(frozen=True, slots=True)
class Advice:
    """Advice says what each action is worth in one blackjack position, and which is best."""

    values: dict[str, float]
    """Each legal action has its expected value per unit bet, given that the dealer has no natural. Best is first."""
    best: str


def advise(options: BlackjackOptions, hand: str, upcard: str, shoe: ShoeLike | None = None) -> Advice:
    """Value the actions of a hand that has not been split, for a player whose balance covers any move.

    >>> advise(BlackjackOptions(), "10 6", "K").best
    'surrender'
    """
    held, shown = _read_cards(hand, "hand"), _read_cards(upcard, "upcard")
    if len(held) < 2:
        raise InputError(f'A hand has two cards or more, such as "10 6", not {brief(hand)}.')
    if len(shown) != 1:
        raise InputError(f'The upcard is one card, such as "K", not {brief(upcard)}.')
    cards, up = [rank + "♠" for rank, _ in held], shown[0][0] + "♠"
    if shoe is None:
        _check_decks(held + shown, options.decks)
        calculator = Calculator(options)
    else:
        calculator = one_split_calculator(options, _read_shoe(shoe))
        _check_deal(points(cards), POINTS[up], calculator.shoe)
    if total(cards) > 21:
        raise InputError(f"The hand {brief(hand)} totals {total(cards)}. It is bust, so there is nothing to decide.")
    if is_natural(cards):
        return Advice({"stand": options.blackjack_pays}, "stand")
    values = calculator.action_values(points(cards), POINTS[up])
    legal = [action for action in allowed_actions(options, cards, hands=1, funded=True) if action in values]
    legal.sort(key=values.__getitem__, reverse=True)
    return Advice({action: values[action] for action in legal}, legal[0])


def shoe_edge(options: BlackjackOptions, shoe: ShoeLike) -> float:
    """Return the player's edge on the next round off a shoe, in per cent of the opening bet."""
    return 100 * one_split_calculator(options, _read_shoe(shoe)).game_value()


def _read_shoe(shoe: ShoeLike) -> Shoe:
    expected = "A shoe is ten counts, from aces to ten-value cards, such as 4,0,1,6,4,2,0,0,0,22"
    if isinstance(shoe, str) and len(shoe) > _LONGEST:
        raise InputError(f"The shoe is over the limit of {_LONGEST} characters.")
    try:
        parts = _BETWEEN_COUNTS.split(shoe.strip().strip("[]()").strip()) if isinstance(shoe, str) else map(str, shoe)
        counts = tuple(map(read_whole, parts))
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}, but {error}.") from None
    if len(counts) != len(VALUE_NAMES):
        raise InputError(f"{expected}, but {brief(shoe)} has {len(counts)}.")
    if min(counts) < 0:
        raise InputError(f"{expected}, and a count cannot be {min(counts)}.")
    if sum(counts) > _MOST_CARDS:
        raise InputError(f"That shoe has {sum(counts):,} cards, and the limit is {_MOST_CARDS:,}.")
    if (held := sum(value * cards for value, cards in enumerate(counts, ACE))) < LONGEST_ROUND:
        raise InputError(
            f"That shoe could run out during the round. Its cards add up to {held} points, with an ace as 1, "
            f"and it needs at least {LONGEST_ROUND}."
        )
    return counts


def _check_deal(hand: list[int], upcard: int, shoe: Shoe) -> None:
    dealt = Counter([*hand, upcard])
    for value, times in dealt.items():
        if times > shoe[value - 1]:
            raise InputError(
                f"Those cards have {VALUE_NAMES[value - 1]} {counted(times, 'time')}, but the shoe has "
                f"{shoe[value - 1]}. Give the shoe as it was before the deal."
            )
    if (hole := natural_hole(upcard)) and shoe[hole - 1] - dealt[hole] == sum(shoe) - dealt.total():
        raise InputError("Every card that is left gives the dealer a blackjack, so there is nothing to decide.")


def _read_cards(text: str, what: str) -> list[tuple[str, str]]:
    """Return each card's rank and suit. The suit is empty where none was typed."""
    if len(text) > _LONGEST:
        raise InputError(f"The {what} is over the limit of {_LONGEST} characters.")
    spaced = _BETWEEN_CARDS.sub(" ", text.lower())
    found = _CARD.findall(spaced)
    if _CARD.sub("", spaced).strip() or any(rank not in _RANKS for rank, _ in found):
        raise InputError(
            f"Cannot read the {what} {brief(text)}. Give cards, not a total: 2 to 10, J, Q, K or A, "
            "with spaces or commas between them."
        )
    return [(_RANKS[rank], _SUITS.get(suit, "")) for rank, suit in found]


def _check_decks(cards: list[tuple[str, str]], decks: int) -> None:
    named = Counter(rank + suit for rank, suit in cards if suit) + Counter(rank for rank, _ in cards)
    for name, times in named.items():
        most = decks if name in POINTS else 4 * decks
        if times > most:
            raise InputError(f"Those cards have {name} {times} times, but with decks={decks} the shoe has {most}.")
