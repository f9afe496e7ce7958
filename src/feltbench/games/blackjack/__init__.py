"""Blackjack is played against the dealer, and scored by the expected value that each decision gave up."""

from feltbench.games.blackjack.game import Blackjack

__all__ = ["Blackjack"]
