"""A board's figures as tables of text, which the terminal prints and the report draws."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias, get_args

from feltbench.analysis import formatting as text
from feltbench.analysis.boards.leaderboard import Board, Overall, Ranking, Row
from feltbench.analysis.boards.ranks import MOST_PLAYERS_PAIRED
from feltbench.analysis.boards.rows import Entry
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.comparisons.wordings import Ordering, WordingStudy, wording_study
from feltbench.core.calls import RejectionCause
from feltbench.core.scoring import Stat

IN_WORDS = ("Habit", "Finding", "Asked for", "Served by")
"""The headings of the columns that hold words, not figures."""


class Cell(NamedTuple):
    """A figure, with any interval or count that goes under it in `small`."""

    text: str
    small: str = ""
    tone: str = ""
    """`ahead`, `behind`, `flagged` or `faint`."""


class Table(NamedTuple):
    """Each row is a name, then a cell under each heading. `corner` is the heading of the names."""

    title: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    corner: str = "Player"
    note: str = ""
    legend: tuple[str, ...] = ()
    """Lines that go under it."""


Columns: TypeAlias = Mapping[str, Callable[[Row], str]]


def _cell(figure: str) -> Cell:
    return Cell(figure, tone="faint" if figure in ("0", text.NOT_APPLICABLE) else "")


def _by_player(title: str, rows: Iterable[Row], columns: Columns, note: str = "") -> Table | None:
    lines = [(row.display_name, [_cell(column(row)) for column in columns.values()]) for row in rows]
    return Table(title, list(columns), lines, note=note) if lines and columns else None


def _stat_columns(board: Ranking, headline: bool) -> Columns:
    """Less those that nobody has a value for."""

    def column(stat: Stat) -> Callable[[Row], str]:
        return lambda row: text.figure(stat.format, row.stats[stat.name])

    return {
        text.capital(stat.label): column(stat)
        for stat in board.metric.stats
        if stat.headline == headline and any(row.stats[stat.name] is not None for row in board.rows.values())
    }


def callers(board: Ranking) -> list[Row]:
    """The players that were asked in text and were not people."""
    return [row for key, row in board.rows.items() if row.calls and board.entries[key].player.kind != "human"]


def _against_winnings(board: Ranking) -> Columns:
    metric, ranked = board.metric, [row.raw for row in board.rows.values() if row.rank]

    def place(row: Row) -> str:
        return str(1 + sum(raw > row.raw for raw in ranked)) if row.rank else text.NOT_APPLICABLE

    return {
        "Raw": lambda row: text.figure(metric.raw.format, row.raw),
        **({"Place by raw": place} if metric.ranked else {}),
    }


def _by_game(board: Overall) -> Columns:
    def column(exam: Board) -> Callable[[Row], str]:
        scores = {row.player: row.score for row in exam.rows.values()}
        return lambda row: text.figure(exam.metric.score.format, scores.get(row.player))

    return {exam.title.replace(" exam", "", 1): column(exam) for exam in board.boards}


def standings(board: Ranking, with_cost: bool = False) -> Table | None:
    """The leaderboard itself, in the order of `board.rows`. Its first column is the rank."""
    metric = board.metric
    columns: dict[str, Callable[[Row], str]] = {
        "Rank": lambda row: row.place,
        "Skill" if board.is_exam else "Score": lambda row: text.figure(metric.score.format, row.score),
        "95% interval": lambda row: text.span(metric.score.format, row.low, row.high),
    }
    if board.is_exam:
        note = "Skill: 0 is random play, and 100 is the best move every time."
    else:
        note = f"Score: {metric.score.label}. Raw, with the luck left in: {metric.raw.label}."
        columns |= _against_winnings(board)
    columns |= _by_game(board) if isinstance(board, Overall) else _stat_columns(board, headline=True)
    if (with_cost or isinstance(board, Overall)) and callers(board):
        columns["Cost"] = lambda row: text.dollars(row.cost_usd)
    return _by_player(board.title, board.rows.values(), columns, note)


def style(board: Ranking) -> Table | None:
    """The game's own statistics that are not in the standings."""
    return _by_player("How they played", board.rows.values(), _stat_columns(board, headline=False))


def topics(board: Ranking) -> Table | None:
    """An exam's skill, with a column for each topic."""
    template, names = board.metric.score.format, sorted({name for row in board.rows.values() for name in row.topics})

    def cell(row: Row, name: str) -> Cell:
        if (found := row.topics.get(name)) is None:
            return _cell(text.NOT_APPLICABLE)
        small = f"{text.span(template, found.low, found.high)}, on {found.questions:,}"
        return Cell(text.figure(template, found.skill), small)

    lines = [(row.display_name, [cell(row, name) for name in names]) for row in board.rows.values()]
    headings = [text.capital(text.spoken(name)) for name in names]
    note = "A topic has few questions, so its skill is rough."
    return Table("Skill by topic", headings, lines, note=note) if len(names) > 1 else None


