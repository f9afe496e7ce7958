"""The exact value of each action in a blackjack position."""

from collections.abc import Mapping
from typing import Any

from feltbench.config.resolve import options_by_game
from feltbench.core.registry import load_game
from feltbench.games.blackjack import Blackjack, advice
from feltbench.games.blackjack.advice import Advice

__all__ = ["Advice", "advise"]


def advise(hand: str, upcard: str, *, options: Mapping[str, Any] | None = None) -> Advice:
    """
    >>> advise("10 6", "K").best
    'surrender'
    """
    game = load_game(Blackjack.name, options_by_game([Blackjack.name], options or {})[Blackjack.name])
    assert isinstance(game, Blackjack)
    return advice.advise(game, hand, upcard)
