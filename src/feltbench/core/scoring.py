"""A game turns a finished match into figures from its record alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from feltbench.core.display.exhibits import Exhibit
from feltbench.core.display.words import Words
from feltbench.core.grader import Appraisal, Grade
from feltbench.core.records import MatchRecord


@dataclass(frozen=True, slots=True)
class Scale:
    """A scale describes one headline figure."""

    label: str
    bounds: tuple[float, float]
    """The true mean must lie in this range. With a single seed, it is the interval."""
    format: str = "{:+.3f}"
    shocks: tuple[float, float] = (0.0, 0.0)
    """These size a rare loss and a rare gain in one unit of weight. Intervals allow for ones not yet seen."""

    def within(self, value: float) -> float:
        """Return the nearest possible value. Taking the luck out of one match can carry its score past the bounds."""
        return min(self.bounds[1], max(self.bounds[0], value))


@dataclass(frozen=True, slots=True)
class Stat:
    """A stat is a further column: the tally `of`, summed over a player's matches, and divided by `per` if given."""

    name: str
    label: str
    of: str
    per: str | None = None
    format: str = "{:.1%}"
    headline: bool = False
    """A headline is shown in the leaderboard itself, which has room for about three."""
    stage: str = ""
    """Shares that have a stage of play, such as a street, are shown with their counts in a table of label by stage."""


@dataclass(frozen=True, slots=True)
class Habit:
    """A habit is a tested leaning. Of `per` chances the player took `of`, where others would take `expected`.

    Each of the three names a tally.
    """

    name: str
    label: str
    of: str
    per: str
    expected: str
    meaning: str = ""
    """This sentence says what is counted, and where the expected figure comes from."""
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
    """A metric says what a game's board shows."""

    name: str
    score: Scale
    raw: Scale
    method: str
    """These few plain sentences explain the score in the report."""
    stats: tuple[Stat, ...] = ()
    ranked: bool = True
    rating: bool = False
    """Seat scores are shares of one win, and a player's score is a Bradley-Terry rating fitted to them."""
    anchor: str | None = None
    """When a player with this source, such as `bot:house`, takes part, its rating is held fixed."""
    margin: float = 0.0
    """A difference in score below this is too small to matter. It is the default for `--margin`."""
    habits: tuple[Habit, ...] = ()
    grades: Scale | None = None
    """A `Grade` is counted on this scale, where that is not the score's."""

    words: Words = field(default_factory=Words)
    gate_margin: float | None = None
    """A gate allows this much by default, where `margin` is too fine for equal players to pass a default run."""
    leaks: Leaks | None = None

    def shown(self, score: float) -> float:
        """Return a score as a page shows it: never where the truth cannot lie, as a chance below zero would be."""
        return score if self.rating else self.score.within(score)

    @property
    def grade_scale(self) -> Scale:
        """Return the scale of a `Grade`'s regret and values."""
        return self.grades or self.score


@dataclass(frozen=True, slots=True)
class SeatScore:
    """This is one seat's match. `score` and `raw` are means over `weight` units, such as rounds or hands."""

    score: float
    raw: float
    weight: float = 1.0
    tallies: Mapping[str, float] = field(default_factory=dict)
    """These figures add up over matches, for `Metric.stats`."""
    detail: Mapping[str, Any] = field(default_factory=dict)
    """This holds any JSON that `Scoring.exhibits` needs."""


@dataclass(frozen=True, slots=True)
class Review:
    """A review holds a slow grader's grades of one seat. They join the match's score, and never change its figures."""

    grades: Mapping[int, Grade]
    """The grades are keyed by step number."""
    tallies: Mapping[str, float] = field(default_factory=dict)
    chances: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """For each step number, this gives each seat's chance to win once that move is made."""


@dataclass(frozen=True, slots=True)
class MatchScore:
    """These are a finished match's figures, by seat."""

    seats: tuple[SeatScore, ...]
    grades: Mapping[int, Grade] = field(default_factory=dict)
    """Each decision that can be graded is here under its step number."""
    chances: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """These come from the seats' reviews, where there are any."""


@dataclass(frozen=True, slots=True)
class Shortfall:
    """A seat's match ended after `played` rounds, when it could have had `unplayed` more."""

    played: int
    unplayed: int
    regret: float = 0.0
    """Step rewards charge at least this regret for each round that was not played."""


class Scoring:
    """This scores each seat by its payoff. Override `score` to take the luck out."""

    version: ClassVar[int] = 1
    """Raise it when `score` changes: stored matches are then scored afresh from their facts."""
    keeps_stored_scores: ClassVar[bool] = False
    """Set it if earlier versions were not wrong, only noisier. A run then shows its scores until it is graded again."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        lowest, highest = (metric.raw if metric.rating else metric.score).bounds
        self.most_at_stake = highest - lowest
        """One move can take at most this much off a seat's score, or give it up by its grade. It sizes a penalty."""

    def prepare(self) -> None:
        """Build any slow tables. The grading stage calls it once in each process, before it scores."""

    def score(self, record: MatchRecord) -> MatchScore:
        """Return a finished match's figures. Keep it quick, since a reader calls it for any ungraded match."""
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
        """Return figures about one player, from the match id and `SeatScore.detail` of each of its matches."""
        return []