def habits(board: Ranking) -> Table | None:
    """A line for each habit that each player had a chance to show."""
    shown = [
        (row.display_name, habit, row.habits[habit.name])
        for habit in board.metric.habits
        for row in board.rows.values()
        if habit.name in row.habits
    ]
    lines = [
        (
            name,
            [
                Cell(text.capital(habit.label)),
                Cell(f"{round(found.count, 1):,g} of {round(found.chances, 1):,g}"),
                Cell(text.share(found.rate), tone="flagged" if found.flagged else ""),
                Cell(f"{text.share(found.low)} to {text.share(found.high)}"),
                Cell(text.share(found.expected)),
                Cell("yes", tone="flagged") if found.flagged else Cell("no", tone="faint"),
            ],
        )
        for name, habit, found in shown
    ]
    meanings = dict.fromkeys(f"{text.capital(habit.label)}: {habit.meaning}" for _, habit, _ in shown if habit.meaning)
    flags = "Expected is the rate of a player without the habit, who gets any flag at most one time in twenty."
    headings = ["Habit", "Count", "Rate", "95% interval", "Expected", "Flagged"]
    return Table("Habits", headings, lines, note=flags, legend=tuple(meanings)) if lines else None


def wordings(board: Ranking, study: WordingStudy) -> Table:
    """Each model's score under each wording."""
    template = board.metric.score.format
    size = template.replace("+", "")
    lines = [
        (
            effect.player,
            [
                *(_cell(text.figure(template, effect.scores.get(wording))) for wording in study.wordings),
                Cell(text.figure(size, effect.spread)),
                Cell(text.span(size, effect.low, effect.high)),
                Cell(effect.verdict, tone="flagged" if effect.depends else ""),
            ],
        )
        for effect in study.effects
    ]
    headings = [*study.wordings, "Spread", "95% interval", "Finding"]
    note = "The spread is a model's best score less its worst. Noise alone gives some, so read its interval."
    return Table("How much of a score is the wording", headings, lines, "Model", note)


def orderings(board: Ranking, study: WordingStudy) -> Table | None:
    """Each pair of models under each wording."""

    def cell(found: Ordering, wording: str) -> Cell:
        marks = {found.a: ("▲ ", "ahead"), found.b: ("▼ ", "behind")}
        mark, tone = marks.get(found.ahead.get(wording) or "", ("", ""))
        return Cell(mark + text.figure(board.metric.score.format, found.differences.get(wording)), tone=tone)

    lines = [
        (
            f"{found.a} less {found.b}",
            [*(cell(found, name) for name in study.wordings), Cell(found.verdict, tone="flagged" * found.reverses)],
        )
        for found in study.orderings
    ]
    note = "The difference in score under each wording. ▲ and ▼ mark one that is settled."
    return Table("Which orderings hold", [*study.wordings, "Finding"], lines, "Models", note) if lines else None


def head_to_head(board: Board) -> Table | None:
    """Each row's result against each column."""
    scale = board.estimator.head_to_head_scale
    met = [row for row in board.rows.values() if row.head_to_head]
    if len(met) > MOST_PLAYERS_PAIRED:
        return None

    def meeting(row: Row, other: Row) -> Cell:
        if other.player not in row.head_to_head or row.player not in other.head_to_head:
            return Cell("", tone="faint")
        (value, low, high), (_, their_low, their_high) = row.head_to_head[other.player], other.head_to_head[row.player]
        mark, tone = ("▲ ", "ahead") if low > their_high else ("▼ ", "behind") if high < their_low else ("", "")
        return Cell(mark + text.figure(scale.format, value), text.span(scale.format, low, high), tone)

    lines = [(row.display_name, [meeting(row, other) for other in met]) for row in met]
    note = (
        f"Each row's {scale.label} at the tables where it met the column's player. "
        "▲ and ▼ mark a pair whose 95% intervals do not overlap."
    )
    return Table("Head to head", [other.display_name for other in met], lines, note=note) if met else None


