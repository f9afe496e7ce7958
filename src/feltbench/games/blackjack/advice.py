"""The value of each legal action in a position that a person types."""

import re
from collections import Counter
from dataclasses import dataclass

from feltbench.core import AnyGame, InputError, brief
from feltbench.games.blackjack.engine.hands import POINTS, allowed_actions, is_natural, points, total
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import Calculator

_RANKS = {
    **{str(number): str(number) for number in range(2, 11)},
    **dict.fromkeys(("ace", "a", "1", "11"), "A"),
    **dict.fromkeys(("ten", "t"), "10"),
    **{word: name[0].upper() for name in ("jack", "queen", "king") for word in (name, name[0])},
}
_SUITS = {mark: marks[0] for marks in ("♣♧c", "♦♢d", "♥♡h", "♠♤s") for mark in marks}
_CARD = re.compile(rf"(ace|ten|jack|queen|king|\d+|[atjqk]) ?([{''.join(_SUITS)}])?\ufe0f?")
_BETWEEN_CARDS = re.compile(r"""(?:[\s,;+/\[\]'"]|\b-\b)+""")
_LONGEST = 500


@dataclass(frozen=True, slots=True)
class Advice:
    """What each action is worth in one blackjack position, and the best of them."""

    values: dict[str, float]
    """The expected value of each legal action per unit bet, best first, given that the dealer has no natural."""
    best: str


def advise(game: AnyGame, hand: str, upcard: str) -> Advice:
    """For a hand that has not been split, with a balance that covers any move.

    >>> from feltbench import load_game
    >>> advise(load_game("blackjack"), "10 6", "K").best
    'surrender'
    """
    options = game.options
    if not isinstance(options, BlackjackOptions):
        raise InputError(f"There is advice for blackjack only, not for {game.name}.")
    held, shown = _read_cards(hand, "hand"), _read_cards(upcard, "upcard")
    if len(held) < 2:
        raise InputError(f'A hand has two cards or more, such as "10 6", not {brief(hand)}.')
    if len(shown) != 1:
        raise InputError(f'The upcard is one card, such as "K", not {brief(upcard)}.')
    _check_shoe(held + shown, options.decks)
    cards, up = [rank + "♠" for rank, _ in held], shown[0][0] + "♠"
    if total(cards) > 21:
        raise InputError(f"The hand {brief(hand)} totals {total(cards)}. It is bust, so there is nothing to decide.")
    if is_natural(cards):
        return Advice({"stand": options.blackjack_pays}, "stand")
    values = Calculator(options).action_values(points(cards), POINTS[up])
    legal = [action for action in allowed_actions(options, cards, hands=1, funded=True) if action in values]
    legal.sort(key=values.__getitem__, reverse=True)
    return Advice({action: values[action] for action in legal}, legal[0])


def _read_cards(text: str, what: str) -> list[tuple[str, str]]:
    """Each card's rank, and its suit or ""."""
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


def _check_shoe(cards: list[tuple[str, str]], decks: int) -> None:
    named = Counter(rank + suit for rank, suit in cards if suit) + Counter(rank for rank, _ in cards)
    for name, times in named.items():
        most = decks if name in POINTS else 4 * decks
        if times > most:
            raise InputError(f"Those cards have {name} {times} times, but with decks={decks} the shoe has {most}.")
