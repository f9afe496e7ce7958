"""This package is the game of no-limit Texas Hold'em."""

from feltbench.games.holdem.game import Holdem

__all__ = ["Holdem"]
