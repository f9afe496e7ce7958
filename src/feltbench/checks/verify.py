"""Proves a stored run: the seeds are the committed ones, and every fact follows from them and from the replies."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from feltbench.analysis.boards.labels import player_labels
from feltbench.core.calls import READER_VERSION, Attempt
from feltbench.core.errors import CheckFailed, IllegalMove
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.moves import Event
from feltbench.core.records import MatchRecord, MatchSpec, Step
from feltbench.core.registry import game_of
from feltbench.core.scoring import MatchScore
from feltbench.core.seeds import TEXT_SERIES, commitment, seeds_from_text
from feltbench.match.facts import graded
from feltbench.match.replies.stated import ever_stated
from feltbench.match.stepper import Stepper, Verdict
from feltbench.store.database import DamagedRun, explained
from feltbench.store.reader import RunReader, SeatSummary

_SHOWN_CHARS = 240


@dataclass(frozen=True, slots=True)
class Verification:
    """What was checked, and found to be as stored."""

    commitments: tuple[str, ...]
    matches: int
    decisions: int
    unplayed_seeds: int
    """Seeds that were committed to and have no finished match, as after an early stop."""
    imported: int
    """Matches that cannot be verified, since they have no seed."""
    other_versions: int
    """Matches played under rules or prompts that this release cannot replay."""


class Differs(Exception):
    """What is stored is not what the replay gives."""


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "..."


def _same(what: str, stored: Any, replayed: Any) -> None:
    """Narrows a difference down to the first value that shows it."""
    if stored == replayed:
        return
    if isinstance(stored, Mapping) and isinstance(replayed, Mapping):
        for key in {**replayed, **stored}:
            _same(f"{what}, {key}", stored.get(key), replayed.get(key))
    elif isinstance(stored, list | tuple) and isinstance(replayed, list | tuple) and len(stored) == len(replayed):
        for number, pair in enumerate(zip(stored, replayed, strict=True), 1):
            _same(f"{what}, item {number}", *pair)
    elif not (isinstance(stored, float) and isinstance(replayed, int | float) and _close(stored, replayed)):
        raise Differs(f"{what}: the run holds {_shown(stored)}, but the replay gives {_shown(replayed)}")


def _close(stored: float, replayed: float) -> bool:
    """Processors differ in the last digits of a long sum."""
    return math.isclose(stored, replayed, rel_tol=1e-6, abs_tol=1e-6)


def _same_events(where: str, stored: Sequence[Event], replayed: Sequence[Event]) -> None:
    for number, (ours, theirs) in enumerate(zip_longest(stored, replayed, fillvalue=Event("no event")), 1):
        _same(f"{where}, event {number}", ours.kind, theirs.kind)
        _same(f"{where}, event {number} ({ours.kind})", ours.data, theirs.data)
        _same(f"{where}, event {number} ({ours.kind}), seen by", ours.seen_by, theirs.seen_by)


def _stored_verdict(match: Stepper, step: Step, attempt: Attempt) -> Verdict:
    """An earlier reader's verdict stands, so long as the reply does state the move that was played."""
    if attempt.rejection:
        return match.refuse(attempt.reply, attempt.rejection)
    for move in ever_stated(attempt.reply.text):
        with suppress(IllegalMove):
            if match.game.read_move(match.state, move) == match.game.read_move(match.state, step.move):
                return Verdict(match.play(move))
    return match.answer(attempt.reply)


def _replay_replies(match: Stepper, step: Step) -> Step:
    for number, attempt in enumerate(step.attempts, 1):
        where = f"step {step.number}, attempt {number}"
        if attempt.reader_version == READER_VERSION:
            _same(f"{where}, prompt", attempt.messages, match.prompt.messages)
            played, rejection = match.answer(attempt.reply)
        else:
            # What is echoed of a refused reply depends on the reader too.
            asked = ([said for said in side.messages if said.role != "assistant"] for side in (attempt, match.prompt))
            _same(f"{where}, prompt", *asked)
            played, rejection = _stored_verdict(match, step, attempt)
        _same(f"{where}, failure", attempt.rejection and attempt.rejection.failure, rejection and rejection.failure)
        if played:
            return played
    raise Differs(f"step {step.number}: no stored reply gives its move")


