"""European roulette has one zero and every standard bet. An optional target gives it a skill to rank."""

from feltbench.games.roulette.game import Roulette
from feltbench.games.roulette.options import RouletteOptions

__all__ = ["Roulette", "RouletteOptions"]
