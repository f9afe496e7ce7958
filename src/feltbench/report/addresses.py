"""This module names the report's files. All but the first page lie in one folder, and link to each other by name."""

import re

from feltbench.core.display.exhibits import Moment
from feltbench.core.records import fingerprint

INDEX = "index.html"
FOLDER = "site"
REPLAY_PAGE = "replay.html"
QUESTION_PAGE = "question.html"

_PLAIN = re.compile(r"[a-z0-9_]{1,40}")


def plain(name: str) -> str:
    """Return a name that is safe in a path and in a link, whatever a run's database holds."""
    return name if _PLAIN.fullmatch(name) else fingerprint(name)


def board_name(game: str, pool_key: str) -> str:
    return f"{plain(game)}-{fingerprint(pool_key)[:6]}"


def board_page(board: str) -> str:
    return f"{board}.html"


def player_name(player_key: str) -> str:
    return plain(player_key)[:12]


def label_name(label: str) -> str:
    """Name a player by its label, since its key would be a hash of settings that a public report withholds."""
    return fingerprint(label)[:12]


def player_page(board: str, label: str) -> str:
    return f"{board}-{label_name(label)}.html"


def matches_page(board: str, number: int = 1) -> str:
    return f"{board}-matches-{number}.html"


def replay_file(match_id: str) -> str:
    return f"replays/{plain(match_id)}.js"


def peers_file(first_match_id: str) -> str:
    """The list of a seed's matches is named after the first of them, so that the name does not reveal the seed."""
    return f"replays/{plain(first_match_id)}-peers.js"


def replay_link(match_id: str, beside: str | None = None) -> str:
    return f"{REPLAY_PAGE}#match={plain(match_id)}" + (f"&beside={plain(beside)}" if beside else "")


def moment_link(moment: Moment) -> str:
    """Link to a decision as the player who made it saw it."""
    return f"{replay_link(moment.match_id)}&view=player&step={moment.step}"


def questions_file(board: str, part: int | str) -> str:
    """`part` is `index`, the number of a run of questions, or a player's name."""
    return f"questions/{board}-{part}.js"


def question_link(board: str, question_id: str, player_key: str | None = None) -> str:
    player = f"&player={player_name(player_key)}" if player_key else ""
    return f"{QUESTION_PAGE}#board={board}&question={plain(question_id)}{player}"


def chart_file(chart: str, suffix: str) -> str:
    return f"charts/{chart}.{suffix}"
