"""What a person is told of an exam: each answer's cost, and at the end their skill beside the others'."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from feltbench.analysis.estimator import Estimator
from feltbench.analysis.formatting import figure, span, spoken
from feltbench.analysis.labels import display_label
from feltbench.analysis.pools import Pool, load_pools, match_score
from feltbench.core.exam import STANDARD_PAPER, AnyExam
from feltbench.core.game import setup_key
from feltbench.core.records import Entrant
from feltbench.core.text import printable
from feltbench.report import addresses
from feltbench.report.decisions import values_data, verdict_data
from feltbench.report.display import amount
from feltbench.report.frames import Lexicon
from feltbench.report.rendering import exhibit_html
from feltbench.store.reader import read_run


def marked_answer(folder: Path, exam: AnyExam, match_id: str) -> dict[str, Any]:
    """The answer key of a question that has been answered, in the form that decision.js draws."""
    with read_run(folder) as reader:
        record, grade = reader.record(match_id), match_score(reader, exam, match_id).grades[0]
    question, scale = record.spec.question, exam.scoring.metric.grade_scale
    assert question is not None and record.result is not None
    lexicon, played = Lexicon(), record.result.data["answer"]
    return {
        "position": printable(exam.view.position(question.observation, question.decision).strip()),
        "topic": printable(question.topic),
        "right": not grade.is_mistake,
        "played": lexicon.text(spoken(played)),
        "verdict": verdict_data(grade, scale, lexicon),
        "values": values_data(grade.values, scale, lexicon),
        "gradeUnit": scale.label,
        "random_cost": amount(scale, question.random_regret),
        "exhibits": [exhibit_html(exhibit) for exhibit in exam.exhibits(question)],
        "lexicon": lexicon.tables(),
    }


def _on_the_same_questions(pool: Pool, person: str) -> Pool:
    """The person's scored answers, and those to the same questions of everyone who has answered them all."""
    scored = [(match, match.spec.question) for match in pool.matches]
    answers = [(match, question.id) for match, question in scored if question and question.scored]
    answered: dict[str, set[tuple[str, str]]] = {key: set() for key in pool.players}
    for match, question in answers:
        answered[match.spec.players[0].key].add((match.spec.seed, question))
    own = answered[person]
    kept = [
        match
        for match, question in answers
        if (match.spec.seed, question) in own and own <= answered[match.spec.players[0].key]
    ]
    return replace(pool, matches=kept, watched=False)


def _standing(shared: Estimator, whole: Estimator, key: str, person: str) -> dict[str, Any]:
    pool, template, skill = shared.pool, shared.metric.score.format, shared.score(key)
    return {
        "name": printable(display_label(pool.players[key], pool.names[key])),
        "kind": pool.players[key].kind,
        "you": key == person,
        "skill": skill.value,
        "interval": skill.interval(),
        "figure": figure(template, skill.value),
        "span": span(template, *skill.interval()),
        "lead": 0 if key == person else shared.difference(key, person).sign(),
        "whole": (figure(template, whole.score(key).value), len(whole.series[key].samples)),
    }


def exam_review(folder: Path, exam: AnyExam, person: Entrant) -> dict[str, Any]:
    """A standing's `lead` is 1 if that player is surely ahead of the person, -1 if surely behind, and else 0."""
    with read_run(folder) as reader:
        pool = next(pool for pool in load_pools(reader) if pool.key == setup_key(exam))
    whole, shared = Estimator(pool), Estimator(_on_the_same_questions(pool, person.key))
    standings = [_standing(shared, whole, key, person.key) for key in shared.players]
    answers = [seat.score for _, seat in shared.seats[person.key]]
    paper = [] if exam.options.paper == STANDARD_PAPER else ["--seeds-from", str(folder)]
    return {
        "questions": len(answers),
        "best_answers": round(sum(answer.tallies["best_answers"] for answer in answers)),
        "standings": sorted(standings, key=lambda standing: (-standing["skill"], not standing["you"])),
        "left_out": len(whole.players) - len(shared.players),
        "command": printable(shlex.join(["feltbench", "exam", exam.name, "-p", "MODEL", *paper, "-o", str(folder)])),
        "board": addresses.board_page(addresses.board_name(exam.name, pool.key)),
    }
