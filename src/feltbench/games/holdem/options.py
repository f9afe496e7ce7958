"""A user can set these options of the table."""

from typing import Literal, Self

from pydantic import Field, model_validator

from feltbench.core import Options

MOST_SEATS = 9
_MOST_CHIPS = 10**9


class HoldemOptions(Options):
    hands: int = Field(50, ge=1, le=10_000, description="Hands in a match. A freezeout may end sooner.")
    seats: int = Field(2, ge=2, le=MOST_SEATS, description="Players at the table.")
    stack: int = Field(10_000, ge=1, le=_MOST_CHIPS, description="Each player's starting chips.")
    small_blind: int = Field(50, ge=1, le=_MOST_CHIPS, description="The small blind.")
    big_blind: int = Field(100, ge=1, le=_MOST_CHIPS, description="The big blind, which is also the score's unit.")
    ante: int = Field(0, ge=0, le=_MOST_CHIPS, description="Paid by every player before each hand.")
    min_raise: int = Field(
        0, ge=0, le=_MOST_CHIPS, description="The smallest bet or raise, where that is more than the big blind."
    )
    format: Literal["cash", "freezeout"] = Field(
        "cash", description="`cash` resets the stacks each hand. In a `freezeout` they carry over."
    )
    elimination_count: int = Field(
        0, ge=0, description="A freezeout stops when this many players remain. With 0 it goes on while two can play."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.small_blind > self.big_blind:
            raise ValueError(f"small_blind ({self.small_blind}) is more than big_blind ({self.big_blind})")
        if self.elimination_count and self.format != "freezeout":
            raise ValueError("elimination_count needs format=freezeout")
        if self.elimination_count >= self.seats:
            raise ValueError(
                f"elimination_count must be under the number of seats ({self.seats}), or no hand is played"
            )
        return self

    @property
    def min_bet(self) -> int:
        return max(self.big_blind, self.min_raise)