def _calls(board: Ranking) -> dict[str, Callable[[Entry, Row | None], str]]:
    def tokens(kind: str) -> Callable[[Entry, Row | None], str]:
        return lambda entry, _: text.count(None if entry.spent.unmeasured_calls else entry.spent.tokens[kind])

    def of_row(figure: Callable[[Row], str]) -> Callable[[Entry, Row | None], str]:
        return lambda _, row: figure(row) if row else text.NOT_APPLICABLE

    parts = {"Cached, of in": "cached", "Reasoning, of out": "reasoning"}
    return {
        "Fallback rate": of_row(lambda row: text.share(row.fallback_rate)),
        "Calls": lambda entry, _: text.count(entry.spent.calls),
        "Median latency": of_row(lambda row: text.duration(row.median_latency_ms)),
        f"Cost per {'question' if board.is_exam else 'match'}": of_row(
            lambda row: text.dollars(row.cost_per_match_usd)
        ),
        "Tokens in": tokens("input"),
        "Tokens out": tokens("output"),
        **{heading: tokens(kind) for heading, kind in parts.items() if board.spent.tokens[kind]},
        "Cost": lambda entry, _: entry.spent.cost,
    }


def spending(board: Ranking) -> Table | None:
    """How much each player played, and what its calls took. One with no score yet was paid for too."""
    columns: dict[str, Callable[[Entry, Row | None], str]] = {
        "Questions" if board.is_exam else "Matches": lambda _, row: text.count(row.matches if row else 0)
    }
    if board.progress.unfinished:
        columns["Unanswered" if board.is_exam else "Unfinished"] = lambda entry, _: text.count(entry.completion.held_up)
    if board.progress.not_started:
        columns["Never started"] = lambda entry, _: text.count(entry.completion.not_started)
    if not board.is_exam:
        columns["Decisions"] = lambda _, row: text.count(row.decisions if row else 0)
    if board.spent.calls and not board.spec.imported:
        columns |= _calls(board)
    lines = [
        (entry.display_name, [_cell(column(entry, board.rows.get(key))) for column in columns.values()])
        for key, entry in _in_order(board).items()
    ]
    return Table("Play and cost", list(columns), lines) if lines else None


def _in_order(board: Ranking) -> dict[str, Entry]:
    return {key: board.entries[key] for key in (*board.rows, *board.entries)}


def served(board: Ranking) -> Table | None:
    """The models that answered, as their providers name them."""
    lines = [
        (entry.display_name, [Cell(entry.player.source), Cell(model), Cell(text.count(calls))])
        for entry in _in_order(board).values()
        for model, calls in entry.spent.served_models.most_common()
    ]
    return Table("Served models", ["Asked for", "Served by", "Calls"], lines) if lines else None


def failures(board: Ranking) -> Table | None:
    """Replies that gave no move, by class."""
    lines = []
    for entry in _in_order(board).values():
        if (spent := entry.spent).calls and entry.player.kind != "human":
            counts = [text.count(spent.failures[name]) for name in get_args(RejectionCause)]
            lines.append(
                (entry.display_name, [*map(_cell, counts), Cell(text.share(spent.failures.total() / spent.calls))])
            )
    headings = [*map(text.capital, get_args(RejectionCause)), "Share of replies"]
    return Table("Unusable replies", headings, lines) if lines else None


def fallbacks(board: Ranking) -> Table | None:
    """The fallback rate in each kind of decision, where there are several kinds and any fell back."""
    rows = [row for row in board.rows.values() if row.fallback_rate]
    kinds = sorted({kind for row in rows for kind in row.fallback_rates})

    def column(kind: str) -> Callable[[Row], str]:
        return lambda row: text.figure("{:.1%}", row.fallback_rates.get(kind))

    columns = {text.capital(text.spoken(kind)): column(kind) for kind in kinds}
    return _by_player("Fallback rate by kind of decision", rows, columns) if len(kinds) > 1 else None


def _by_kind(title: str, board: Ranking, counts: Callable[[Spending], Counter[str]]) -> Table | None:
    """A row for each kind, the commonest first, and a column for each player that has any."""
    entries = [entry for entry in _in_order(board).values() if counts(entry.spent)]
    lines = [
        (text.capital(text.spoken(kind)), [_cell(text.count(counts(entry.spent)[kind])) for entry in entries])
        for kind, _ in sorted(counts(board.spent).items(), key=lambda item: (-item[1], item[0]))
    ]
    return Table(title, [entry.display_name for entry in entries], lines, "Kind") if entries else None


def details(board: Ranking) -> dict[str, Table | None]:
    """Every table but the standings, by name and in reading order. One with nothing to show is None."""
    study = wording_study(board)
    return {
        "wordings": wordings(board, study) if study else None,
        "orderings": orderings(board, study) if study else None,
        "topics": topics(board),
        "style": style(board),
        "habits": habits(board),
        "head_to_head": head_to_head(board) if isinstance(board, Board) else None,
        "spending": spending(board),
        "served": served(board),
        "failures": failures(board),
        "fallbacks": fallbacks(board),
        "illegal": _by_kind("Illegal moves", board, lambda spent: spent.illegal_moves),
        "faults": _by_kind("Provider faults", board, lambda spent: spent.faults),
    }