def replay(game: AnyGame, record: MatchRecord) -> None:
    """Raises `Differs` at the first stored fact that does not follow from the seed and the replies."""
    spec = record.spec
    _same("its id", spec.id, match_spec(game, spec.seed, spec.seed_number, spec.players, question=spec.question).id)
    match = Stepper(game, spec)
    _same_events("the opening", record.opening, match.opening)
    for number, step in enumerate(record.steps):
        where = f"step {number}"
        if match.is_over or step.number != number:
            raise Differs(f"{where} is {'stored, but the match was already over' if match.is_over else 'missing'}")
        asked = match.decision
        _same(f"{where}, decision", (step.seat, step.kind, step.actions), (asked.seat, asked.kind, asked.actions))
        _same(f"{where}, observation", step.observation, match.observation)
        try:
            played = match.play(step.move) if match.player.kind == "bot" else _replay_replies(match, step)
        except IllegalMove as error:
            raise Differs(f"{where}: the move {_shown(step.move)} is illegal. {error}") from None
        _same(f"{where}, move", step.move, played.move)
        _same(f"{where}, fallback", step.fallback, played.fallback)
        _same_events(f"{where} ({step.move['action']})", step.events, played.events)
    if record.result:
        if match.result is None:
            raise Differs(f"step {len(record.steps)} is missing")
        _same("the result", (record.result.payoffs, record.result.data), (match.result.payoffs, match.result.data))


def _rescore(game: AnyGame, record: MatchRecord, stored: MatchScore, summaries: Sequence[SeatSummary]) -> None:
    fresh = graded(record, game.scoring)

    def figures(score: MatchScore) -> dict[str, Any]:
        seats = [{"score": s.score, "raw": s.raw, "weight": s.weight, "tallies": s.tallies} for s in score.seats]
        return {"seats": seats, "regret at step": {step: grade.regret for step, grade in score.grades.items()}}

    _same("the score", figures(stored), figures(fresh.score))
    _same("the number of decisions and fallbacks", [seat.counts for seat in summaries], fresh.counts)


def _committed_seeds(reader: RunReader) -> set[tuple[int, str]]:
    stored = reader.seeds()
    committed: set[tuple[int, str]] = set()
    for series, count, digest in reader.commitments():
        seeds = stored.get(series, [])[:count]
        if commitment(seeds) != digest:
            raise CheckFailed(f"The stored seeds do not give the commitment {digest}.")
        if series.startswith(TEXT_SERIES) and seeds != seeds_from_text(series.removeprefix(TEXT_SERIES), count):
            raise CheckFailed(f"The seeds of the commitment {digest} do not come from their --seed text.")
        committed.update(enumerate(seeds))
    return committed


def _named(spec: MatchSpec, labels: Mapping[str, str]) -> str:
    players = ", ".join(labels[player.key] for player in spec.players)
    return f"Match {spec.id} ({spec.game}, seed {spec.seed_number}, {players})"


def verify_run(reader: RunReader, published: str | None = None) -> Verification:
    """Raises `CheckFailed`, naming the first thing that differs."""
    digests = tuple(dict.fromkeys(digest for _, _, digest in reader.commitments()))
    if published is not None and published.strip().lower() not in digests:
        raise CheckFailed(f"The run holds no commitment {published}.")
    committed = _committed_seeds(reader)
    summaries, specs, finished = reader.seat_summaries(), reader.specs(), reader.finished_ids()
    played = [spec for spec in specs if not spec.imported]
    matches = decisions = 0
    for spec in played:
        game = game_of(spec)
        try:
            if (spec.seed_number, spec.seed) not in committed:
                raise Differs("its seed is not one that the run committed to")
            if (spec.rules_version, spec.prompt_version) != (game.rules_version, game.prompt_version):
                continue
            with explained(reader.folder):
                record, score = reader.record(spec.id), reader.score(spec.id, game.scoring.version)
            replay(game, record)
            if score:
                _rescore(game, record, score, summaries.get((spec.id, game.scoring.version), []))
        except (Differs, DamagedRun) as difference:
            raise CheckFailed(f"{_named(spec, player_labels(reader))}: {str(difference).rstrip('.')}.") from None
        matches, decisions = matches + 1, decisions + len(record.steps)
    if specs and not matches:
        why = "was played under other versions of the rules" if played else "was imported, and has no seeds"
        raise CheckFailed(f"This run is not verifiable: it {why}.")
    unplayed = {seed for _, seed in committed} - {spec.seed for spec in played if spec.id in finished}
    return Verification(digests, matches, decisions, len(unplayed), len(specs) - len(played), len(played) - matches)
