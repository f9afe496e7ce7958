"""A match as text, from its stored facts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import indent

from feltbench.analysis.formatting import figure, plural
from feltbench.analysis.labels import display_label
from feltbench.core.game import AnyGame
from feltbench.core.play import Event
from feltbench.core.records import MatchRecord, Step
from feltbench.core.scoring import Grade, MatchScore
from feltbench.core.text import printable


def _quoted(label: str, text: str) -> str:
    """Every line is marked, so that a model's text cannot pass for the transcript's own."""
    return f"    {label}:\n" + indent(printable(text.strip()) or "(nothing)", "    | ", lambda _: True)


def _step_lines(step: Step, name: str, grade: Grade | None, prompts: bool) -> Iterator[str]:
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
    if grade and grade.is_mistake:
        yield f"    Mistake: {step.move['action']} gave up {grade.regret:.4f}; {grade.best} was best."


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
    lines += ["", *_told(game, record.opening, names)]
    for step in record.steps:
        lines += _step_lines(step, names[step.seat], score.grades.get(step.number) if score else None, prompts)
        lines += _told(game, step.events, names)
    lines.append("")
    if score is None:
        lines.append("This match is unfinished.")
    else:
        metric = game.scoring.metric
        for seat, (name, result) in enumerate(zip(names, score.seats, strict=True)):
            parts = [f"{metric.raw.label} {figure(metric.raw.format, result.raw)}"]
            if not metric.rating:
                parts.insert(0, f"{metric.score.label} {figure(metric.score.format, result.score)}")
            if grades := [grade for step, grade in score.grades.items() if record.steps[step].seat == seat]:
                parts.append(plural(sum(grade.is_mistake for grade in grades), "mistake"))
            lines.append(f"{name}: {'; '.join(parts)}")
    return printable("\n".join(lines))
