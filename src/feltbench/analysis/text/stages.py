"""These tables go stage by stage, such as street by street: where a score was lost, and how often plays were made."""

from collections.abc import Callable

from feltbench.analysis import formatting as text
from feltbench.analysis.boards.leaderboard import Board, Row
from feltbench.analysis.statistics.leaks import TOTAL, LeakSize
from feltbench.analysis.text.table import Cell, Columns, Heading, TextTable, tabulate

_MOST_PLAYERS = 50
_ALL = "all"


def leaks(board: Board) -> TextTable | None:
    """Return each player's score split by stage and by kind of move, with the sums of both."""
    if not (split := board.metric.leaks):
        return None
    template = board.metric.score.format
    stages, moves = (dict.fromkeys(getattr(leak, side) for leak in split.parts) for side in ("stage", "move"))
    names = {(leak.stage, leak.move): leak.name for leak in split.parts} | {(_ALL, _ALL): TOTAL}
    names |= {(stage, _ALL): stage for stage in stages} | {(_ALL, move): move for move in moves}

    def column(move: str) -> Callable[[tuple[Row, str]], Cell | str]:
        def cell(line: tuple[Row, str]) -> Cell | str:
            if not (size := line[0].leaks.get(names.get((line[1], move), ""))):
                return text.NOT_APPLICABLE
            reach = text.figure(template.replace("+", ""), max(size.high - size.value, size.value - size.low))
            figure = f"{text.figure(template, size.value)} ± {reach}"
            return Cell(figure, text.plural(size.moves, "move"), "flagged" * size.flagged)

        return cell

    columns: Columns[tuple[Row, str]] = {
        Heading("stage", text.capital(split.stage), in_words=True): lambda line: text.capital(line[1]),
        **{Heading(f"move:{move}", text.capital(move)): column(move) for move in (*moves, _ALL)},
    }
    lines = [
        (row.display_name, (row, stage))
        for row in board.rows.values()
        for stage in (*stages, _ALL)
        if names[stage, _ALL] in row.leaks
    ]
    return tabulate(f"Leaks, in {split.unit} with 95% intervals", lines, columns, note=split.meaning)


def sure_leaks(board: Board) -> TextTable | None:
    """Return the leaks that chance cannot explain, with each player's largest first."""
    if not (split := board.metric.leaks):
        return None
    template = board.metric.score.format
    columns: Columns[LeakSize] = {
        Heading("leak", "Leak", in_words=True): lambda size: text.capital(size.label),
        Heading("value", split.unit): lambda size: Cell(text.figure(template, size.value), tone="flagged"),
        Heading("interval", "95% interval"): lambda size: text.span(template, size.low, size.high),
        Heading("moves", "Moves"): lambda size: text.count(size.moves),
    }
    lines = [
        (row.display_name, size)
        for row in board.rows.values()
        for size in sorted(filter(None, (row.leaks.get(leak.name) for leak in split.parts)), key=lambda it: it.value)
        if size.flagged
    ]
    return tabulate("Sure leaks", lines, columns)


def plays(board: Board) -> TextTable | None:
    """Return the game's statistics that have a stage, with their counts."""
    stats = {(stat.label, stat.stage): stat for stat in board.metric.stats if stat.stage}
    labels, stages = (dict.fromkeys(key[side] for key in stats) for side in (0, 1))

    def counts(row: Row, label: str, stage: str) -> tuple[int, int] | None:
        return row.stat_counts.get(stats[label, stage].name) if (label, stage) in stats else None

    def column(stage: str) -> Callable[[tuple[Row, str]], str]:
        def cell(line: tuple[Row, str]) -> str:
            found = counts(*line, stage)
            return f"{found[0] / found[1]:.0%} ({found[0]:,} of {found[1]:,})" if found else text.NOT_APPLICABLE

        return cell

    columns: Columns[tuple[Row, str]] = {
        Heading("play", "Play", in_words=True): lambda line: line[1],
        **{Heading(f"stage:{stage}", text.capital(stage)): column(stage) for stage in stages},
    }
    busiest = set(sorted(board.rows, key=lambda key: -board.rows[key].decisions)[:_MOST_PLAYERS])
    lines = [
        (row.display_name, (row, label))
        for key, row in board.rows.items()
        for label in labels
        if key in busiest and any(counts(row, label, stage) for stage in stages)
    ]
    note = f"These are the {_MOST_PLAYERS} players who played most. The JSON has them all."
    return tabulate("Plays, of the chances to make them", lines, columns, note=note * (len(busiest) < len(board.rows)))
