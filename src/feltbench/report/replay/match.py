"""This module turns one match into the data that the replay page reads."""

from collections.abc import Sequence
from typing import Any

from feltbench.core.display.picture import Picture
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, Event
from feltbench.core.records import MatchRecord, Step
from feltbench.core.scoring import MatchScore
from feltbench.core.text import printable
from feltbench.players.person import fallback_line
from feltbench.report.display import match_figure, match_unit, move_text
from feltbench.report.replay.catalogue import Listed
from feltbench.report.replay.decisions import decision_data, values_data, verdict_data
from feltbench.report.replay.frames import Lexicon, tell

ALL_CARDS = "all"


def _decision(game: AnyGame, step: Step, score: MatchScore | None, lexicon: Lexicon) -> dict[str, Any]:
    grade, scale = score.grades.get(step.number) if score else None, game.scoring.metric.grade_scale
    asked = step.observation, Decision(step.seat, step.kind, step.actions)
    label = grade and game.view.label(*asked, step.move)
    decision = decision_data(step, label or move_text(step.move), lexicon)
    if place := game.view.place(*asked):
        decision["place"] = lexicon.text(place)
    if grade:
        values = values_data(grade.values, scale, lexicon)
        decision["grade"] = {**verdict_data(grade, scale, lexicon), "values": values}
        if grade.error:
            decision["grade"]["estimated"] = True
    if score and (chances := score.chances.get(step.number)):
        decision["chances"] = [round(chance, 3) for chance in chances]
    return decision


def _visible(events: Sequence[Event], seat: int | None) -> list[Event]:
    return [event for event in events if seat is None or event.visible_to(seat)]


def seen_by(record: MatchRecord, seat: int | None) -> tuple[list[Event], list[int]]:
    """Return the events that a seat saw, and how many came before each of its decisions. None stands for everyone."""
    events = _visible(record.opening, seat)
    before = []
    for step in record.steps:
        if seat in (None, step.seat):
            before.append(len(events))
        events += _visible(step.events, seat)
    return events, before


def _told(game: AnyGame, record: MatchRecord, names: Sequence[str], seat: int | None) -> list[tuple[str, Picture]]:
    """Tell the events that a seat saw, and mark the line of each default move so that it does not read as a choice."""
    told = tell(game.view, seen_by(record, seat)[0], names)
    start = len(_visible(record.opening, seat))
    for step in record.steps:
        end = start + len(_visible(step.events, seat))
        if step.fallback and start < end and (seat in (None, step.seat) or step.kind not in game.secret_kinds):
            line, picture = told[start]
            told[start] = f"⚠ {fallback_line(names[step.seat])}. {line}".strip(), picture
        start = end
    return told


def _views(
    game: AnyGame, record: MatchRecord, names: Sequence[str], seats: Sequence[int | None], lexicon: Lexicon
) -> dict[str, Any]:
    views: dict[str, Any] = {}
    for seat in seats:
        events, before = seen_by(record, seat)
        everything = views.get(ALL_CARDS)
        hides_nothing = everything and len(everything["frames"]) == len(events)
        frames = None if hides_nothing else lexicon.frames(_told(game, record, names, seat))
        view: dict[str, Any] = {"frames": frames, "before": before}
        if everything and seat is not None:
            view["unseen"] = [place for place, event in enumerate(record.events()) if not event.visible_to(seat)]
        views[ALL_CARDS if seat is None else str(seat)] = view
    return views


def replay_data(
    game: AnyGame, record: MatchRecord, score: MatchScore | None, match: Listed, only_seat: int | None = None
) -> dict[str, Any]:
    """Return a replay's data. With `only_seat`, it holds nothing that this seat did not see."""
    lexicon, metric = Lexicon(), game.scoring.metric
    seats = range(len(record.spec.players))
    steps = [step for step in record.steps if only_seat in (None, step.seat)]
    decisions = [_decision(game, step, score, lexicon) for step in steps]
    if only_seat is not None:
        # A gap in the numbers would tell when another seat was asked something.
        decisions = [{**decision, "step": place} for place, decision in enumerate(decisions)]
    views = _views(game, record, match.names, [None, *seats] if only_seat is None else [only_seat], lexicon)
    players = [
        {
            "name": printable(match.names[seat]),
            "label": printable(match.labels[seat]),
            "kind": record.spec.players[seat].kind,
            "score": match_figure(metric, score.seats[seat]) if score and only_seat in (None, seat) else None,
        }
        for seat in seats
    ]
    return {
        "finished": record.result is not None,
        "unit": match_unit(metric),
        "gradeUnit": metric.grade_scale.label,
        "players": players,
        "decisions": decisions,
        "views": views,
        "lexicon": lexicon.tables(),
    }
