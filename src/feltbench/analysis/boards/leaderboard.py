"""The leaderboard: a board for each pool, one over each exam's games, and the run's totals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from feltbench.analysis.boards import notes
from feltbench.analysis.boards.completion import Completion, completion_of, never_started
from feltbench.analysis.boards.estimator import Estimator, GameEstimator
from feltbench.analysis.boards.overall import OverallEstimator
from feltbench.analysis.boards.pools import MatchPool, load_pools
from feltbench.analysis.boards.ranks import Ranks, rank_players
from feltbench.analysis.boards.rows import Entry, make_row
from feltbench.analysis.boards.rows import Row as Row
from feltbench.analysis.boards.spending import Spending, load_spending
from feltbench.analysis.statistics.skill import OVERALL
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import Metric
from feltbench.core.words import Words
from feltbench.store.codec import to_json
from feltbench.store.reader import Planned, RunReader


@dataclass(frozen=True)
class Board:
    """Players in order of one score. `entries` has everyone by key, also those with no score yet."""

    title: str
    game: str
    spec: MatchSpec
    """Any one of its matches, for the options and versions."""
    estimator: Estimator
    entries: Mapping[str, Entry]
    progress: Completion

    @property
    def metric(self) -> Metric:
        """What it shows."""
        return self.estimator.metric

    @property
    def is_exam(self) -> bool:
        """Its matches are single questions."""
        return self.estimator.is_exam

    @property
    def words(self) -> Words:
        return self.metric.words

    @cached_property
    def _ranks(self) -> Ranks:
        estimator = self.estimator
        return rank_players(estimator, [key for key in estimator.players if not estimator.why_unranked(key)])

    @property
    def alpha(self) -> float:
        """A pair is settled on this board if its difference is sure at this level, which allows for all the pairs."""
        return self._ranks.alpha

    def sure_sign(self, first: str, second: str) -> int:
        """Return 1 if the first player is surely the better, -1 if the second is, and otherwise 0.

        This is the standard that the ranks are held to, so nothing that uses it can disagree with them.
        """
        estimator = self.estimator
        if not self.metric.ranked or any(estimator.why_unfit(key) for key in (first, second)):
            return 0
        return estimator.difference(first, second).sign(self.alpha, estimator.watched)

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The rows are keyed by player. Those who are ranked come first, and each group is in order of score."""
        estimator, ranks = self.estimator, self._ranks.places
        rest = sorted((key for key in estimator.players if key not in ranks), key=lambda k: -estimator.score(k).value)
        return {key: make_row(self.game, self.spec, estimator, key, self.entries, ranks) for key in (*ranks, *rest)}

    @cached_property
    def unranked(self) -> dict[str, str]:
        """The reason, by display name, for each player who has no rank where others may, or has no score."""
        rows = self.rows.values() if self.metric.ranked else ()
        scoreless = [entry for key, entry in self.entries.items() if key not in self.rows]
        return {
            **{row.display_name: row.why_unranked for row in rows if row.why_unranked},
            **{entry.display_name: notes.why_no_score(entry, self.words) for entry in scoreless},
        }

    @cached_property
    def spent(self) -> Spending:
        """Every call of every player."""
        return Spending.total(entry.spent for entry in self.entries.values())

    @property
    def notes(self) -> list[str]:
        """What a reader must know to read the rows rightly."""
        return list(notes.ranking_notes(self.estimator, self.words, self.rows.values(), self.unranked))


@dataclass(frozen=True)
class GameBoard(Board):
    """One game with one set of options."""

    estimator: GameEstimator

    @property
    def pool(self) -> MatchPool:
        """Its matches."""
        return self.estimator.pool

    @property
    def notes(self) -> list[str]:
        """What a reader must know to read the rows rightly."""
        return [
            *super().notes,
            *notes.play_notes(self.estimator, self.words, self.rows.values(), self.progress, self.entries),
        ]


