"""A release has one behaviour, so these functions say what becomes of matches that were played under another."""

import shlex
from collections.abc import Iterable, Sequence
from itertools import product

from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame, outdated_bots, outdated_parts, setup_key
from feltbench.core.records import Entrant, MatchSpec, Versions
from feltbench.core.registry import game_of
from feltbench.store.database import earlier_copies
from feltbench.store.reader import RunReader

_LAST_UNRECORDED_RELEASE = "1.1.0"


def has_outdated_key(game: AnyGame, spec: MatchSpec) -> bool:
    return spec.question is not None and spec.question.grader_version < game.grader_version


def score_version(reader: RunReader, game: AnyGame, spec: MatchSpec) -> int:
    """Return the version of a match's score that is to be shown.

    A match against an earlier bot keeps its score for good, since a new one could need that bot's play.
    """
    if outdated_bots(game, spec) or game.scoring.keeps_stored_scores:
        return reader.grades.newest_version(spec.id) or game.score_version
    return game.score_version


def can_be_scored_again(reader: RunReader, game: AnyGame, spec: MatchSpec) -> bool:
    return not (outdated_bots(game, spec) and reader.grades.newest_version(spec.id))


def _cannot_continue(reader: RunReader, game: AnyGame, changed: Iterable[str], match_id: str = "") -> InputError:
    release = reader.release_of(match_id) or _LAST_UNRECORDED_RELEASE
    copies = earlier_copies(reader.folder) if release == _LAST_UNRECORDED_RELEASE else []
    where = f", with -o {shlex.quote(str(copies[-1]))}" if copies else ""
    return InputError(
        f"The run in {reader.folder} cannot be continued: this release no longer has the {' or the '.join(changed)} "
        f"of its {game.title}. Nothing was called. Feltbench {release} can finish it{where}. Its boards, report and "
        "exports still open here. To start a new board, choose another folder with -o."
    )


def same_table(game: AnyGame, specs: Iterable[MatchSpec]) -> list[MatchSpec]:
    """Return the matches of this game and these options, under whatever versions they were played."""
    ours = (spec for spec in specs if spec.game == game.name and not spec.imported)
    return [spec for spec in ours if game_of(spec).is_exam == game.is_exam and game_of(spec).options == game.options]


def refuse_outdated(reader: RunReader, games: Iterable[AnyGame], bots: Iterable[str]) -> None:
    """Raise `InputError` if playing these games with these bots would buy a new board in place of a stored one."""
    specs, planned, seated = reader.one_of_each_table(), {share.setup for share in reader.planned()}, set(bots)
    for game in games:
        stored = same_table(game, specs)
        current = [spec for spec in stored if not outdated_parts(game, spec)]
        if stored and not current:
            raise _cannot_continue(reader, game, outdated_parts(game, stored[0]), stored[0].id)
        # A batch may be pending, and paid for, before any of its matches is stored.
        now = game.versions
        earlier = product(range(1, now.rules + 1), range(1, now.prompt + 1), range(1, now.request + 1))
        setups = planned.intersection(setup_key(game, Versions(*each)) for each in earlier)
        if setups and not current and setup_key(game) not in setups:
            raise _cannot_continue(reader, game, [game.scoring.metric.words.rules, "prompts"])
        for bot in sorted(seated):
            met = [spec for spec in current if any(player.source == f"bot:{bot}" for player in spec.players)]
            if met and all(bot in outdated_bots(game, spec) for spec in met):
                raise _cannot_continue(reader, game, [f"bot:{bot}"], met[0].id)


def refuse_outdated_match(reader: RunReader, game: AnyGame, players: Sequence[Entrant]) -> None:
    """Raise `InputError` if a single match of these players would take the place of one that cannot be continued.

    A person who has finished a match may want another, so only their unfinished ones count.
    """
    keys, has_person = {player.key for player in players}, any(player.kind == "human" for player in players)
    for spec in same_table(game, reader.one_of_each_table(only_unfinished=has_person)):
        changed = [*outdated_parts(game, spec), *(f"bot:{bot}" for bot in outdated_bots(game, spec))]
        if changed and {player.key for player in spec.players} == keys:
            raise _cannot_continue(reader, game, changed, spec.id)
