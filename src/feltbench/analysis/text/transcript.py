"""A match as text, from its stored facts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import indent

from feltbench.analysis.boards.labels import display_label, setting_text
from feltbench.analysis.formatting import figure, plural
from feltbench.core.game import AnyGame
from feltbench.core.grader import Grade
from feltbench.core.moves import Event
from feltbench.core.question import Question
from feltbench.core.records import Entrant, MatchRecord, Step
from feltbench.core.scoring import MatchScore, Metric, Scale
from feltbench.core.text import printable


def _quoted(label: str, text: str) -> str:
    """Every line is marked, so that a model's text cannot pass for the transcript's own."""
    return f"    {label}:\n" + indent(printable(text.strip()) or "(nothing)", "    | ", lambda _: True)


def _step_lines(step: Step, name: str, prompts: bool) -> Iterator[str]:
    for number, attempt in enumerate(step.attempts):
        if prompts and attempt.messages:
            yield _quoted(f"{name} was asked", attempt.messages[-1].text)
        if attempt.reply.thinking and attempt.reply.thinking not in attempt.reply.text:
            yield _quoted(f"{name} thought", attempt.reply.thinking)
        if attempt.reply.text or attempt.rejection:
            yield _quoted(f"{name} replied{' again' if number else ''}", attempt.reply.text)
        if attempt.rejection:
            yield f"    Refused ({attempt.rejection.failure}): {attempt.rejection.reason}"
    if step.fallback:
        yield f"    Fallback for {name}: {json.dumps(step.move, ensure_ascii=False)}"


def _mistake(step: Step, grade: Grade, metric: Metric) -> str:
    scale = metric.grades
    amount = f"{figure(scale.format, grade.regret)} {scale.label}".strip("+ ") if scale else f"{grade.regret:.4f}"
    return f"    Mistake: {step.move['action']} gave up {amount}; {grade.best} was best."


def _answer_key(question: Question, scale: Scale) -> Iterator[str]:
    yield f"What each answer is worth{f', in {scale.label}' if scale.label else ''}:"
    for answer in sorted(question.answers, key=lambda answer: -answer.value):
        yield f"  {figure(scale.format, answer.value):>9}  {answer.label}"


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
    """With all cards up. `score` is None for an unfinished match, and `labels` are the run's."""
    spec = record.spec
    names = [display_label(player, (labels or {}).get(player.key, player.name)) for player in spec.players]
    lines = [f"{game.title}, match {spec.id}: {', '.join(names)}"]
    lines.append("Imported; not verifiable." if spec.imported else f"Seed {spec.seed_number}: {spec.seed}")
    lines += [*_conditions(spec.players, names), "", *_told(game, record.opening, names)]
    metric, question = game.scoring.metric, spec.question
    if question:
        lines += [f"Topic: {question.topic}", "", game.view.position(question.observation, question.decision), ""]
    for step in record.steps:
        lines += _step_lines(step, names[step.seat], prompts)
        if score and not question and (grade := score.grades.get(step.number)) and grade.is_mistake:
            lines.append(_mistake(step, grade, metric))
        lines += _told(game, step.events, names)
    lines.append("")
    if score is None:
        lines.append("This match is unfinished.")
    elif question:
        if score.grades[0].is_mistake and not record.steps[0].fallback:
            lines += [_mistake(record.steps[0], score.grades[0], metric).strip(), ""]
        lines += _answer_key(question, metric.grade_scale)
        skill = f"{metric.score.label} {figure(metric.score.format, score.seats[0].score)}"
        lines += ["", f"{names[0]}: {skill}" if question.scored else "This question does not count in the score."]
    else:
        for seat, (name, result) in enumerate(zip(names, score.seats, strict=True)):
            parts = [f"{metric.raw.label} {figure(metric.raw.format, result.raw)}"]
            if not metric.rating:
                parts.insert(0, f"{metric.score.label} {figure(metric.score.format, result.score)}")
            if grades := [grade for step, grade in score.grades.items() if record.steps[step].seat == seat]:
                parts.append(plural(sum(grade.is_mistake for grade in grades), "mistake"))
            lines.append(f"{name}: {'; '.join(parts)}")
    return printable("\n".join(lines))
