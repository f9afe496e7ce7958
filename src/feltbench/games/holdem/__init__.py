"""No-limit Texas Hold'em."""

from feltbench.games.holdem.game import Holdem

__all__ = ["Holdem"]
