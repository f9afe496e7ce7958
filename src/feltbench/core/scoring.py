"""How a game turns a finished match into figures. It reads the record alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from feltbench.core.display.exhibits import Exhibit
from feltbench.core.grader import Appraisal, Grade
from feltbench.core.records import MatchRecord
from feltbench.core.words import Words


@dataclass(frozen=True, slots=True)
class Scale:
    """One headline figure, where higher is better."""

    label: str
    bounds: tuple[float, float]
    """The range that the true mean must lie in. With a single seed, this is the interval."""
    format: str = "{:+.3f}"
    shocks: tuple[float, float] = (0.0, 0.0)
    """The size of a rare loss, and of a rare gain, in one unit of weight. Intervals allow for ones not yet seen."""

    def within(self, value: float) -> float:
        """Return the nearest possible value. Taking the luck out of one match can carry its score past the bounds."""
        return min(self.bounds[1], max(self.bounds[0], value))


@dataclass(frozen=True, slots=True)
class Stat:
    """A further column: the sum of the tally `of` over a player's matches, divided by the sum of `per` if given."""

    name: str
    label: str
    of: str
    per: str | None = None
    format: str = "{:.1%}"
    headline: bool = False
    """Shown in the leaderboard itself, which has room for about three."""
    stage: str = ""
    """Shares that have a stage of play, such as a street, are shown with their counts in a table of label by stage."""


@dataclass(frozen=True, slots=True)
class Habit:
    """A leaning that is tested: of `per` chances, the player took `of`, where one without it would take `expected`.

    Each of the three names a tally.
    """

    name: str
    label: str
    of: str
    per: str
    expected: str
    meaning: str = ""
    """A sentence on what is counted, and on where the expected figure comes from."""
    two_sided: bool = False
    """Too little of it is a fault as well."""


@dataclass(frozen=True, slots=True)
class Leak:
    """A leak is the part of a score that comes from one kind of `move` at one `stage` of play."""

    name: str
    label: str
    stage: str
    move: str

    @property
    def won(self) -> str:
        """Name the tally of what these moves gained or lost."""
        return f"{self.name}_won"

    @property
    def moves(self) -> str:
        """Name the tally of how many there were."""
        return f"{self.name}_moves"


@dataclass(frozen=True, slots=True)
class Leaks:
    """These parts add up to a score. Each is its `won` tally over the tally `per`, in the matches that have that."""

    parts: tuple[Leak, ...]
    per: str
    unit: str
    stage: str
    """This is the game's word for a stage, such as "street"."""
    meaning: str
    """A sentence or two says how the parts are measured."""


@dataclass(frozen=True, slots=True)
class Metric:
    """What a game's board shows."""

    name: str
    score: Scale
    raw: Scale
    method: str
    """A few plain sentences for the report."""
    stats: tuple[Stat, ...] = ()
    ranked: bool = True
    rating: bool = False
    """Seat scores are shares of one win, and a player's score is a Bradley-Terry rating fitted to them."""
    anchor: str | None = None
    """The source of the player whose rating is held fixed when it takes part, such as `bot:house`."""
    margin: float = 0.0
    """The default for `--margin`: a difference in score too small to matter."""
    habits: tuple[Habit, ...] = ()
    grades: Scale | None = None
    """What a `Grade` is counted in, where that is not the score's unit."""

    words: Words = field(default_factory=Words)
    gate_margin: float | None = None
    """A gate allows this much by default, where `margin` is too fine for equal players to pass a default run."""
    leaks: Leaks | None = None

    @property
    def grade_scale(self) -> Scale:
        """That of a `Grade`'s regret and values."""
        return self.grades or self.score


@dataclass(frozen=True, slots=True)
class SeatScore:
    """One seat's match. `score` and `raw` are means over `weight` units, such as rounds or hands."""

    score: float
    raw: float
    weight: float = 1.0
    tallies: Mapping[str, float] = field(default_factory=dict)
    """Figures that add up over matches, for `Metric.stats`."""
    detail: Mapping[str, Any] = field(default_factory=dict)
    """Any JSON that `Scoring.exhibits` needs."""


@dataclass(frozen=True, slots=True)
class Review:
    """A review holds a slow grader's grades of one seat. They join the match's score, and never change its figures."""

    grades: Mapping[int, Grade]
    """By step number."""
    tallies: Mapping[str, float] = field(default_factory=dict)
    chances: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """By step number: each seat's chance to win once that move is made."""


@dataclass(frozen=True, slots=True)
class MatchScore:
    """A finished match's figures, by seat."""

    seats: tuple[SeatScore, ...]
    grades: Mapping[int, Grade] = field(default_factory=dict)
    """By step number, for the decisions that can be graded."""
    chances: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """Those of the seats' reviews, where there are any."""


@dataclass(frozen=True, slots=True)
class Shortfall:
    """A seat's match ended after `played` rounds, when it could have had `unplayed` more."""

    played: int
    unplayed: int
    regret: float = 0.0
    """Step rewards charge at least this regret for each round that was not played."""


class Scoring:
    """Scores each seat by its payoff. Override `score` to take the luck out."""

    version: ClassVar[int] = 1
    """Raise it when `score` changes: stored matches are then scored afresh from their facts."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        lowest, highest = (metric.raw if metric.rating else metric.score).bounds
        self.most_at_stake = highest - lowest
        """The most that one move can take off a seat's score, or give up by its grade. It sizes a penalty."""

    def prepare(self) -> None:
        """Build any slow tables. The grading stage calls it once in each process, before it scores."""

    def score(self, record: MatchRecord) -> MatchScore:
        """A finished match's figures. Keep it quick: a reader calls it for any match that has not been graded."""
        assert record.result is not None
        return MatchScore(tuple(SeatScore(payoff, payoff) for payoff in record.result.payoffs))

    def shortfall(self, record: MatchRecord, seat: int) -> Shortfall | None:
        """Say how much of a finished match a seat missed, as by going broke. Rewards charge for those rounds."""
        return None

    def review_tallies(
        self, record: MatchRecord, seat: int, appraisals: Mapping[int, Appraisal]
    ) -> Mapping[str, float]:
        """Return further tallies of one seat, from a slow grader's appraisals of its moves by step number."""
        return {}

    def exhibits(self, details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
        """Figures about one player, from the match id and `SeatScore.detail` of each of its matches."""
        return []
