"""These tables show how the players of a board played. `details` gathers every table but the standings."""

from collections.abc import Callable

from feltbench.analysis import formatting as text
from feltbench.analysis.boards.estimators.answers import Mistake
from feltbench.analysis.boards.leaderboard import Board, GameBoard, Row
from feltbench.analysis.boards.rows import TopicSkill
from feltbench.analysis.comparisons.wordings import Ordering, WordingEffect, WordingStudy, wording_study
from feltbench.analysis.statistics.habits import HabitRate
from feltbench.analysis.text import calls, stages
from feltbench.analysis.text.standings import named_rows, stat_columns
from feltbench.analysis.text.table import Cell, Columns, Heading, TextTable, tabulate

_MOST_MISTAKES = 6
_MARKS = {1: ("▲ ", "ahead"), -1: ("▼ ", "behind"), 0: ("", "")}


def style(board: Board) -> TextTable | None:
    """Return the game's own statistics that are not in the standings."""
    return tabulate("How they played", named_rows(board), stat_columns(board, headline=False))


def topic_span(template: str, topic: TopicSkill) -> str:
    """Write a topic's interval, unless it reaches from far below random play up to the key, and so says nothing."""
    if topic.low < -100 and round(topic.high) >= 100:
        return "too few to judge"
    return text.span(template, topic.low, topic.high)


def topics(board: Board) -> TextTable | None:
    """Return an exam's score, with a column for each topic."""
    template, names = board.metric.score.format, sorted({name for row in board.rows.values() for name in row.topics})

    def column(name: str) -> Callable[[Row], Cell | str]:
        def cell(row: Row) -> Cell | str:
            if (found := row.topics.get(name)) is None:
                return text.NOT_APPLICABLE
            small = f"{text.plural(found.questions, 'question')}: {topic_span(template, found)}"
            return Cell(text.figure(template, found.skill), small)

        return cell

    columns = {Heading(name, text.capital(text.spoken(name))): column(name) for name in names}
    score = board.words.score
    note = f"A topic has few questions, so its {score} is rough."
    return (
        tabulate(f"{text.capital(score)} by topic", named_rows(board), columns, note=note) if len(names) > 1 else None
    )


def mistakes(board: Board) -> TextTable | None:
    """Return what each player played in a basic exam, what was best, and what that cost."""
    lines = []
    for row in board.rows.values():
        shown, rest = list(row.mistakes[:_MOST_MISTAKES]), row.mistakes[_MOST_MISTAKES:]
        if rest:
            answers, points = sum(each.answers for each in rest), sum(each.points for each in rest)
            shown.append(Mistake("any other mistake", text.NOT_APPLICABLE, answers, points))
        lines += [(row.display_name, mistake) for mistake in shown]
    columns: Columns[Mistake] = {
        Heading("played", "Played", in_words=True): lambda mistake: text.spoken(mistake.played),
        Heading("best", "Best", in_words=True): lambda mistake: text.spoken(mistake.best),
        Heading("answers", "Answers"): lambda mistake: text.count(mistake.answers),
        Heading("points", "Points lost"): lambda mistake: text.figure("{:.1f}", mistake.points),
    }
    note = "A player's points lost add up to 100 less its skill."
    return tabulate("What was played, what was best, and what that cost", lines, columns, note=note)


def _count_of_chances(found: HabitRate) -> str:
    """Write how often a habit showed. A share of a range or of a balance is no count, so its mean is named instead."""
    count = f"{found.count:,.0f}" if float(found.count).is_integer() else "mean"
    return f"{count} of {found.chances:,.0f}"


def habits(board: Board) -> TextTable | None:
    """Return a line for each habit that each player had a chance to show."""
    shown = [
        (row.display_name, habit, row.habits[habit.name])
        for habit in board.metric.habits
        for row in board.rows.values()
        if habit.name in row.habits
    ]

    def of_rate(cell: Callable[[HabitRate], Cell | str]) -> Callable[[tuple[str, HabitRate]], Cell | str]:
        return lambda line: cell(line[1])

    columns: Columns[tuple[str, HabitRate]] = {
        Heading("habit", "Habit", in_words=True): lambda line: text.capital(line[0]),
        Heading("count", "Count"): of_rate(_count_of_chances),
        Heading("rate", "Rate"): of_rate(lambda found: Cell(text.share(found.rate), tone="flagged" * found.flagged)),
        Heading("interval", "95% interval"): of_rate(lambda found: text.span("{:.1%}", found.low, found.high)),
        Heading("expected", "Expected"): of_rate(lambda found: text.share(found.expected)),
        Heading("flagged", "Flagged"): of_rate(
            lambda found: Cell("yes", tone="flagged") if found.flagged else Cell("no", tone="faint")
        ),
    }
    meanings = dict.fromkeys(f"{text.capital(habit.label)}: {habit.meaning}" for _, habit, _ in shown if habit.meaning)
    note = "Expected is the rate of a player without the habit, who gets any flag at most one time in twenty."
    lines = [(name, (habit.label, found)) for name, habit, found in shown]
    return tabulate("Habits", lines, columns, note=note, legend=meanings)


