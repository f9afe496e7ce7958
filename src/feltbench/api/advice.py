"""The value of each action in a position: exact in blackjack, and against equilibrium in Hold'em."""

from collections.abc import Mapping
from typing import Any

from feltbench.config.resolve import options_by_game
from feltbench.core.registry import load_game
from feltbench.games.blackjack import Blackjack, advice
from feltbench.games.blackjack.advice import Advice
from feltbench.games.holdem.advice import HoldemAdvice, advise_holdem, advise_push_fold

__all__ = ["Advice", "HoldemAdvice", "advise", "advise_holdem", "advise_push_fold"]


def advise(hand: str, upcard: str, *, options: Mapping[str, Any] | None = None) -> Advice:
    """
    >>> advise("10 6", "K").best
    'surrender'
    """
    game = load_game(Blackjack.name, options_by_game([Blackjack.name], options or {})[Blackjack.name])
    assert isinstance(game, Blackjack)
    return advice.advise(game, hand, upcard)
