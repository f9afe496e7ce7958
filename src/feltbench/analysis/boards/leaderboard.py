"""The leaderboard has a board for each pool of matches, one over each exam's games, and the run's totals."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from feltbench.analysis.boards import notes
from feltbench.analysis.boards.completion import Completion, Completions, not_started
from feltbench.analysis.boards.estimators import Estimator, GameEstimator, OverallEstimator, estimator_for
from feltbench.analysis.boards.exposure import mark_exposed
from feltbench.analysis.boards.pools import MatchPool, load_pools, whole_rotations
from feltbench.analysis.boards.ranks import Ranks, rank_players
from feltbench.analysis.boards.rows import Entry, make_row
from feltbench.analysis.boards.rows import Row as Row
from feltbench.analysis.boards.spending import Spending, load_spending
from feltbench.analysis.statistics.skill import OVERALL
from feltbench.core.display.words import Words
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import Metric
from feltbench.store.codec import to_json
from feltbench.store.reader import Planned, RunReader


@dataclass(frozen=True, eq=False)
class Board:
    """A board puts players in order of one score. `entries` has everyone by key, even those with no score yet."""

    title: str
    game: str
    spec: MatchSpec
    """This is any one of its matches, which gives the options and versions."""
    estimator: Estimator
    entries: Mapping[str, Entry]
    progress: Completion

    @property
    def metric(self) -> Metric:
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
        """This gives, by display name, the reason why a player has no score, or no rank where others may have one."""
        rows = self.rows.values() if self.metric.ranked else ()
        scoreless = [entry for key, entry in self.entries.items() if key not in self.rows]
        return {
            **{row.display_name: row.why_unranked for row in rows if row.why_unranked},
            **{entry.display_name: notes.why_no_score(entry, self.words) for entry in scoreless},
        }

    @cached_property
    def spent(self) -> Spending:
        return Spending.total(entry.spent for entry in self.entries.values())

    @property
    def notes(self) -> list[str]:
        """The notes say what a reader must know to read the rows rightly."""
        return list(notes.board_notes(self.estimator, self.game, self.rows.values(), self.unranked))


@dataclass(frozen=True, eq=False)
class GameBoard(Board):
    """This board is of one game with one set of options."""

    estimator: GameEstimator

    @property
    def pool(self) -> MatchPool:
        return self.estimator.pool

    @property
    def notes(self) -> list[str]:
        return [
            *super().notes,
            *notes.play_notes(self.estimator, self.rows.values(), self.progress, self.entries),
        ]

    def without(self, match_ids: Container[str]) -> "GameBoard":
        """Return the board as it would stand if these matches did not count."""
        kept = [match for match in self.pool.matches if match.spec.id not in match_ids]
        if len(kept) == len(self.pool.matches):
            return self
        estimator = estimator_for(replace(self.pool, matches=whole_rotations(kept)), self.estimator.completion)
        estimator.suspicions = self.estimator.suspicions
        return replace(self, estimator=estimator)


@dataclass(frozen=True, eq=False)
class OverallBoard(Board):
    """This board gives the mean over the `boards` of one exam, for each player who sat more than one of them."""

    estimator: OverallEstimator
    boards: Sequence[GameBoard]


@dataclass(frozen=True, kw_only=True)
class Totals:
    """These are the totals of a whole run. `matches` are those that count, while the costs are of every call."""

    players: int
    matches: int
    unfinished: int
    not_started: int
    decisions: int
    calls: int
    cost_usd: float | None
    """This is None if any call's cost is unknown."""
    known_cost_usd: float
    cost: str
    """This is the cost in words, such as `$1.82` or `over $1.82`."""
    served_models: Sequence[str]
    hosts: Sequence[str]


@dataclass(frozen=True)
class Results:
    """The results are all that a run shows."""

    game_boards: Sequence[GameBoard]
    overall_boards: Sequence[OverallBoard]
    not_begun: Mapping[str, int]
    """This counts, by title, the matches planned for each game that has no board, since none of them started."""
    totals: Totals

    @property
    def boards(self) -> list[Board]:
        """The boards of single games come first, and then the overall ones."""
        return [*self.game_boards, *self.overall_boards]


def _game_boards(reader: RunReader, completions: Completions) -> list[GameBoard]:
    pools = load_pools(reader)
    spending = load_spending(reader, pools)
    boards = []
    for pool in pools:
        whole, done = completions.of(pool)
        spent = spending[pool.key]
        entries = {key: Entry(player, pool.names[key], done[key], spent[key]) for key, player in pool.entrants.items()}
        boards.append(GameBoard(pool.title, pool.game.name, pool.specs[0], estimator_for(pool, done), entries, whole))
    mark_exposed([board.estimator for board in boards])
    return boards


def _summed(entries: Sequence[Entry]) -> Entry:
    done, spent = Completion.total(each.completion for each in entries), Spending.total(each.spent for each in entries)
    return entries[0]._replace(completion=done, spent=spent)


def overall_boards(boards: Sequence[GameBoard]) -> Iterator[OverallBoard]:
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
            title = f"Overall {estimator.metric.words.score}" + exams[0].title.removeprefix(exams[0].pool.game.title)
            progress = Completion.total(board.progress for board in exams)
            yield OverallBoard(title, OVERALL, exams[0].spec, estimator, entries, progress, exams)


def _not_begun(boards: Sequence[GameBoard], planned: Sequence[Planned], completions: Completions) -> dict[str, int]:
    begun, plans = {board.pool.key for board in boards}, defaultdict(list)
    for share in planned:
        if share.setup not in begun and not completions.is_withdrawn(share.setup, share.player.key):
            plans[share.title].append(share)
    return {
        title: not_started(plan, {share.player.key: share.matches for share in plan}) for title, plan in plans.items()
    }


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
    """Read a run as it stands."""
    completions = Completions(reader)
    boards = _game_boards(reader, completions)
    not_begun = _not_begun(boards, reader.planned(), completions)
    return Results(boards, list(overall_boards(boards)), not_begun, _totals(boards, sum(not_begun.values())))
