"""A command opens a sitting for each of its players, and ends it once all that it asked for has been played."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from feltbench.analysis.boards.labels import labels_of
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import MatchSpec
from feltbench.store import sittings as stored
from feltbench.store.batches import awaited_lines
from feltbench.store.reader import Planned, RunReader
from feltbench.store.sittings import SittingState
from feltbench.store.versions import same_table
from feltbench.store.writer import RunWriter

# A stop cuts off the last few matches. One that more than this many have overtaken was held up by something else.
_MOST_OVERTAKING = 32

_Place: TypeAlias = tuple[str, str]
"""A sitting is named by its setup and its player's key."""


def _keys(spec: MatchSpec) -> set[str]:
    return {player.key for player in spec.players}


def _resumed(reader: RunReader, held: Mapping[_Place, set[str]], asked: Counter[_Place]) -> set[_Place]:
    """Return the sittings that a command resumes. It resumes none unless one of its own was left with work to do."""
    before, graded = stored.sittings(reader), {match_id for match_id, _ in reader.grades.versions()}
    still_open = {place for place in held if before.get(place, SittingState()).state == "open"}
    return still_open if any(len(held[place] & graded) < asked[place] for place in still_open) else set()


def begin_sittings(writer: RunWriter, games: Sequence[AnyGame], planned: Sequence[Planned]) -> None:
    """Open the sittings of a plan, and note the stored answers that it takes in place of asking again.

    Answers stay fresh if the command resumes their sitting, or at least doubles the player's games.
    """
    reader = writer.reader
    specs, finished, before = reader.specs(), reader.finished_ids(), stored.sittings(reader)
    done = {setup_key(game): [spec for spec in same_table(game, specs) if spec.id in finished] for game in games}
    named = {share.player.key: share.player for share in planned}
    held = {
        (share.setup, share.player.key): {spec.id for spec in done[share.setup] if share.player.key in _keys(spec)}
        for share in planned
    }
    asked = Counter({(share.setup, share.player.key): share.matches for share in reader.planned()})
    resumed = _resumed(reader, held, asked)

    for place, own in held.items():
        state, longest = before.get(place, SittingState())
        # A completed plan goes on setting the board's length, unless the command only closes a run that was stopped.
        if state == "ended" or (len(own) >= asked[place] and len(resumed) < len(held)):
            longest = max(longest, min(len(own), asked[place]))
        stored.set_sitting(writer, *place, SittingState("open", longest))

    for key in named:
        taken = [own for place, own in held.items() if place[1] == key and place not in resumed]
        if 2 * sum(map(bool, taken)) > len(taken):
            stored.mark_reused(writer, key, set().union(*taken))
    # A bare name goes on meaning the player that first had it, though this command asks another of that name.
    labels, names = labels_of([*reader.players(), *named.values()]), {player.name for player in named.values()}
    for key in (key for key, label in labels.items() if label in names and key not in named):
        stored.mark_reused(writer, key, [spec.id for each in done.values() for spec in each if key in _keys(spec)])

    shortened = {match_id for match_id, withdrawn in stored.set_aside(reader).items() if not withdrawn}
    ours = (spec for game in games for spec in same_table(game, specs) if _keys(spec) <= named.keys())
    stored.take_back(writer, (spec.id for spec in ours if spec.id in shortened))


def _overtaken(unfinished: Iterable[MatchSpec], finished: Iterable[MatchSpec]) -> set[str]:
    by_seed: dict[str, Counter[int]] = {}
    for spec in finished:
        for player in spec.players:
            by_seed.setdefault(player.key, Counter())[spec.seed_number] += 1

    def later(spec: MatchSpec, key: str) -> int:
        return sum(count for number, count in by_seed.get(key, {}).items() if number > spec.seed_number)

    return {spec.id for spec in unfinished if min(later(spec, key) for key in _keys(spec)) > _MOST_OVERTAKING}


def end_sittings(writer: RunWriter, games: Sequence[AnyGame], planned: Sequence[Planned], series: str) -> None:
    """End the sittings of a plan that has been played, and set aside what an earlier, longer plan left unfinished.

    A match stays owed if the player was asked and failed to answer, so that a shorter plan cannot drop it.
    """
    reader = writer.reader
    before = stored.sittings(reader)
    for share in planned:
        sitting = before[share.setup, share.player.key]
        stored.set_sitting(writer, share.setup, share.player.key, sitting._replace(state="ended"))
    if not (unfinished := reader.unfinished_ids()):
        return
    specs, seeds = reader.specs(), set(reader.seeds()[series])
    kept = {*stored.failed_at(reader), *awaited_lines(writer), *stored.set_aside(reader)}
    named = {share.player.key for share in planned if share.player.kind != "human"}
    for game in games:
        ours = [spec for spec in same_table(game, specs) if spec.seed in seeds and _keys(spec) <= named]
        left = [spec for spec in ours if spec.id in unfinished and spec.id not in kept]
        overtaken = _overtaken(left, (spec for spec in ours if spec.id not in unfinished))
        for spec in left:
            if spec.id not in overtaken:
                stored.put_aside(writer, spec.id, withdrawn=False)
