"""An observation is what the player sees before a spin."""

from typing import Any, NamedTuple, TypedDict

from feltbench.games.betting import CENTS
from feltbench.games.roulette.options import RouletteOptions


class PastSpin(NamedTuple):
    """Money is in cents. `pocket` is None only where an imported file leaves out the spin after a pass."""

    bets: str
    staked: int
    pocket: int | None
    payout: int


class Observation(TypedDict):
    round: int
    balance: int
    """This is in cents."""
    history: list[list[Any]]
    """These are the latest spins, oldest first, each with the fields of `PastSpin`."""


def past_spins(observation: Observation) -> list[PastSpin]:
    return [PastSpin(*fields) for fields in observation["history"]]


def numbered_spins(observation: Observation) -> list[tuple[int, PastSpin]]:
    history = past_spins(observation)
    return list(enumerate(history, observation["round"] - len(history)))


class Goal(TypedDict):
    """These options vary between an exam's questions. Money is in dollars."""

    rounds: int
    target: int
    min_bet: int
    max_bet: int


class ExamObservation(Observation):
    """A question is the first spin of a short match."""

    goal: Goal


def options_of(observation: ExamObservation) -> RouletteOptions:
    """Return the options of a match that starts at the question."""
    return RouletteOptions(balance=observation["balance"] // CENTS, **observation["goal"])
