"""Every file of a report by its path. `feltbench report` writes them all, and the server makes each on request."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from feltbench.analysis.leaderboard import load_boards
from feltbench.analysis.pools import match_score
from feltbench.core.records import fingerprint
from feltbench.core.seeds import TABLE_SERIES
from feltbench.core.text import printable
from feltbench.report import addresses, overview
from feltbench.report.board import BoardView, Standing
from feltbench.report.catalogue import Listed
from feltbench.report.display import match_figure
from feltbench.report.rendering import assets, data_script, environment
from feltbench.report.replay import replay_data
from feltbench.store.reader import RunReader


class Site:
    """With `live`, no file holds a seed, and a match with a person in it is told as that person saw it.

    `reader` is None where no run has begun. The one given for a file may be a later snapshot of the same run.
    """

    def __init__(self, folder: Path, reader: RunReader | None, live: bool = False) -> None:
        self._live = live
        self._run_name = folder.resolve().name
        series = reader.seeds() if reader else {}
        table_seeds = {seeds[0] for name, seeds in series.items() if name.startswith(TABLE_SERIES)}
        self.boards = [BoardView(board, table_seeds) for board in load_boards(reader)] if reader else []
        self._makers: dict[str, Callable[[RunReader], str]] = {}
        for board in self.boards:
            self._add_board(board)

    def _add_board(self, board: BoardView) -> None:
        makers = self._makers
        makers[board.page] = partial(self._board_page, board)
        for standing in board.standings:
            makers[standing.page] = partial(self._player_page, board, standing)
        pages = board.catalogue.pages()
        for number in range(1, len(pages) + 1):
            makers[addresses.matches_page(board.name, number)] = partial(self._matches_page, board, pages, number)
        for matches in board.catalogue.seeds:
            peers = addresses.peers_file(matches[0].spec.id) if len(matches) > 1 else None
            if peers:
                makers[peers] = partial(self._peers, board, matches, peers)
            for match in matches:
                if not self._live or len(_seats_of_people(match)) < 2:
                    makers[addresses.replay_file(match.spec.id)] = partial(self._replay, board, match, peers)

    @cached_property
    def version(self) -> str:
        """A name for what the pages show, and for nothing that they leave out."""
        return fingerprint([repr((board.name, board.board.rows, board.board.notes)) for board in self.boards])

    def paths(self) -> list[str]:
        names = [addresses.REPLAY_PAGE, *assets("feltbench.report"), *self._makers]
        return [addresses.INDEX, *(f"{addresses.FOLDER}/{name}" for name in names)]

    def file(self, path: str, reader: RunReader | None) -> str:
        """The text at one of `paths`."""
        name = path.removeprefix(f"{addresses.FOLDER}/")
        if path == addresses.INDEX:
            facts = {"totals": overview.totals(self.boards), "across": overview.across_games(self.boards)}
            return self._page("overview.html", up="", here=f"{addresses.FOLDER}/", **facts)
        if name == addresses.REPLAY_PAGE:
            return self._page("replay.html")
        if name in self._makers:
            assert reader is not None
            return self._makers[name](reader)
        return assets("feltbench.report")[name]

    def frame(self) -> dict[str, Any]:
        """What the layout around every page needs."""
        run = {"boards": self.boards, "run_name": self._run_name, "live": self._live, "version": self.version}
        return {**run, "board": None, "up": "../", "here": ""}

    def _page(self, template: str, **facts: Any) -> str:
        return environment().get_template(template).render({**self.frame(), **facts})

    def _board_page(self, board: BoardView, reader: RunReader) -> str:
        return self._page("board.html", board=board, exhibits=partial(board.exhibits, reader=reader))

    def _player_page(self, board: BoardView, standing: Standing, reader: RunReader) -> str:
        exhibits, played = board.exhibits(standing.key, reader), board.catalogue.played_by(standing.key)
        return self._page("player.html", board=board, standing=standing, exhibits=exhibits, played=played)

    def _matches_page(self, board: BoardView, pages: list[list[list[Listed]]], number: int, _: RunReader) -> str:
        return self._page("matches.html", board=board, seeds=pages[number - 1], number=number, pages=len(pages))

    def _peers(self, board: BoardView, matches: list[Listed], name: str, _: RunReader) -> str:
        def label(match: Listed) -> str:
            score = f" ({match_figure(board.metric, match.scores[0])})" if match.scores else ""
            return printable(match.names[0] + score + "".join(f" v {other}" for other in match.names[1:]))

        return data_script(name, [(addresses.plain(match.spec.id), label(match)) for match in matches])

    def _replay(self, board: BoardView, match: Listed, peers: str | None, reader: RunReader) -> str:
        game, spec = board.pool.game, match.spec
        record = reader.record(spec.id)
        score = match_score(reader, game, spec.id) if record.result else None
        only_seat = next(iter(_seats_of_people(match)), None) if self._live else None
        about = {
            "id": addresses.plain(spec.id),
            "title": printable(board.pool.title),
            "board": board.page,
            "list": addresses.matches_page(board.name),
            "peers": peers,
            "seedLabel": match.seed_label,
            "seed": None if self._live or spec.imported else printable(spec.seed),
        }
        data = replay_data(game, record, score, match.names, only_seat)
        return data_script(addresses.replay_file(spec.id), {**about, **data})


def _seats_of_people(match: Listed) -> list[int]:
    return [seat for seat, player in enumerate(match.spec.players) if player.kind == "human"]
