"""A board's notes say what a reader must know to read it rightly."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.estimators import Estimator, GameEstimator
from feltbench.analysis.boards.rows import Entry, Row
from feltbench.analysis.formatting import dollars, listed, plural, share
from feltbench.analysis.statistics.ratings import CENTRE
from feltbench.analysis.statistics.skill import OVERALL
from feltbench.core.display.words import Words
from feltbench.core.exam.scoring import SKILL
from feltbench.core.registry import games_with_advanced_exams

_NEAR_THE_CEILING = 90
_LONGEST_QUOTE = 160


def why_no_score(entry: Entry, words: Words) -> str:
    """Say why a player has no row."""
    done = entry.completion
    if done.withdrawn:
        return f"it was withdrawn before any {words.match} of its own counted"
    planned = words.count(done.planned)
    return (
        f"none of its {planned} counts yet"
        if done.finished
        else f"it has {words.finished} none of its {planned} so far"
    )


def _near_the_ceiling(estimator: Estimator, game: str, rows: Collection[Row]) -> Iterator[str]:
    names = [row.display_name for row in rows if row.score >= _NEAR_THE_CEILING and row.rank]
    if not names or estimator.metric.name != SKILL or not (advanced := games_with_advanced_exams()):
        return
    command = " ".join(["feltbench exam --advanced", *([game] if game in advanced else []), "-p PLAYER"])
    other = "" if game in (*advanced, OVERALL) else " of the other games"
    yield (
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} near the ceiling of this exam, which cannot tell strong "
        f"players apart. The advanced exam{other} can: `{command}`."
    )


def _start_of(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"


def _own_prompts(rows: Collection[Row]) -> Iterator[str]:
    given = defaultdict(list)
    for row in rows:
        for setting, what in (("instructions", "added instructions"), ("template", "a template of the user's own")):
            if text := row.settings.get(setting):
                given[what, _start_of(str(text))].append(row.display_name)
    for (what, text), names in given.items():
        yield f"{listed(names)} had {what}: “{text}”."


def board_notes(estimator: Estimator, game: str, rows: Collection[Row], unranked: Mapping[str, str]) -> Iterator[str]:
    """Say who has no rank, and how far to trust the ranks."""
    for name, reason in unranked.items():
        yield f"{name} is not ranked: {reason}."
    if not estimator.metric.ranked:
        yield "Profit here is luck, so this game is reported and not ranked."
    yield from _own_prompts(rows)
    yield from _near_the_ceiling(estimator, game, rows)
    if any(row.rank_best != row.rank_worst for row in rows):
        evidence = estimator.metric.words.evidence
        yield f"A range of ranks is the places that these {evidence} allow. More {evidence} may narrow it."
    if any(row.samples > 1 for row in rows):
        yield "A question counts once, at the mean of its samples. Agreement is how often two samples are the same."
    if any(row.seeds < 2 for row in rows):
        yield "One seed shows no spread, so its interval is the whole possible range."
    if estimator.watched:
        yield "This was played until decided, so its intervals are the wider, anytime-valid ones."


def _left_out(estimator: GameEstimator, whole: Completion, entries: Collection[Entry]) -> Iterator[str]:
    pool, words = estimator.pool, estimator.metric.words
    counts = {
        words.unfinished: whole.unfinished,
        "not started": whole.not_started,
        "finished from only some of the seats": len(pool.scored) - len(pool.matches),
        "that the grader fails on": len(pool.grader_failures),
    }
    if parts := [f"{number:,} {what}" for what, number in counts.items() if number]:
        yield f"Left out, of {words.count(whole.planned)}: {listed(parts)}."
    if waits := [f"{entry.display_name} in {held:,}" for entry in entries if (held := entry.completion.held_up)]:
        yield f"Play waits for {listed(waits)}. If a player cannot finish, `feltbench withdraw` ends the wait."
    if pool.ungraded:
        yield f"The latest scores of {words.count(pool.ungraded)} are not stored yet. `feltbench grade` stores them."


def _calls(entry: Entry) -> Iterator[str]:
    name, spent = entry.display_name, entry.spent
    if entry.player.kind == "sheet":
        yield f"{entry.label} is self-reported: it replies on an answer sheet, so nothing shows what wrote its answers."
    elif spent.pending_calls:
        pending = plural(spent.pending_calls, "question")
        cost = f", at a cost of up to {dollars(spent.pending_usd)}" if spent.pending_usd else ""
        yield f"{name} has {pending} in a batch that is not yet collected{cost}. The same command collects it."
    if refusals := spent.failures["refused"]:
        yield f"{name} refused {refusals:,} of its {plural(spent.calls, 'call')}."
    asked = entry.player.source.partition(":")[2] or entry.player.source
    # A snapshot's name adds a date to the model's, and a router's adds or drops the maker.
    model = asked.lower().rpartition("/")[2]
    if len(spent.served_by) > 1:
        served = [f"{model} ({plural(calls, 'call')})" for model, calls in spent.served_by.most_common()]
        what = "model" if len(spent.served_models) > 1 else "host"
        yield f"{name} was served by more than one {what}: {listed(served)}."
    elif other := next((served for served in spent.served_by if spent.hosts or model not in served.lower()), None):
        yield f"{name} was served by {other}."


def _habits(estimator: GameEstimator, row: Row) -> Iterator[str]:
    for habit in estimator.metric.habits:
        if (found := row.habits.get(habit.name)) and found.flagged:
            rates = f"{share(found.rate)}, where {share(found.expected)} is expected"
            yield f"{row.display_name} is flagged on “{habit.label}”: {rates}."


def play_notes(
    estimator: GameEstimator, rows: Collection[Row], whole: Completion, entries: Mapping[str, Entry]
) -> Iterator[str]:
    """Say what was left out of one game's board, and the conditions that it was played under."""
    yield from _left_out(estimator, whole, entries.values())
    if anchor := estimator.anchor:
        yield f"The rating of {entries[anchor].display_name} is fixed at {CENTRE:.0f}; the rest are measured from it."
    for row in rows:
        yield from _habits(estimator, row)
    for entry in entries.values():
        yield from _calls(entry)
    if structured := [row.display_name for row in rows if row.settings.get("structured")]:
        yield f"Replies were held to a JSON schema for: {', '.join(structured)}."
    if estimator.pool.imported:
        yield "Imported results cannot be verified, and their fallback rate is unknown."
