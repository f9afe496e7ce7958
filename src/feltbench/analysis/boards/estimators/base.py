"""An estimator works out a board's figures by the method that its metric calls for. Players are named by key."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from feltbench.analysis.boards.estimators.answers import Mistake
from feltbench.analysis.boards.pools import ScoredMatch
from feltbench.analysis.statistics.habits import Tallies
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.core.scoring import Metric
from feltbench.store.grades import SeatSummary

MOST_PLAYERS_PAIRED = 100
"""Imported hands may name thousands, and pairs grow as the square of that."""

Seats: TypeAlias = Iterable[tuple[ScoredMatch, SeatSummary]]


class SeatList:
    """This holds pairs of a match and a seat in two lists, which takes a quarter of the memory of a list of pairs."""

    __slots__ = ("_matches", "_seats")

    def __init__(self) -> None:
        self._matches: list[ScoredMatch] = []
        self._seats: list[SeatSummary] = []

    def add(self, match: ScoredMatch, seat: SeatSummary) -> None:
        self._matches.append(match)
        self._seats.append(seat)

    def __iter__(self) -> Iterator[tuple[ScoredMatch, SeatSummary]]:
        return zip(self._matches, self._seats, strict=True)


class Estimator(ABC):
    """An estimator gives ranks and comparisons what they need, for one game or for several together."""

    metric: Metric
    watched: bool
    """The board was played until decided, so its intervals must hold at every look."""
    is_exam: bool
    players: list[str]
    """These players have a score."""
    seats: Mapping[str, Seats]

    @abstractmethod
    def score(self, player: str) -> Estimate:
        """Return the figure that players are ordered by."""

    @abstractmethod
    def raw(self, player: str) -> Estimate:
        """Return the plain outcome, as a benchmark of winnings would report it."""

    @abstractmethod
    def difference(self, first: str, second: str) -> Estimate:
        """Return the first player's score less the second's."""

    @abstractmethod
    def paired(self, first: str, second: str) -> bool:
        """Say whether the difference between two players is taken on seeds that they share."""

    @abstractmethod
    def doubt(self, player: str) -> str | None:
        """Say why the player's score cannot be trusted, or return None if it can."""

    @abstractmethod
    def why_unranked(self, player: str) -> str | None:
        """Say why the player has no rank, or return None if it has one."""

    @abstractmethod
    def too_little_play(self, player: str) -> str | None:
        """Say how the player has played too little to be ranked beside the others, or return None."""

    def why_unfit(self, player: str) -> str | None:
        """Say why the player's score cannot be set beside the others', or return None if it can."""
        return self.doubt(player) or self.too_little_play(player)

    def head_to_head(self, player: str) -> dict[str, Estimate]:
        """Return, by opponent, the player's result at the tables where both sat."""
        return {}

    def topics(self, player: str) -> dict[str, tuple[Estimate, int]]:
        """Return, for each topic of an exam, the player's score and the number of questions."""
        return {}

    def questions(self, player: str) -> int | None:
        """Count the scored questions that the player answered in an exam, however many samples each has."""
        return None

    def loss(self, player: str) -> float | None:
        """Return the mean loss of the player's answers in one game's exam, in that game's unit."""
        return None

    def agreement(self, player: str) -> float | None:
        """Return how often two of the player's samples of one question are the same answer."""
        return None

    def mistakes(self, player: str) -> list[Mistake]:
        """Return the player's kinds of mistake in one game's basic exam."""
        return []

    def fallbacks(self, player: str, scored_only: bool = False) -> dict[str, tuple[int, int]] | None:
        """Count the fallbacks and the decisions of each kind, or return None where an imported file does not say."""
        fallbacks, decisions = Counter[str](), Counter[str]()
        for match, seat in self.seats[player]:
            for kind, (made, failed) in seat.counts.items() if seat.score.weight > 0 or not scored_only else ():
                if failed is None or match.spec.imported:
                    return None
                decisions[kind] += made
                fallbacks[kind] += failed
        return {kind: (fallbacks[kind], made) for kind, made in sorted(decisions.items())}

    def comparable(self, first: str, second: str) -> bool:
        return first in self.players and second in self.players

    def tallies(self, player: str) -> Tallies:
        """Return the figures from which the metric's habits are tested."""
        return [(match.spec.seed, seat.score.tallies) for match, seat in self.seats[player]]
