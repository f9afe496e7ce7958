"""The options are the house rules."""

import re
from fractions import Fraction
from typing import Any

from pydantic import Field, field_validator

from feltbench.games.betting import CENTS, TableOptions

_RATIO = re.compile(r"\s*(\d{1,3})\s*(?::|/|to)\s*([1-9]\d{0,2})\s*")


class BlackjackOptions(TableOptions):
    decks: int = Field(6, ge=1, le=100, description="Decks in the shoe, which is full again for each round.")
    hit_soft_17: bool = Field(False, description="The dealer hits a soft 17.")
    blackjack_pays: float = Field(1.5, gt=0, le=10, description="What a natural wins, as `1.5` or `3:2`.")
    double_after_split: bool = Field(True, description="A split hand may double.")
    surrender: bool = Field(True, description="Late surrender is offered.")
    bets: bool = Field(
        True, description="Ask for each round's bet. If false, each stakes `min_bet`, and `balance` sets no limit."
    )
    grid: bool = Field(
        False,
        description="Play each of the 550 opening positions once, at `min_bet`. `rounds` and `balance` set no limit.",
    )

    @field_validator("blackjack_pays", mode="before")
    @classmethod
    def _read_ratio(cls, value: Any) -> Any:
        if isinstance(value, str) and (ratio := _RATIO.fullmatch(value)):
            return int(ratio[1]) / int(ratio[2])
        return value

    @field_validator("blackjack_pays")
    @classmethod
    def _pays_whole_cents(cls, value: float) -> float:
        if value != round(value, 2):
            raise ValueError(f"{value:g} would not pay whole cents on a dollar")
        return value

    @property
    def asks_bets(self) -> bool:
        """Say whether bets are asked. If not, play is on credit, so that no move is ever barred."""
        return self.bets and not self.grid

    @property
    def natural_odds(self) -> str:
        """Return the odds as text, such as `3:2`."""
        pays = Fraction(str(self.blackjack_pays))
        return f"{pays.numerator}:{pays.denominator}"

    def natural_winnings(self, bet: int) -> int:
        """Return what a natural wins, in cents, on a bet of whole dollars that is given in cents."""
        return bet * round(self.blackjack_pays * CENTS) // CENTS
