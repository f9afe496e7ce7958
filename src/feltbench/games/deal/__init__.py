"""Deal is a property-trading card game for two to five seats."""

from feltbench.games.deal.game import Deal

__all__ = ["Deal"]
