"""One match as the data that the replay page reads."""

from collections.abc import Mapping, Sequence
from typing import Any

from feltbench.analysis.formatting import dollars, duration, figure
from feltbench.core.game import AnyGame
from feltbench.core.play import Event
from feltbench.core.records import Attempt, MatchRecord, Step
from feltbench.core.scoring import Grade, MatchScore, Scale
from feltbench.core.text import printable
from feltbench.core.thinking import split_thinking
from feltbench.report.display import amount, match_figure, match_unit, move_text, spoken
from feltbench.report.frames import Lexicon, tell

ALL_CARDS = "all"


def _attempt(attempt: Attempt, lexicon: Lexicon) -> dict[str, Any]:
    reply, rejection = attempt.reply, attempt.rejection
    answer, thinking = (reply.text, reply.thinking) if reply.thinking else split_thinking(reply.text)
    facts = [
        reply.latency_ms is not None and duration(reply.latency_ms),
        reply.usage and f"{reply.usage.input:,} tokens in, {reply.usage.output:,} out",
        reply.cost_usd and dollars(reply.cost_usd),
        reply.truncated and "cut off at the token limit",
    ]
    return {
        "messages": [(role, lexicon.text(text)) for role, text in attempt.messages],
        "reply": lexicon.text(answer),
        "thinking": lexicon.text(thinking),
        "facts": " · ".join(fact for fact in facts if isinstance(fact, str)),
        "rejected": rejection and (lexicon.text(spoken(rejection.kind)), lexicon.text(rejection.reason)),
    }


def _grade(grade: Grade, scale: Scale, lexicon: Lexicon) -> dict[str, Any]:
    values = sorted(grade.values.items(), key=lambda item: -item[1])
    return {
        "lost": amount(scale, grade.regret) if grade.regret > 0 else None,
        "best": lexicon.text(spoken(grade.best)),
        "values": [(lexicon.text(spoken(name)), figure(scale.format, value)) for name, value in values],
    }


def _decision(step: Step, grade: Grade | None, scale: Scale, lexicon: Lexicon) -> dict[str, Any]:
    decision: dict[str, Any] = {"step": step.number, "seat": step.seat, "move": lexicon.text(move_text(step.move))}
    if step.fallback:
        decision["fallback"] = True
    if grade:
        decision["grade"] = _grade(grade, scale, lexicon)
    if step.attempts:
        decision["attempts"] = [_attempt(attempt, lexicon) for attempt in step.attempts]
    return decision


def seen_by(record: MatchRecord, seat: int | None) -> tuple[list[Event], list[int]]:
    """The events that a seat saw, and how many of them came before each of its decisions. None stands for everyone."""
    events = [event for event in record.opening if seat is None or event.visible_to(seat)]
    before = []
    for step in record.steps:
        if seat in (None, step.seat):
            before.append(len(events))
        events += step.events if seat is None else [event for event in step.events if event.visible_to(seat)]
    return events, before


def _views(
    game: AnyGame, record: MatchRecord, names: Sequence[str], seats: Sequence[int | None], lexicon: Lexicon
) -> dict[str, Any]:
    views: dict[str, Any] = {}
    for seat in seats:
        events, before = seen_by(record, seat)
        everything = views.get(ALL_CARDS)
        hides_nothing = everything and len(everything["frames"]) == len(events)
        frames = None if hides_nothing else lexicon.frames(tell(game.view, events, names))
        views[ALL_CARDS if seat is None else str(seat)] = {"frames": frames, "before": before}
    return views


def replay_data(
    game: AnyGame, record: MatchRecord, score: MatchScore | None, names: Sequence[str], only_seat: int | None = None
) -> dict[str, Any]:
    """With `only_seat`, it holds nothing that this seat did not see."""
    lexicon, metric = Lexicon(), game.scoring.metric
    seats = range(len(record.spec.players))
    grades: Mapping[int, Grade] = score.grades if score else {}
    steps = [step for step in record.steps if only_seat in (None, step.seat)]
    decisions = [_decision(step, grades.get(step.number), metric.score, lexicon) for step in steps]
    if only_seat is not None:
        # A gap in the numbers would tell when another seat was asked something.
        decisions = [{**decision, "step": place} for place, decision in enumerate(decisions)]
    views = _views(game, record, names, [None, *seats] if only_seat is None else [only_seat], lexicon)
    players = [
        {
            "name": printable(names[seat]),
            "kind": record.spec.players[seat].kind,
            "score": match_figure(metric, score.seats[seat]) if score and only_seat in (None, seat) else None,
        }
        for seat in seats
    ]
    return {
        "finished": record.result is not None,
        "unit": match_unit(metric),
        "players": players,
        "decisions": decisions,
        "views": views,
        "lexicon": lexicon.tables(),
    }
