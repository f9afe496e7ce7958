"""These functions give the value of each action in a position, by the grader of its game."""

from collections.abc import Mapping
from typing import Any

from feltbench.config.arguments import options_by_game
from feltbench.core.registry import load_game
from feltbench.games.blackjack import Blackjack, advice
from feltbench.games.blackjack.advice import Advice, ShoeLike
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.deal.advice import advise_deal
from feltbench.games.holdem.advice import HoldemAdvice, advise_holdem, advise_push_fold

__all__ = ["Advice", "HoldemAdvice", "advise", "advise_deal", "advise_holdem", "advise_push_fold", "advise_shoe"]


def advise(hand: str, upcard: str, *, shoe: ShoeLike | None = None, options: Mapping[str, Any] | None = None) -> Advice:
    """Value each action of a blackjack hand. `shoe` is as for `advise_shoe`, and by default the shoe is full.

    >>> advise("10 6", "K").best
    'surrender'
    """
    return advice.advise(_blackjack_options(options), hand, upcard, shoe)


def advise_shoe(shoe: ShoeLike, *, options: Mapping[str, Any] | None = None) -> float:
    """Return the player's exact edge on the next round of blackjack, in per cent of the opening bet.

    `shoe` counts the cards of each value before the deal, from aces to ten-value cards. A pair is split only once.
    """
    return advice.shoe_edge(_blackjack_options(options), shoe)


def _blackjack_options(options: Mapping[str, Any] | None) -> BlackjackOptions:
    game = load_game(Blackjack.name, options_by_game([Blackjack.name], options or {})[Blackjack.name])
    assert isinstance(game, Blackjack)
    return game.options