def wordings(board: Board, study: WordingStudy) -> TextTable | None:
    """Return each model's score under each wording."""
    template = board.metric.score.format
    size = template.replace("+", "")

    def column(wording: str) -> Callable[[WordingEffect], str]:
        return lambda effect: text.figure(template, effect.scores.get(wording))

    columns: Columns[WordingEffect] = {
        **{Heading(f"wording:{wording}", wording): column(wording) for wording in study.wordings},
        Heading("spread", "Spread"): lambda effect: text.figure(size, effect.spread),
        Heading("interval", "95% interval"): lambda effect: text.span(size, effect.low, effect.high),
        Heading("finding", "Finding", in_words=True): lambda each: Cell(each.verdict, tone="flagged" * each.depends),
    }
    note = "The spread is a model's best score less its worst. Noise alone gives some, so read its interval."
    effects = [(effect.player, effect) for effect in study.effects]
    return tabulate("How much of a score is the wording", effects, columns, "Model", note)


def orderings(board: Board, study: WordingStudy) -> TextTable | None:
    """Return the difference between each pair of models under each wording."""

    def column(wording: str) -> Callable[[Ordering], Cell]:
        def cell(found: Ordering) -> Cell:
            mark, tone = _MARKS[{found.a: 1, found.b: -1}.get(found.ahead.get(wording) or "", 0)]
            return Cell(mark + text.figure(board.metric.score.format, found.differences.get(wording)), tone=tone)

        return cell

    columns: Columns[Ordering] = {
        **{Heading(f"wording:{wording}", wording): column(wording) for wording in study.wordings},
        Heading("finding", "Finding", in_words=True): lambda each: Cell(each.verdict, tone="flagged" * each.reverses),
    }
    note = "The difference in score under each wording. ▲ and ▼ mark one that the board's ranks are sure of."
    pairs = [(f"{found.a} less {found.b}", found) for found in study.orderings]
    return tabulate("Which orderings hold", pairs, columns, "Models", note)


def head_to_head(board: GameBoard) -> TextTable | None:
    """Return each player's result against each other player."""
    scale = board.estimator.head_to_head_scale
    met = {key: row for key, row in board.rows.items() if row.head_to_head}

    def column(opponent: str) -> Callable[[str], Cell]:
        def meeting(key: str) -> Cell:
            row, other = met[key], met[opponent]
            if other.player not in row.head_to_head or row.player not in other.head_to_head:
                return Cell("", tone="faint")
            (value, low, high), (theirs, _, _) = row.head_to_head[other.player], other.head_to_head[row.player]
            sign = board.sure_sign(key, opponent)
            mark, tone = _MARKS[sign if sign * (value - theirs) > 0 else 0]
            return Cell(mark + text.figure(scale.format, value), text.span(scale.format, low, high), tone)

        return meeting

    note = (
        f"Each row's {scale.label} at the tables where it met the column's player. "
        "▲ and ▼ mark a pair whose winner is also surely the better player on the whole board."
    )
    columns: Columns[str] = {Heading(key, row.display_name): column(key) for key, row in met.items()}
    return tabulate("Head to head", [(row.display_name, key) for key, row in met.items()], columns, note=note)


def details(board: Board) -> dict[str, TextTable | None]:
    """Return every table but the standings, by name and in reading order. One with nothing to show is None."""
    study = wording_study(board)
    return {
        "wordings": wordings(board, study) if study else None,
        "orderings": orderings(board, study) if study else None,
        "topics": topics(board),
        "mistakes": mistakes(board),
        "leaks": stages.leaks(board),
        "sure_leaks": stages.sure_leaks(board),
        "style": style(board),
        "plays": stages.plays(board),
        "habits": habits(board),
        "head_to_head": head_to_head(board) if isinstance(board, GameBoard) else None,
        "spending": calls.spending(board),
        "served": calls.served(board),
        "failures": calls.failures(board),
        "fallbacks": calls.fallbacks(board),
        "illegal": calls.by_kind("Illegal moves", board, lambda spent: spent.illegal_moves),
        "faults": calls.by_kind("Provider faults", board, lambda spent: spent.faults),
    }
