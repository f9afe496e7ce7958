"""A command opens a sitting for each of its players, and ends it once all that it asked for has been played."""

from collections import Counter
from collections.abc import Iterable, Sequence

from feltbench.analysis.boards.labels import labels_of
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import MatchSpec
from feltbench.store import sittings as stored
from feltbench.store.batches import awaited_lines
from feltbench.store.reader import Planned
from feltbench.store.sittings import Sitting
from feltbench.store.versions import same_table
from feltbench.store.writer import RunWriter

# A stop cuts off the last few matches. One that more than this many have overtaken was held up by something else.
_MOST_OVERTAKING = 32


def _keys(spec: MatchSpec) -> set[str]:
    return {player.key for player in spec.players}


def begin_sittings(writer: RunWriter, games: Sequence[AnyGame], planned: Sequence[Planned], is_fixed: bool) -> None:
    """Open the sittings of a plan, and note the stored answers that it takes in place of asking again.

    A command continues a sitting if it resumes one that was stopped, or at least doubles a player's answers. The
    plan `is_fixed` unless it may stop early, in which case its size says nothing of what will be asked.
    """
    reader = writer.reader
    specs, finished, before = reader.specs(), reader.finished_ids(), stored.sittings(reader)
    done = {setup_key(game): [spec for spec in same_table(game, specs) if spec.id in finished] for game in games}
    earlier = {(share.setup, share.player.key): share.matches for share in reader.planned()}
    named = {share.player.key: share.player for share in planned}
    for key in named:
        added, kept = 0, set[str]()
        for share in (share for share in planned if share.player.key == key):
            own = {spec.id for spec in done[share.setup] if key in _keys(spec)}
            added += max(0, share.matches - len(own))
            state, longest = before.get((share.setup, key), Sitting())
            if state != "open":
                kept |= own
            if state == "ended":
                longest = max(longest, min(len(own), earlier.get((share.setup, key), 0)))
            stored.set_sitting(writer, share.setup, key, Sitting("open", longest))
        if not is_fixed or added < len(kept - stored.reused(reader, key)):
            stored.mark_reused(writer, key, kept)

    shortened = {match_id for match_id, withdrawn in stored.set_aside(reader).items() if not withdrawn}
    ours = (spec for game in games for spec in same_table(game, specs) if _keys(spec) <= named.keys())
    stored.take_back(writer, (spec.id for spec in ours if spec.id in shortened))

    # A bare name goes on meaning the player that first had it, though this command asks another of that name.
    labels, names = labels_of([*reader.players(), *named.values()]), {player.name for player in named.values()}
    for key in (key for key, label in labels.items() if label in names and key not in named):
        stored.mark_reused(writer, key, [spec.id for each in done.values() for spec in each if key in _keys(spec)])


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
