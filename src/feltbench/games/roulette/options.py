"""These are roulette's options."""

from typing import Self

from pydantic import Field, model_validator

from feltbench.games.betting import MAX_DOLLARS, MAX_ROUNDS, TableOptions
from feltbench.games.roulette.layout import PAYS

MAX_TARGET = 1_000_000
MAX_TARGET_CELLS = 20_000_000
"""This limits `rounds` times `target`, which is how many chances are kept, at eight bytes each."""
MAX_TARGET_WORK = 5_000_000_000
"""This limits the bets that are compared to find those chances."""


class RouletteOptions(TableOptions):
    rounds: int = Field(25, ge=1, le=MAX_ROUNDS, description="Spins in a match.")
    min_bet: int = Field(1, ge=1, le=MAX_DOLLARS, description="Smallest bet. A lower balance ends the match.")
    max_bet: int = Field(500, ge=1, le=MAX_DOLLARS, description="Largest total of the bets on one spin.")
    target: int | None = Field(
        None, ge=2, le=MAX_TARGET, description="A balance to reach within the rounds. With one, roulette is ranked."
    )

    @model_validator(mode="after")
    def _target_can_be_scored(self) -> Self:
        if self.target is None:
            return self
        if self.target <= self.balance:
            raise ValueError(f"target ({self.target:,}) must be over the starting balance ({self.balance:,})")
        cells = self.rounds * self.target
        stakes = sum(len(self.useful_stakes(pays, self.target)) for pays in set(PAYS.values()))
        if cells > MAX_TARGET_CELLS or cells * stakes > MAX_TARGET_WORK:
            most = min(MAX_TARGET_CELLS, MAX_TARGET_WORK // stakes) // self.target
            advice = f"at most {most:,} rounds, or a lower" if most else "a lower"
            raise ValueError(
                f"a target of {self.target:,} over {self.rounds:,} rounds is too large to score exactly: "
                f"use {advice} target or max_bet"
            )
        return self

    def useful_stakes(self, pays: int, needed: int) -> range:
        """Return the legal stakes at these odds, up to the first that wins `needed` dollars. More only risks more."""
        enough = max(self.min_bet, -(-needed // pays))
        return range(self.min_bet, min(self.max_bet, enough) + 1)
