"""A dry run's estimates are printed as a table."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from feltbench.analysis import formatting as text
from feltbench.analysis.statistics.skill import resolvable_overall
from feltbench.checks.dry_run import REPLY_SPREAD, CostEstimate
from feltbench.cli.output import Column, print_line, print_table


def _span(ends: Iterable[Sequence[Any] | None], show: Callable[[Any], str]) -> str:
    """Word the range from the sum of the low ends to that of the high ones."""
    ranges = list(ends)
    if None in ranges:
        return show(None)
    return " to ".join(dict.fromkeys(show(sum(each[end] for each in ranges if each)) for end in (0, 1)))


def print_estimates(rows: Sequence[CostEstimate]) -> None:
    """Print the table, the totals, and what they assume."""
    keys = [Column("Game", [row.game for row in rows], left=True), Column("Player", [row.player for row in rows], True)]
    gaps = {row.game: row.resolvable_gap for row in rows if row.resolvable_gap is not None}
    columns = [
        Column("Questions" if gaps else "Matches", [text.count(row.matches) for row in rows]),
        Column("Calls", [_span([row.calls_range], text.count) for row in rows]),
        Column("Tokens\nin", [text.count(row.input_tokens) for row in rows]),
        Column("Tokens\nout", [text.count(row.output_tokens) for row in rows]),
        Column("Likely\ncost", [text.dollars(row.cost_usd) for row in rows]),
        Column("Range of\ncost", [_span([row.cost_range_usd], text.dollars) for row in rows]),
        Column("At the\ntoken limit", [text.dollars(row.most_cost_usd) for row in rows]),
    ]
    print_table(keys, columns)
    unpriced = dict.fromkeys(row.player for row in rows if row.cost_usd is None)
    cost = text.dollars(None if unpriced else sum(row.cost_usd or 0 for row in rows))
    calls, tokens = sum(row.calls for row in rows), sum(row.input_tokens + row.output_tokens for row in rows)
    print_line(f"In all: about {calls:,} calls and {tokens:,} tokens; cost {cost}.", "bold")
    costs = "" if unpriced else f", and {_span((row.cost_range_usd for row in rows), text.dollars)}"
    print_line(f"Range: {_span((row.calls_range for row in rows), text.count)} calls{costs}.", "bold")
    if rows and rows[0].batch_rounds:
        print_line(str(rows[0].batch_rounds))
    if unpriced:
        print_line(f"No price is known for {', '.join(unpriced)}. Give one with --price NAME=IN/OUT.")
    if gaps:
        overall = {"overall": resolvable_overall(list(gaps.values()))} if len(gaps) > 1 else {}
        listed = ", ".join(f"{game} {gap:.1f}" for game, gap in (overall | gaps).items())
        print_line(f"The smallest gap in {rows[0].metric} that it can resolve, four times in five: {listed}.")
    lengths = [row.output_tokens // row.calls for row in rows if row.calls] or [0]
    replies = _span([(min(lengths), max(lengths))], text.count)
    print_line(
        f"Estimated from {'its questions' if gaps else 'play among bots'}, with replies of {replies} tokens "
        "(by how hard each model thinks), no retries and no cache discount. The range takes replies "
        f"{REPLY_SPREAD} times shorter or longer{'' if gaps else ', and other ways of playing'}. No one was called.",
        "dim",
    )
