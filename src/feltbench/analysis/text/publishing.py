"""This module writes the leaderboard as CSV, Markdown or LaTeX. In each of them, a player's name stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version

from feltbench.analysis.boards.leaderboard import Board, OverallBoard
from feltbench.analysis.formatting import plural
from feltbench.analysis.text.standings import standings
from feltbench.core.errors import unknown_name
from feltbench.core.text import printable

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "“": "``",
    "”": "''",
}
_CSV_COLUMNS = (
    *("game", "board", "player", "display_name", "metric", "rank", "rank_best", "rank_worst", "why_unranked"),
    *("score", "low", "high", "raw", "raw_low", "raw_high", "matches", "unfinished", "not_started", "seeds"),
    *("decisions", "fallback_rate", "calls", "refusals", "median_latency_ms", "input_tokens", "output_tokens"),
    *("cost_usd", "cost_per_match_usd", "served_models", "hosts", "settings"),
    *("questions", "samples", "agreement", "loss", "first_answered", "last_answered", "self_reported"),
)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _for_spreadsheet(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, dict):
        return printable(json.dumps(value, ensure_ascii=False))
    if not isinstance(value, str):
        return value
    text = _one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _csv(boards: Sequence[Board]) -> str:
    stats = dict.fromkeys(stat.name for board in boards for stat in board.metric.stats if stat.name not in _CSV_COLUMNS)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*_CSV_COLUMNS, *stats])
    for board in boards:
        for row in board.rows.values():
            values = {**row.stats, **asdict(row), "board": board.title}
            writer.writerow(_for_spreadsheet(values.get(name)) for name in (*_CSV_COLUMNS, *stats))
    return text.getvalue()


def _provenance(board: Board) -> str:
    """Say what was played and under which versions, so that the table can stand alone in a paper or a model card."""
    parts = board.boards if isinstance(board, OverallBoard) else [board]
    versions, rules = [], board.metric.words.rules
    for part in parts:
        spec, name = part.spec, f"{part.game} " * (len(parts) > 1)
        grader = f", grader version {spec.question.grader_version}" if spec.question else ""
        versions.append(f"{name}{rules} version {spec.rules_version}, prompt version {spec.prompt_version}{grader}")
    rows = board.rows.values()
    if board.is_exam:
        played = (
            f"The {board.spec.options['paper']} paper, {plural(max(row.questions or 0 for row in rows), 'question')}"
        )
    else:
        played = plural(max(row.seeds for row in rows), "seed")
    return f"{played} ({'; '.join(versions)}). Feltbench {version('feltbench')}."


def _grid(board: Board, escape: Callable[[str], str]) -> tuple[list[list[str]], list[str]]:
    """Return the headings and lines of the standings, each with its name after its rank, and then the notes."""
    table = standings(board, with_cost=True)
    if table is None:
        return [], list(map(escape, board.notes))
    headings = {heading.key: heading.text for heading in table.headings}
    lines = [(name, {key: cell.text for key, cell in cells.items()}) for name, cells in table.lines]
    grid = [[texts.pop("rank"), name, *texts.values()] for name, texts in [(table.corner, headings), *lines]]
    return [list(map(escape, line)) for line in grid], list(map(escape, [_provenance(board), table.note, *board.notes]))


def _markdown_text(text: str) -> str:
    # A bare address would become a link, and a note that starts like a list or a heading would become one.
    return re.sub(r"[\\`*_\[\]<>|&~$#@!]|:(?=//)|(?<=www)\.", r"\\\g<0>", _one_line(text))


def _markdown_lines(board: Board) -> Iterator[str]:
    grid, notes = _grid(board, _markdown_text)
    yield f"### {_markdown_text(board.title)}\n"
    if grid:
        grid.insert(1, ["---:", ":---", *["---:"] * (len(grid[0]) - 2)])
        yield "".join(f"| {' | '.join(cells)} |\n" for cells in grid)
    yield " ".join(notes) + "\n"


def _latex_text(text: str) -> str:
    # Two hyphens, or a mark before a backquote, would be set as one other character.
    return re.sub(r"-(?=-)", "-\0", _one_line(text)).translate(str.maketrans({**_LATEX, "\0": "{}"}))


def _latex_lines(board: Board) -> Iterator[str]:
    grid, notes = _grid(board, _latex_text)
    if not grid:
        yield f"% {_latex_text(board.title)}. {' '.join(notes)}\n"
        return
    head, *body = (" & ".join(cells) + r" \\" for cells in grid)
    yield from (r"\begin{table}", r"\centering", rf"\caption{{{_latex_text(board.title)}. {' '.join(notes)}}}")
    yield from (rf"\begin{{tabular}}{{rl{'r' * (len(grid[0]) - 2)}}}", r"\hline", head, r"\hline", *body, r"\hline")
    yield from (r"\end{tabular}", "\\end{table}\n")


FORMATS: dict[str, Callable[[Sequence[Board]], str]] = {
    "csv": _csv,
    "markdown": lambda boards: "\n".join(line for board in boards for line in _markdown_lines(board)),
    "latex": lambda boards: "\n".join(line for board in boards for line in _latex_lines(board)),
}


def leaderboard_text(boards: Sequence[Board], format: str) -> str:
    """CSV is one table of exact figures. The others have a table for each board, rounded for reading."""
    if format.lower() not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    return FORMATS[format.lower()](boards)
