"""Every game passes this conformance check, whether it is built in or not."""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any

from feltbench.core.chance import Chance, hash_hex
from feltbench.core.display.choices import AskItems, AskNumber, AskStakes, Choice
from feltbench.core.errors import CheckFailed, IllegalMove
from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.core.exam.paper import solved
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.moves import Decision, Move
from feltbench.core.question import Question
from feltbench.core.records import MatchRecord
from feltbench.core.registry import Recipe
from feltbench.match.facts import scored
from feltbench.match.prompts import STANDARD_WORDING, request_prompt
from feltbench.match.selfplay import bot_entrant, play_bots
from feltbench.match.stepper import Stepper

_JUNK: tuple[Any, ...] = (None, -1, 0.5, 10**12, True, "no such thing", [], ["no such thing"], {"no": "such thing"})
_CHOICES_TRIED = 4


def check_game(game: AnyGame, matches: int = 3) -> None:
    """Play matches among the game's bots, and raise `CheckFailed` at the first guarantee that it breaks.

    Given the game's exam, it checks that: `check_game(game.exam())`.
    """
    if isinstance(game, Exam):
        _check_exam(game, matches)
        return
    bots = list(game.bots)
    _require(game, bool(bots), "it has no bot to play it")
    seatings = [[bots[(match + seat) % len(bots)] for seat in range(game.seats)] for match in range(matches)]
    seeds = [hash_hex(f"check:{match}") for match in range(matches)]
    records = [
        play_bots(game, seed, seating, partial(_check_position, game, seed))
        for seed, seating in zip(seeds, seatings, strict=True)
    ]
    for record in records:
        _check_resuming(game, record)
        _check_record(game, record)
    elsewhere = _in_another_process(game, seeds, seatings)
    _require(game, elsewhere == records, "another process played the same seeds differently")


def _check_exam(exam: AnyExam, seeds: int) -> None:
    for number in range(seeds):
        seed = hash_hex(f"check:{number}")
        questions = solved(exam, seed, number)
        _require(exam, solved(exam, seed, number) == questions, "the same seed gave other questions")
        for question in questions:
            check_question(exam, seed, question)


def check_question(exam: AnyExam, seed: str, question: Question) -> None:
    labels = [answer.label for answer in question.answers]
    _require(exam, len(set(labels)) == len(labels), "two answers to a question have the same label")
    _require(exam, question.random_regret > 0 or not question.scored, "a scored question has no wrong answer")
    for answer in question.answers:
        match = Stepper(exam, match_spec(exam, seed, 0, [bot_entrant("best")], question=question))
        try:
            match.play(answer.move)
        except IllegalMove as error:
            raise CheckFailed(f"{exam.name}: the answer {answer.move} is illegal: {error}") from error
        if exam.is_advanced:
            grade = exam.scoring.score(match.record()).grades[0]
            _require(exam, not grade.is_mistake, "the grader finds a loss in the key's own answer")
        else:
            same = exam.label(question, answer.move) == answer.label
            _require(exam, same, f"the move {answer.move} is read as another answer")
        exam.explain(question, answer.move)
    for bot in exam.bots:
        _check_record(exam, play_bots(exam, seed, [bot], question=question))
    for name in [STANDARD_WORDING, *exam.wordings]:
        prompt = request_prompt(exam, question.observation, question.decision, name)
        _require(exam, seed not in prompt, "a player can see the seed")
    exam.exhibits(question)


def _require(game: AnyGame, holds: bool, problem: str) -> None:
    if not holds:
        raise CheckFailed(f"{game.name}: {problem}.")


def _is_plain_json(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError):
        return False


def _audit(game: AnyGame, state: Any) -> None:
    try:
        game.audit(state)
    except AssertionError as error:
        raise CheckFailed(f"{game.name}: cards or chips are not conserved: {error}") from error


