"""A site makes a report's files by path. `feltbench report` writes them all, and the server makes each on request."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from feltbench.analysis.boards.leaderboard import load_results
from feltbench.analysis.boards.pools import match_score
from feltbench.core.records import fingerprint
from feltbench.core.seeds import TABLE_SERIES
from feltbench.core.text import printable
from feltbench.report import addresses
from feltbench.report.display import match_figure
from feltbench.report.exhibits import Shown
from feltbench.report.pages import overview
from feltbench.report.pages.board import KINDS, BoardView, GameBoardView, OverallBoardView, Standing
from feltbench.report.pages.provenance import provenance
from feltbench.report.pages.questions import Asked, Paper
from feltbench.report.rendering import assets, data_script, environment
from feltbench.report.replay.catalogue import Catalogue, Listed
from feltbench.report.replay.match import replay_data
from feltbench.store.reader import RunReader

_PUBLIC_ASSETS = [f"assets/{name}" for name in ("base.css", "figures.css", "tables.css", "icon.svg", "theme.js")]


class Site:
    """With `live`, no file holds a seed, and a match with a person in it is told as that person saw it.

    With `public`, there are only the pages of figures over many matches. A game's own exhibits are left out too, since
    a bankroll's path tells every spin.

    `reader` is None where no run has begun. The one given for a file may be a later snapshot of the same run.
    """

    def __init__(self, folder: Path, reader: RunReader | None, live: bool = False, public: bool = False) -> None:
        self._live, self._public = live, public
        # A folder is often named after its seed.
        self._run_name = "Public results" if public else folder.resolve().name
        self._results = load_results(reader) if reader else None
        self._provenance = provenance(self._results, reader)
        self.boards: list[GameBoardView] = []
        self._overall: list[OverallBoardView] = []
        if reader and self._results:
            table_seeds = {seeds[0] for name, seeds in reader.seeds().items() if name.startswith(TABLE_SERIES)}
            views = (GameBoardView(board, reader, table_seeds) for board in self._results.game_boards)
            self.boards = sorted(views, key=lambda view: KINDS.index(view.kind))
            overall = (OverallBoardView(each, self.boards) for each in self._results.overall_boards)
            self._overall = sorted(overall, key=lambda view: KINDS.index(view.kind))
        self._rankings: list[BoardView] = [*self._overall, *self.boards]
        self._makers: dict[str, Callable[[RunReader], str]] = {}
        for ranking in self._rankings:
            self._makers[ranking.page] = partial(self._board_page, ranking)
            self._makers |= {each.page: partial(self._player_page, ranking, each) for each in ranking.standings}
        for board in () if public else self.boards:
            if board.paper:
                self._add_questions(board, board.paper)
            if board.catalogue:
                self._add_matches(board, board.catalogue)

    def _add_list(self, board: GameBoardView, template: str, pages: Sequence[Any]) -> None:
        def page(number: int, _: RunReader) -> str:
            return self._page(template, board=board, listed=pages[number - 1], number=number, pages=len(pages))

        for number in range(1, len(pages) + 1):
            self._makers[addresses.matches_page(board.name, number)] = partial(page, number)

    def _add_matches(self, board: GameBoardView, catalogue: Catalogue) -> None:
        self._add_list(board, "matches.html", catalogue.pages())
        for matches in catalogue.seeds:
            peers = addresses.peers_file(matches[0].spec.id) if len(matches) > 1 else None
            if peers:
                self._makers[peers] = partial(self._peers, board, matches, peers)
            for match in matches:
                if not self._live or len(_seats_of_people(match)) < 2:
                    self._makers[addresses.replay_file(match.spec.id)] = partial(self._replay, board, match, peers)

    def _add_questions(self, board: GameBoardView, paper: Paper) -> None:
        def add(part: int | str, asked: Callable[[], Sequence[Asked]]) -> None:
            name = addresses.questions_file(board.name, part)
            self._makers[name] = lambda reader: data_script(name, paper.data(asked(), reader))

        self._add_list(board, "questions.html", paper.pages())
        index = addresses.questions_file(board.name, "index")
        self._makers[index] = lambda _: data_script(index, paper.index_data())
        for number, asked in enumerate(paper.files()):
            add(number, partial(list, asked))
        for standing in board.standings:
            add(addresses.player_name(standing.key), partial(paper.costliest, standing.key))

    @cached_property
    def version(self) -> str:
        """The version changes when something that the pages show does, and at no other time."""
        shown = [(board.name, board.results.rows, board.results.notes) for board in self.boards]
        return fingerprint(repr((shown, self._results and self._results.totals)))

    def paths(self) -> list[str]:
        viewers = [addresses.REPLAY_PAGE, addresses.QUESTION_PAGE, *assets("feltbench.report")]
        names = [*(_PUBLIC_ASSETS if self._public else viewers), *self._makers]
        return [addresses.INDEX, *(f"{addresses.FOLDER}/{name}" for name in names)]

    def file(self, path: str, reader: RunReader | None) -> str:
        """Return the text at one of `paths`."""
        name = path.removeprefix(f"{addresses.FOLDER}/")
        if path == addresses.INDEX:
            return self._overview()
        if name in (addresses.REPLAY_PAGE, addresses.QUESTION_PAGE):
            return self._page(name)
        if name in self._makers:
            assert reader is not None
            return self._makers[name](reader)
        return assets("feltbench.report")[name]

    def files(self, reader: RunReader) -> Iterator[tuple[str, bytes]]:
        """Yield the file at each of `paths`, and then each chart that those pages drew."""
        for path in self.paths():
            yield path, self.file(path, reader).encode()
        for chart, name in (item for ranking in self._rankings for item in ranking.charts.items()):
            for suffix, content in (("svg", chart.svg.encode()), ("pdf", chart.pdf())):
                yield f"{addresses.FOLDER}/{addresses.chart_file(name, suffix)}", content

    def frame(self) -> dict[str, Any]:
        """Return what the layout around every page needs."""
        run = {"rankings": self._rankings, "run_name": self._run_name, "provenance": self._provenance}
        kind = {"live": self._live, "public": self._public, "version": self.version}
        return {**run, **kind, "board": None, "up": "../", "here": ""}

    def _page(self, template: str, **facts: Any) -> str:
        return environment().get_template(template).render({**self.frame(), **facts})

    def _overview(self) -> str:
        results, played = self._results, [board for board in self.boards if board.catalogue]
        sections = overview.sections(self._overall, self.boards)
        unfinished = results and overview.is_unfinished(results)
        # A leading board's own notes say who is unranked.
        lacking = self.boards if unfinished else [board for section in sections for board in section.others]
        return self._page(
            "overview.html",
            up="",
            here=f"{addresses.FOLDER}/",
            sections=sections,
            played=played,
            across=overview.across_games(played),
            totals=overview.totals(results) if results and self.boards else {},
            gaps=overview.gaps(results, lacking) if results else [],
            unfinished=unfinished,
        )

    def _exhibits(self, board: BoardView, reader: RunReader, standing: Standing, most: int | None) -> list[Shown]:
        if self._public or not board.has_luck or not isinstance(board, GameBoardView):
            return []
        return board.exhibits(standing, reader, most)

    def _board_page(self, board: BoardView, reader: RunReader) -> str:
        return self._page("board.html", board=board, preview=partial(self._exhibits, board, reader, most=1))

    def _player_page(self, board: BoardView, standing: Standing, reader: RunReader) -> str:
        template = "player_matches.html" if board.has_luck else "player_exam.html"
        return self._page(template, board=board, standing=standing, shown=self._exhibits(board, reader, standing, None))

    def _peers(self, board: GameBoardView, matches: list[Listed], name: str, _: RunReader) -> str:
        def label(match: Listed) -> str:
            score = f" ({match_figure(board.metric, match.scores[0])})" if match.scores else ""
            return printable(match.names[0] + score + "".join(f" v {other}" for other in match.names[1:]))

        return data_script(name, [(addresses.plain(match.spec.id), label(match)) for match in matches])

    def _replay(self, board: GameBoardView, match: Listed, peers: str | None, reader: RunReader) -> str:
        game, spec = board.pool.game, match.spec
        record = reader.record(spec.id)
        score = match_score(reader, game, spec.id) if record.result else None
        only_seat = next(iter(_seats_of_people(match)), None) if self._live else None
        about = {
            "id": addresses.plain(spec.id),
            "title": printable(board.title),
            "board": board.page,
            "list": addresses.matches_page(board.name),
            "peers": peers,
            "seedLabel": match.seed_label,
            "seed": None if self._live or spec.imported else printable(spec.seed),
        }
        data = replay_data(game, record, score, match, only_seat)
        return data_script(addresses.replay_file(spec.id), {**about, **data})


def _seats_of_people(match: Listed) -> list[int]:
    return [seat for seat, player in enumerate(match.spec.players) if player.kind == "human"]
