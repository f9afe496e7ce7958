"""These tables show what each player's calls took, and how they went wrong."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

from feltbench.analysis import formatting as text
from feltbench.analysis.boards.leaderboard import Board, Row
from feltbench.analysis.boards.rows import Entry
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.text.table import Columns, Heading, TextTable, tabulate
from feltbench.core.calls import RejectionCause


def _named_entries(board: Board) -> list[tuple[str, Entry]]:
    """Return everyone in the order of the board, with the players that have no score last."""
    entries = (board.entries[key] for key in dict.fromkeys((*board.rows, *board.entries)))
    return [(entry.display_name, entry) for entry in entries]


def _of_row(board: Board, figure: Callable[[Row], str], lacking: str = text.NOT_APPLICABLE) -> Callable[[Entry], str]:
    return lambda entry: figure(row) if (row := board.rows.get(entry.player.key)) else lacking


def _calls(board: Board) -> Columns[Entry]:
    def tokens(kind: str) -> Callable[[Entry], str]:
        return lambda entry: text.count(None if entry.spent.unmeasured_calls else entry.spent.tokens[kind])

    def cost_of_one(entry: Entry) -> str:
        row = board.rows.get(entry.player.key)
        return entry.spent.cost_of_one(row.matches) if row else text.NOT_APPLICABLE

    is_sampled = any(row.samples > 1 for row in board.rows.values())
    parts = {"cached": "Cached, of in", "reasoning": "Reasoning, of out"}
    return {
        Heading("fallback_rate", "Fallback rate"): _of_row(board, lambda row: text.share(row.fallback_rate)),
        Heading("calls", "Calls"): lambda entry: text.count(entry.spent.calls),
        Heading("latency", "Median latency"): _of_row(board, lambda row: text.duration(row.median_latency_ms)),
        Heading("cost_per_match", f"Cost per {'sample' if is_sampled else board.words.match}"): cost_of_one,
        Heading("input", "Tokens in"): tokens("input"),
        Heading("output", "Tokens out"): tokens("output"),
        **{Heading(kind, heading): tokens(kind) for kind, heading in parts.items() if board.spent.tokens[kind]},
        Heading("cost", "Cost"): lambda entry: entry.spent.cost,
    }


def spending(board: Board) -> TextTable | None:
    """Return how much each player played and what its calls took, since one with no score yet was paid for too."""
    words = board.words
    columns: Columns[Entry] = {
        Heading("matches", text.capital(words.matches)): _of_row(
            board, lambda row: text.count(row.questions or row.matches), "0"
        )
    }
    if board.progress.unfinished:
        heading = Heading("unfinished", text.capital(words.unfinished))
        columns[heading] = lambda entry: text.count(entry.completion.held_up)
    if board.progress.not_started:
        columns[Heading("not_started", "Not started")] = lambda entry: text.count(entry.completion.not_started)
    if not board.is_exam:
        columns[Heading("decisions", "Decisions")] = _of_row(board, lambda row: text.count(row.decisions), "0")
    if board.spent.calls and not board.spec.imported:
        columns |= _calls(board)
    return tabulate("Play and cost", _named_entries(board), columns)


def served(board: Board) -> TextTable | None:
    """Return the models that answered, as their providers name them."""
    answered = [
        (name, (entry.player.source, model, calls))
        for name, entry in _named_entries(board)
        for model, calls in entry.spent.served_by.most_common()
    ]
    columns: Columns[tuple[str, str, int]] = {
        Heading("asked_for", "Asked for", in_words=True): lambda line: line[0],
        Heading("served_by", "Served by", in_words=True): lambda line: line[1],
        Heading("calls", "Calls"): lambda line: text.count(line[2]),
    }
    return tabulate("Served models", answered, columns)


def failures(board: Board) -> TextTable | None:
    """Return the count of replies that gave no move, by cause."""

    def column(cause: str) -> Callable[[Spending], str]:
        return lambda spent: text.count(spent.failures[cause])

    columns: Columns[Spending] = {Heading(name, text.capital(name)): column(name) for name in get_args(RejectionCause)}
    columns[Heading("share", "Share of replies")] = lambda spent: text.share(spent.failures.total() / spent.calls)
    called = [
        (name, entry.spent)
        for name, entry in _named_entries(board)
        if entry.spent.calls and entry.player.kind != "human"
    ]
    return tabulate("Unusable replies", called, columns)


def fallbacks(board: Board) -> TextTable | None:
    """Return the fallback rate in each kind of decision, where there are several kinds and some move fell back."""
    rows = [(row.display_name, row) for row in board.rows.values() if row.fallback_rate]
    kinds = sorted({kind for _, row in rows for kind in row.fallback_rates})

    def column(kind: str) -> Callable[[Row], str]:
        return lambda row: text.figure("{:.1%}", row.fallback_rates.get(kind))

    columns: Columns[Row] = {Heading(kind, text.capital(text.spoken(kind))): column(kind) for kind in kinds}
    return tabulate("Fallback rate by kind of decision", rows, columns) if len(kinds) > 1 else None


def by_kind(title: str, board: Board, counts: Callable[[Spending], Counter[str]]) -> TextTable | None:
    """Return a line for each kind of trouble, the commonest first, and a column for each player that had any."""

    def column(entry: Entry) -> Callable[[str], str]:
        return lambda kind: text.count(counts(entry.spent)[kind])

    columns: Columns[str] = {
        Heading(entry.player.key, name): column(entry) for name, entry in _named_entries(board) if counts(entry.spent)
    }
    kinds = sorted(counts(board.spent).items(), key=lambda item: (-item[1], item[0]))
    return tabulate(title, [(text.capital(text.spoken(kind)), kind) for kind, _ in kinds], columns, "Kind")