def _check_position(game: AnyGame, seed: str, state: Any, decision: Decision) -> None:
    _audit(game, state)
    before = deepcopy(state)
    observation = game.observe(state, decision.seat)
    wordings = [STANDARD_WORDING, *game.wordings]
    prompt = "".join(request_prompt(game, observation, decision, name) for name in wordings)
    chance = Chance(prompt)
    _require(game, _is_plain_json(observation), "an observation is not plain JSON")
    _require(game, seed not in prompt + json.dumps(observation), "a player can see the seed")

    choices = game.view.choices(observation, decision)
    offered = [_completed(choice) for choice in chance.sample(choices, min(_CHOICES_TRIED, len(choices)))]
    examples = game.view.examples(observation, decision)
    for move in [game.default_move(state), *examples, *offered]:
        try:
            standard, events = game.apply(deepcopy(state), move)
            again = game.apply(deepcopy(state), standard)
        except IllegalMove as error:
            raise CheckFailed(f"{game.name}: the default, example or choice {move} is illegal: {error}") from error
        _require(game, again == (standard, events), f"the standard form of {move} plays differently")

    for move in _doubtful_moves(game, examples, chance):
        trial = pickle.loads(pickle.dumps(state))
        try:
            game.apply(trial, move)
        except IllegalMove:
            _require(game, trial == before, f"the rejected move {move} changed the state")

    for seat in range(game.seats):
        redrawn = game.redraw(state, seat, chance)
        _audit(game, redrawn)
        _require(game, seed.encode() not in pickle.dumps(redrawn), "a redrawn state still holds the seed")
        unchanged = game.observe(redrawn, seat) == game.observe(state, seat)
        _require(game, unchanged, f"seat {seat}'s observation changed when the cards it cannot see were redrawn")
        if seat == decision.seat:
            _require(game, game.pending(redrawn) == decision, "a decision depends on cards that its seat cannot see")
    _require(game, state == before, "looking at the state changed it")


def _completed(choice: Choice) -> Move:
    match choice.ask:
        case AskNumber(field, low, _):
            return {**choice.move, field: low}
        case AskItems(field, items, suggested):
            return {**choice.move, field: [items[index][0] for index in suggested]}
        case AskStakes(field, spots, low, _):
            return {**choice.move, field: [{**spots[0].entry, "amount": low}]}
    return choice.move


def _doubtful_moves(game: AnyGame, examples: list[Move], chance: Chance) -> Iterator[Move]:
    yield {"action": chance.choice(_JUNK)}
    for action in game.forms:
        yield {"action": action}
    for example in examples:
        for field in example:
            yield {**example, field: chance.choice(_JUNK)}


def _check_resuming(game: AnyGame, record: MatchRecord) -> None:
    """The stored moves alone rebuild the match, and a copy made at any point goes on as the original did."""
    match = Stepper(game, record.spec)
    _require(game, match.opening == record.opening, "the same seed started differently, or an event was changed later")
    keys = set()
    for step in record.steps:
        match.state = pickle.loads(pickle.dumps(match.state))
        keys.add((step.seat, game.decision_key(match.state) or step.number))
        same = match.play(step.move) == step
        _require(game, same, f"step {step.number} went differently when resumed, or its facts were changed later")
    _audit(game, match.state)
    _require(game, match.result == record.result, "the result differs on resume")
    _require(game, len(keys) == len(record.steps), "two decisions of one seat have the same decision_key")


def _check_record(game: AnyGame, record: MatchRecord) -> None:
    assert record.result is not None
    events = list(record.events())
    names = [player.name for player in record.spec.players]
    for event in events:
        _require(game, _is_plain_json(event.data), f"the event {event.kind!r} is not plain JSON")
        _require(game, record.spec.seed not in json.dumps(event.data), f"the event {event.kind!r} holds the seed")
        game.view.narrate(event, names)
    for seen in [events, *([event for event in events if event.visible_to(seat)] for seat in range(game.seats))]:
        _require(game, len(list(game.view.draw(seen))) == len(seen), "draw must give one picture for each event")
    _require(game, _is_plain_json(record.result.data), "the result is not plain JSON")
    seats = scored(record, game).score.seats
    _require(game, len(seats) == len(record.result.payoffs) == game.seats, "each seat needs a payoff and a score")
    for seat in seats:
        _require(game, _is_plain_json([seat.score, seat.raw, seat.tallies, seat.detail]), "a score is not plain JSON")
        game.scoring.exhibits([(record.spec.id, seat.detail)])


_CHILD = """
import pickle, sys
from feltbench.match.selfplay import play_bots
from feltbench.core.registry import build
recipe, seeds, seatings = pickle.load(sys.stdin.buffer)
game = build(recipe)
pickle.dump([play_bots(game, *match) for match in zip(seeds, seatings)], sys.stdout.buffer)
"""


def _in_another_process(game: AnyGame, seeds: list[str], seatings: list[list[str]]) -> Any:
    # Another hash seed shows up any reliance on set order.
    environment = {**os.environ, "PYTHONHASHSEED": "random", "PYTHONPATH": os.pathsep.join(sys.path)}
    job = pickle.dumps((Recipe.of(game), seeds, seatings))
    child = subprocess.run([sys.executable, "-c", _CHILD], input=job, capture_output=True, env=environment)
    problem = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    _require(game, child.returncode == 0, f"another process could not import and play it ({problem})")
    return pickle.loads(child.stdout)
