"""A person who sits an exam is told each answer's cost, and at the end their skill beside the others'."""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from feltbench.analysis.boards.estimators import GameEstimator, estimator_for
from feltbench.analysis.boards.labels import display_label
from feltbench.analysis.boards.pools import MatchPool, ScoredMatch, load_pools, match_score
from feltbench.analysis.formatting import figure, span, spoken
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam
from feltbench.core.game import setup_key
from feltbench.core.records import Entrant
from feltbench.core.text import printable
from feltbench.report import addresses
from feltbench.report.display import amount
from feltbench.report.rendering import exhibit_html
from feltbench.report.replay.decisions import values_data, verdict_data
from feltbench.report.replay.frames import Lexicon
from feltbench.store.reader import read_run

_Answers: TypeAlias = dict[tuple[str, str], list[ScoredMatch]]
"""A player's answers are keyed by seed and question id. A question has one for each sample."""


def marked_answer(folder: Path, exam: AnyExam, match_id: str) -> dict[str, Any]:
    """Return the key of a question that has been answered, in the form that decision.js draws."""
    with read_run(folder) as reader:
        record, grade = reader.record(match_id), match_score(reader, exam, match_id).grades[0]
    question, scale = record.spec.question, exam.scoring.metric.grade_scale
    assert question is not None
    lexicon, played = Lexicon(), exam.label(question, record.steps[0].move)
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


def _scored_answers(pool: MatchPool) -> dict[str, _Answers]:
    """Return each player's scored answers, by its key."""
    answers: dict[str, _Answers] = defaultdict(dict)
    for match in pool.matches:
        if (question := match.spec.question) and question.scored:
            answers[match.spec.players[0].key].setdefault((match.spec.seed, question.id), []).append(match)
    return answers


def _standing(whole: GameEstimator, answers: Mapping[str, _Answers], key: str, person: str) -> dict[str, Any]:
    """Compare a player with the person, on the questions that both have answered."""
    pool, template = whole.pool, whole.metric.score.format
    asked = [question for question in answers[person] if question in answers[key]]
    both = [match for player in dict.fromkeys([key, person]) for each in asked for match in answers[player][each]]
    shared = estimator_for(replace(pool, matches=both, watched=False))
    skill = shared.score(key)
    return {
        "name": printable(display_label(pool.players[key], pool.names[key])),
        "kind": pool.players[key].kind,
        "you": key == person,
        "skill": skill.value,
        "interval": skill.interval(),
        "figure": figure(template, skill.value),
        "span": span(template, *skill.interval()),
        "shared": len(asked),
        "yours": figure(template, shared.score(person).value),
        "lead": 0 if key == person else shared.difference(key, person).sign(),
        "whole": (figure(template, whole.score(key).value), len(answers[key])),
    }


def exam_review(folder: Path, exam: AnyExam, person: Entrant) -> dict[str, Any]:
    """A standing's `lead` is 1 if that player is surely ahead of the person, -1 if surely behind, and else 0."""
    with read_run(folder) as reader:
        pool = next(pool for pool in load_pools(reader) if pool.key == setup_key(exam))
    whole, answers = estimator_for(pool), _scored_answers(pool)
    own = answers[person.key]
    standings = [_standing(whole, answers, key, person.key) for key in whole.players if own.keys() & answers[key]]
    paper = [] if exam.options.paper == STANDARD_PAPER else ["--seeds-from", str(folder)]
    return {
        "questions": len(own),
        "best_answers": round(sum(match.seats[0].score.tallies["best_answers"] for match, *_ in own.values())),
        "standings": sorted(standings, key=lambda each: (each["shared"] < len(own), -each["skill"], not each["you"])),
        "left_out": len(whole.players) - len(standings),
        "command": printable(shlex.join(["feltbench", "exam", exam.name, "-p", "MODEL", *paper, "-o", str(folder)])),
        "board": addresses.board_page(addresses.board_name(exam.name, pool.key)),
    }
