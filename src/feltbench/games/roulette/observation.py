"""What the player sees before a spin."""

from typing import Any, NamedTuple, TypedDict


class PastSpin(NamedTuple):
    """Money is in cents. `pocket` is None only where an imported file leaves out the spin after a pass."""

    bets: str
    staked: int
    pocket: int | None
    payout: int


class Observation(TypedDict):
    round: int
    balance: int
    """In cents."""
    history: list[list[Any]]
    """The latest spins, oldest first, each with the fields of `PastSpin`."""


def past_spins(observation: Observation) -> list[PastSpin]:
    return [PastSpin(*fields) for fields in observation["history"]]
