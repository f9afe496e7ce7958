"""An advanced question states a subgame, and names the decisions of one player that are asked."""

from typing import Annotated, TypedDict

from pydantic import BeforeValidator, Field

from feltbench.core import Move, MoveForm
from feltbench.games.holdem.exam.position import betting_of
from feltbench.games.holdem.solver.names import find_decision
from feltbench.games.holdem.solver.ranges import read_cards, read_range
from feltbench.games.holdem.solver.strategy import Written, as_written
from feltbench.games.holdem.solver.subgame import Subgame

STRATEGY = "strategy"
COMPLETE_RIVER, RIVER_DECISION, TURN_DECISION = TOPICS = ("complete river", "river decision", "turn decision")
GRAIN = 0.05
"""This is in per cent of the pot, as losses are."""

_Range = Annotated[str, Field(json_schema_extra={"maxLength": 1500})]
"""The limit stops a small model from repeating itself under a schema. A longer range is still read."""


class Problem(TypedDict):
    """The keys before `player` are the arguments of `advise_holdem`."""

    board: str
    first: str
    second: str
    pot: int
    stack: int
    bets: list[int]
    raises: list[int]
    player: int
    """This is 0 where the player who is asked acts first, and otherwise 1."""
    decisions: dict[str, list[str]]
    """Each decision that is asked has these moves."""


class StrategyForm(MoveForm):
    decisions: Annotated[dict[str, dict[str, _Range]], BeforeValidator(as_written)]


def subgame_of(problem: Problem) -> Subgame:
    ranges = read_range(problem["first"]), read_range(problem["second"])
    return Subgame(read_cards(problem["board"], "board"), ranges, betting_of(problem))


def asked_in(subgame: Subgame, problem: Problem) -> list[int]:
    return [find_decision(subgame.tree, name) for name in problem["decisions"]]


def as_move(decisions: Written) -> Move:
    return {"action": STRATEGY, "decisions": decisions}
