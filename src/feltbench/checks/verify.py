"""A stored run is sound if its seeds are the committed ones, and every fact follows from them and the replies."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from feltbench.analysis.boards.labels import player_labels
from feltbench.core.calls import EXCUSED, READER_VERSION
from feltbench.core.errors import CheckFailed, IllegalMove
from feltbench.core.game import AnyGame, match_id, outdated_bots, outdated_parts
from feltbench.core.moves import Event
from feltbench.core.records import MatchRecord, MatchSpec, Step
from feltbench.core.registry import game_of
from feltbench.core.scoring import MatchScore
from feltbench.core.seeds import TEXT_SERIES, commitment, seeds_from_text
from feltbench.match.facts import scored
from feltbench.match.stepper import Stepper
from feltbench.store.database import DamagedRun, explained
from feltbench.store.grades import SeatSummary
from feltbench.store.reader import RunReader
from feltbench.store.versions import score_version

_SHOWN_CHARS = 240


@dataclass(frozen=True, slots=True)
class Verification:
    """This counts what was checked and found to be as stored."""

    commitments: tuple[str, ...]
    matches: int
    decisions: int
    unplayed_seeds: int
    """These seeds were committed to and have no finished match, as after an early stop."""
    imported: int
    """These matches cannot be verified, since they have no seed."""
    other_versions: int
    """These matches were played under rules that this release no longer has, so they cannot be replayed."""
    earlier_prompts: int = 0
    """These matches were replayed, but their prompts are an earlier release's, so those could not be compared."""
    earlier_reader: int = 0
    """These replies were read by an earlier release, whose verdict on each was taken as it stands."""
    earlier_scores: int = 0
    """These matches show a score from an earlier grader or bot, which could not be worked out again."""


class Differs(Exception):
    """What is stored is not what the replay gives."""


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "..."


def _same(what: str, stored: Any, replayed: Any) -> None:
    """Raise `Differs` with the first value that shows a difference."""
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


def _replay_replies(match: Stepper, step: Step, same_prompts: bool) -> Step:
    for number, attempt in enumerate(step.attempts, 1):
        where, same_reader = f"step {step.number}, attempt {number}", attempt.reader_version == READER_VERSION
        if same_prompts:
            # What is echoed of a refused reply depends on the reader too.
            sides = (attempt.messages, match.prompt.messages)
            asked = ([said for said in side if same_reader or said.role != "assistant"] for side in sides)
            _same(f"{where}, prompt", *asked)
        if match.calls_tools(attempt.reply):
            # Code can read the clock, so its results are taken as stored.
            _same(f"{where}, tool results", len(attempt.tool_results), len(attempt.reply.tool_calls))
            match.give_results(attempt.reply, attempt.tool_results)
            continue
        if same_reader and same_prompts:
            played, rejection = match.answer(
                attempt.reply, excused=bool(attempt.rejection and attempt.rejection.kind == EXCUSED)
            )
        elif attempt.rejection:
            played, rejection = match.refuse(attempt.reply, attempt.rejection)
        else:
            played, rejection = match.play(step.move), None
        _same(f"{where}, failure", attempt.rejection and attempt.rejection.failure, rejection and rejection.failure)
        if played:
            return played
    raise Differs(f"step {step.number}: no stored reply gives its move")


def replay(game: AnyGame, record: MatchRecord) -> None:
    """Raise `Differs` at the first stored fact that does not follow from the seed and the replies."""
    spec = record.spec
    _same("its id", spec.id, match_id(game, spec))
    match, same_prompts = Stepper(game, spec), "prompts" not in outdated_parts(game, spec)
    _same_events("the opening", record.opening, match.opening)
    for number, step in enumerate(record.steps):
        where = f"step {number}"
        if match.is_over or step.number != number:
            raise Differs(f"{where} is {'stored, but the match was already over' if match.is_over else 'missing'}")
        asked = match.decision
        _same(f"{where}, decision", (step.seat, step.kind, step.actions), (asked.seat, asked.kind, asked.actions))
        _same(f"{where}, observation", step.observation, match.observation)
        try:
            played = match.play(step.move) if match.player.kind == "bot" else _replay_replies(match, step, same_prompts)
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
    fresh = scored(record, game)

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


def verify_run(reader: RunReader, published: str | None = None, facts_only: bool = False) -> Verification:
    """Raise `CheckFailed`, naming the first thing that differs.

    With `facts_only`, the stored scores are not checked, and a run need not hold anything that can be replayed.
    """
    digests = tuple(dict.fromkeys(digest for _, _, digest in reader.commitments()))
    if published is not None and published.strip().lower() not in digests:
        raise CheckFailed(f"The run holds no commitment {published}.")
    committed = _committed_seeds(reader)
    summaries, specs, finished = reader.grades.seat_summaries(), reader.specs(), reader.finished_ids()
    played = [spec for spec in specs if not spec.imported]
    matches = decisions = earlier_prompts = earlier_reader = earlier_scores = 0
    for spec in played:
        game = game_of(spec)
        try:
            if (spec.seed_number, spec.seed) not in committed:
                raise Differs("its seed is not one that the run committed to")
            # An exam's question is stored, so it needs no earlier paper to be replayed.
            if "rules" in (outdated := outdated_parts(game, spec)):
                continue
            with explained(reader.folder):
                record, score = reader.record(spec.id), reader.grades.score(spec.id, game.score_version)
            replay(game, record)
            if score and not facts_only and not outdated_bots(game, spec):
                _rescore(game, record, score, summaries.get((spec.id, game.score_version), []))
            elif not facts_only:
                earlier_scores += (spec.id, score_version(reader, game, spec)) in summaries
        except (Differs, DamagedRun) as difference:
            raise CheckFailed(f"{_named(spec, player_labels(reader))}: {str(difference).rstrip('.')}.") from None
        matches, decisions = matches + 1, decisions + len(record.steps)
        earlier_prompts += "prompts" in outdated
        earlier_reader += sum(each.reader_version != READER_VERSION for step in record.steps for each in step.attempts)
    if specs and not matches and not facts_only:
        why = "was played under other versions of the rules" if played else "was imported, and has no seeds"
        raise CheckFailed(f"This run is not verifiable: it {why}.")
    unplayed = {seed for _, seed in committed} - {spec.seed for spec in played if spec.id in finished}
    return Verification(
        digests,
        matches,
        decisions,
        len(unplayed),
        len(specs) - len(played),
        len(played) - matches,
        earlier_prompts,
        earlier_reader,
        earlier_scores,
    )
