"""A person, or the `poker` command, plays one match at one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from feltbench.config.plan import check_bots
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.seeds import TABLE_SERIES
from feltbench.players.person import Onlooker, Person
from feltbench.players.spec import PlayerSpec
from feltbench.runner.progress import Reporter
from feltbench.runner.seeds import choose_seeds, commit_to, random_series
from feltbench.runner.session import open_session
from feltbench.store.reader import read_if_begun
from feltbench.store.sittings import withdrawn_matches
from feltbench.store.versions import refuse_outdated_match
from feltbench.store.writer import RunWriter


class PlayedMatch(NamedTuple):
    match_id: str
    paused: dict[str, int]
    """This is empty if the match was finished."""


def _matches(game: AnyGame, table: list[Entrant], seed: str, shift: int = 0) -> list[MatchSpec]:
    """Return one match, or at a game for one seat, a match for each player on the same cards."""
    if game.seats == 1:
        return [match_spec(game, seed, 0, [player]) for player in table]
    shift %= len(table)
    return [match_spec(game, seed, 0, table[shift:] + table[:shift])]


def _next_sitting(writer: RunWriter, game: AnyGame, table: list[Entrant], reporter: Reporter) -> list[MatchSpec]:
    """Return this table's unfinished sitting if it has one, and otherwise a new one on a seed of its own."""
    reader = writer.reader
    seeds = [seeds[0] for series, seeds in reader.seeds().items() if series.startswith(TABLE_SERIES)]
    finished, unfinished = reader.finished_ids(), reader.unfinished_ids()
    possible = (_matches(game, table, seed, shift) for seed in seeds for shift in range(game.seats))
    earlier = [specs for specs in possible if specs[0].id in finished or specs[0].id in unfinished]
    waiting = unfinished - withdrawn_matches(reader)
    if resumable := [specs for specs in earlier if any(spec.id in waiting for spec in specs)]:
        return resumable[0]
    # With no person to want another game, the same command must not pay for one.
    if earlier and not any(player.kind == "human" for player in table):
        return earlier[0]
    series, fresh = random_series(TABLE_SERIES)
    reporter.inform(commit_to(writer, series, fresh))
    return _matches(game, table, fresh[0], shift=len(earlier))


async def play_single_match(
    folder: Path,
    game: AnyGame,
    players: Sequence[PlayerSpec],
    reporter: Reporter,
    *,
    person: Person | None = None,
    onlooker: Onlooker | None = None,
    seed: str | None = None,
    unfinished: MatchSpec | None = None,
    budget_usd: float | None = None,
) -> PlayedMatch:
    """Play one match and store it like any other. The seats move round each time the same table meets again.

    With `unfinished`, it is that stored match of these players that is played on.
    """
    check_bots(game, players)
    if game.seats not in (1, len(players)):
        raise InputError(f"{game.title} has {game.seats} seats here, for {len(players)} players.")
    table = [player.entrant() for player in players]
    with read_if_begun(folder) as reader:
        if reader:
            refuse_outdated_match(reader, game, table)
    async with open_session(
        folder, [game], players, reporter, budget_usd=budget_usd, person=person, onlooker=onlooker
    ) as session:
        async with session.journal.alone() as writer:
            if unfinished:
                specs = [unfinished]
            elif seed is None:
                specs = _next_sitting(writer, game, table, reporter)
            else:
                series, seeds = choose_seeds(None, seed, 1)
                reporter.inform(commit_to(writer, series, seeds))
                specs = _matches(game, table, seeds[0])
        await session.play(specs, len(specs))
        await session.grade(only={spec.id for spec in specs})
        return PlayedMatch(specs[0].id, session.paused)
