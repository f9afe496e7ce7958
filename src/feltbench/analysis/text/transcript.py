"""This module tells a match as text, from its stored facts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from textwrap import indent

from feltbench.analysis.boards.labels import display_label, setting_text
from feltbench.analysis.formatting import figure, plural
from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.core.game import AnyGame
from feltbench.core.grader import Grade
from feltbench.core.moves import Decision, Event
from feltbench.core.question import Question
from feltbench.core.records import Entrant, MatchRecord, Step
from feltbench.core.scoring import MatchScore, Scale
from feltbench.core.text import printable
from feltbench.match.tools import shown


def _quoted(label: str, text: str) -> str:
    """Every line is marked, so that a model's text cannot pass for the transcript's own."""
    return f"    {label}:\n" + indent(printable(text.strip()) or "(nothing)", "    | ", lambda _: True)


def _step_lines(step: Step, name: str, prompts: bool) -> Iterator[str]:
    for number, attempt in enumerate(step.attempts):
        if prompts and attempt.messages and attempt.messages[-1].text:
            yield _quoted(f"{name} was asked", attempt.messages[-1].text)
        if attempt.reply.thinking and attempt.reply.thinking not in attempt.reply.text:
            yield _quoted(f"{name} thought", attempt.reply.thinking)
        if attempt.reply.text or attempt.rejection:
            yield _quoted(f"{name} replied{' again' if number else ''}", attempt.reply.text)
        for call, result in zip_longest(attempt.reply.tool_calls, attempt.tool_results):
            yield _quoted(f"{name} ran" if result else f"{name} asked to run", shown(call))
            if result:
                yield _quoted("It failed" if result.is_error else "It printed", result.text)
        if attempt.rejection:
            yield f"    Refused ({attempt.rejection.failure}): {attempt.rejection.reason}"


def _size(scale: Scale, value: float) -> str:
    return f"{figure(scale.format, value)} {scale.label}".strip("+ ")


def _verdict(step: Step, played: str, grade: Grade | None, scale: Scale) -> Iterator[str]:
    """Say what a decision lost. A fallback is charged, but it is no move of the player's."""
    if step.fallback:
        charge = f" It is charged {_size(scale, grade.regret)}." if grade and grade.regret else ""
        default = f", so the default was played: {played}" if played else ""
        yield f"    Fallback: no answer was usable{default}.{charge}"
    elif grade and grade.is_mistake:
        lost = _size(scale, grade.regret)
        yield f"    Mistake: {played} gave up {lost}; {grade.best} was best. {grade.remark}".rstrip()


def _played(game: AnyGame, step: Step) -> str:
    label = game.view.label(step.observation, Decision(step.seat, step.kind, step.actions), step.move)
    return label or " ".join(map(str, step.move.values()))


def _match_lines(
    game: AnyGame, record: MatchRecord, score: MatchScore | None, names: Sequence[str], prompts: bool
) -> Iterator[str]:
    metric, grades = game.scoring.metric, score.grades if score else {}
    yield from _told(game, record.opening, names)
    for step in record.steps:
        yield from _step_lines(step, names[step.seat], prompts)
        if step.fallback or ((grade := grades.get(step.number)) and grade.is_mistake):
            # The verdict comes just after another player's move, which may have the same name.
            whose = f" by {names[step.seat]}" if len(names) > 1 and not step.fallback else ""
            yield from _verdict(step, _played(game, step) + whose, grades.get(step.number), metric.grade_scale)
        yield from _told(game, step.events, names)
    yield ""
    for seat, result in enumerate(score.seats if score else ()):
        parts = [f"{metric.raw.label} {figure(metric.raw.format, result.raw)}"]
        if not metric.rating:
            parts.insert(0, f"{metric.score.label} {figure(metric.score.format, metric.score.within(result.score))}")
        own = [step for step in record.steps if step.seat == seat]
        if chosen := [grades[step.number] for step in own if step.number in grades and not step.fallback]:
            parts.append(plural(sum(grade.is_mistake for grade in chosen), "mistake"))
        if fallbacks := sum(bool(step.fallback) for step in own):
            parts.append(plural(fallbacks, "fallback"))
        yield f"{names[seat]}: {'; '.join(parts)}"


def _answer_key(exam: AnyExam, question: Question, scale: Scale) -> Iterator[str]:
    if exam.is_advanced:
        yield f"The key: {json.dumps(question.best.move, ensure_ascii=False)}"
        return
    yield f"What each answer is worth{f', in {scale.label}' if scale.label else ''}:"
    for answer in sorted(question.answers, key=lambda answer: -answer.value):
        yield f"  {figure(scale.format, answer.value):>9}  {answer.label}"


def _question_lines(
    exam: AnyExam, record: MatchRecord, score: MatchScore | None, name: str, prompts: bool
) -> Iterator[str]:
    question, metric = record.spec.question, exam.scoring.metric
    assert question is not None
    yield from (f"Topic: {question.topic}", "", exam.view.position(question.observation, question.decision), "")
    for step in record.steps:
        yield from _step_lines(step, name, prompts)
        # The move that closes an unanswered question is not the player's, and is not graded.
        played = "" if step.fallback else exam.label(question, step.move)
        yield from _told(exam, step.events if played else (), [name])
        grade = score.grades[0] if score and question.scored else None
        if exam.is_advanced and played and grade:
            yield f"    It loses {_size(metric.grade_scale, grade.regret)}. {grade.remark}".rstrip()
        else:
            yield from _verdict(step, played, grade, metric.grade_scale)
    yield ""
    if score:
        yield from (*_answer_key(exam, question, metric.grade_scale), "")
        earned = f"{name}: {metric.score.label} {figure(metric.score.format, score.seats[0].score)}"
        yield earned if question.scored else "This question does not count in the score."


def _conditions(players: Sequence[Entrant], names: Sequence[str]) -> Iterator[str]:
    for name, player in dict(zip(names, players, strict=True)).items():
        if settings := ", ".join(f"{setting}={setting_text(value)}" for setting, value in player.settings.items()):
            yield f"Settings of {name}: {settings}"


def _told(game: AnyGame, events: Iterable[Event], names: Sequence[str]) -> Iterator[str]:
    return filter(None, (game.view.narrate(event, names) for event in events))


def transcript(
    game: AnyGame,
    record: MatchRecord,
    score: MatchScore | None,
    prompts: bool = False,
    labels: Mapping[str, str] | None = None,
) -> str:
    """Tell a match with all cards up. `score` is None for an unfinished match, and `labels` are the run's."""
    spec = record.spec
    names = [display_label(player, (labels or {}).get(player.key, player.name)) for player in spec.players]
    lines = [f"{game.title}, match {spec.id}: {', '.join(names)}"]
    lines.append("Imported; not verifiable." if spec.imported else f"Seed {spec.seed_number}: {spec.seed}")
    lines += [*_conditions(spec.players, names), ""]
    if isinstance(game, Exam):
        lines += _question_lines(game, record, score, names[0], prompts)
    else:
        lines += _match_lines(game, record, score, names, prompts)
    if score is None:
        lines.append("This match is unfinished.")
    return printable("\n".join(lines))