@dataclass(frozen=True)
class OverallBoard(Board):
    """The mean skill over the `boards` of one exam, for each player who sat more than one."""

    estimator: OverallEstimator
    boards: Sequence[GameBoard]


@dataclass(frozen=True, kw_only=True)
class Totals:
    """A whole run. `matches` are those that count, while the costs are of every call."""

    players: int
    matches: int
    unfinished: int
    not_started: int
    decisions: int
    calls: int
    cost_usd: float | None
    """None if any call's is unknown."""
    known_cost_usd: float
    cost: str
    """In words, such as `$1.82` or `over $1.82`."""
    served_models: Sequence[str]
    hosts: Sequence[str]


@dataclass(frozen=True)
class Results:
    """All that a run shows."""

    game_boards: Sequence[GameBoard]
    overall_boards: Sequence[OverallBoard]
    not_begun: Mapping[str, int]
    """By title, the matches planned for each game that has no board, since none of them started."""
    totals: Totals

    @property
    def boards(self) -> list[Board]:
        """The boards of single games come first, and then the overall ones."""
        return [*self.game_boards, *self.overall_boards]


def load_boards(reader: RunReader) -> list[GameBoard]:
    """One for each pool."""
    pools = load_pools(reader)
    spending, finished = load_spending(reader, pools), reader.finished_ids()
    boards = []
    for pool in pools:
        whole, done = completion_of(reader, pool, finished)
        spent = spending[pool.key]
        entries = {key: Entry(player, pool.names[key], done[key], spent[key]) for key, player in pool.entrants.items()}
        boards.append(GameBoard(pool.title, pool.game.name, pool.specs[0], GameEstimator(pool, done), entries, whole))
    return boards


def _summed(entries: Sequence[Entry]) -> Entry:
    done, spent = Completion.total(each.completion for each in entries), Spending.total(each.spent for each in entries)
    return entries[0]._replace(completion=done, spent=spent)


def _overall(boards: Sequence[GameBoard]) -> Iterator[OverallBoard]:
    papers = defaultdict(list)
    for board in boards:
        if board.is_exam:
            papers[to_json(board.pool.game.options.model_dump()), board.spec.request_version].append(board)
    for exams in papers.values():
        estimator = OverallEstimator([board.estimator for board in exams])
        entries = {
            key: _summed([board.entries[key] for board in exams if key in board.entries]) for key in estimator.players
        }
        if entries:
            title = "Overall skill" + exams[0].title.removeprefix(exams[0].pool.game.title)
            progress = Completion.total(board.progress for board in exams)
            yield OverallBoard(title, OVERALL, exams[0].spec, estimator, entries, progress, exams)


def _not_begun(boards: Sequence[GameBoard], planned: Sequence[Planned]) -> dict[str, int]:
    begun, plans = {board.pool.key for board in boards}, defaultdict(list)
    for share in planned:
        if share.setup not in begun:
            plans[share.title].append(share)
    return {title: never_started(plan, {}) for title, plan in plans.items()}


def _totals(boards: Sequence[GameBoard], not_begun: int) -> Totals:
    spent = Spending.total(board.spent for board in boards)
    return Totals(
        players=len({key for board in boards for key in board.entries}),
        matches=sum(len(board.pool.matches) for board in boards),
        unfinished=sum(board.progress.unfinished for board in boards),
        not_started=not_begun + sum(board.progress.not_started for board in boards),
        decisions=sum(seat.decisions for board in boards for match in board.pool.matches for seat in match.seats),
        calls=spent.calls,
        cost_usd=spent.cost_usd,
        known_cost_usd=round(spent.known_usd, 10),
        cost=spent.cost,
        served_models=sorted(spent.served_models),
        hosts=sorted(spent.hosts),
    )


def load_results(reader: RunReader) -> Results:
    """A run as it stands."""
    boards = load_boards(reader)
    not_begun = _not_begun(boards, reader.planned())
    return Results(boards, list(_overall(boards)), not_begun, _totals(boards, sum(not_begun.values())))
