"""A batch is billed whether or not it is collected, so a command must not overlook one that an earlier command left."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from feltbench.analysis.boards.labels import labels_of
from feltbench.analysis.formatting import dollars, plural
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.core.records import Entrant
from feltbench.store.batches import StoredLine, awaited_lines
from feltbench.store.writer import RunWriter


def _but_for_limit(player: Entrant) -> tuple[object, ...]:
    return player.name, player.source, {name: value for name, value in player.settings.items() if name != "max_tokens"}


def check_pending(
    writer: RunWriter, games: Sequence[AnyGame], playing: Sequence[Entrant], warn: Callable[[str], None]
) -> None:
    """Name the pending lines of players who are not `playing`. Raise `InputError` if they would be bought again."""
    by_player: dict[str, dict[str, StoredLine]] = defaultdict(dict)
    for match_id, line in awaited_lines(writer).items():
        by_player[line.batch.player_key][match_id] = line
    for player in playing:
        by_player.pop(player.key, None)
    if not by_player:
        return
    stored, exams = writer.reader.players(), {game.name for game in games if game.is_exam}
    labels = labels_of([*stored, *playing])
    # Format 2 stored no match until its first reply, so a line of an unknown match may be of any exam.
    elsewhere = {spec.id for spec in writer.reader.specs() if spec.game not in exams}
    for player in (player for player in stored if player.kind == "model" and player.key in by_player):
        pending = by_player[player.key].values()
        names = ", ".join(sorted({line.batch.provider_id or line.batch.label for line in pending}))
        cost = dollars(sum(line.usd for line in pending) or None)
        left = (
            f"{labels[player.key]} has {plural(len(pending), 'question')} in a batch that is paid for and not yet "
            f"collected ({names}; cost at most {cost})."
        )
        is_asked_here = exams and by_player[player.key].keys() - elsewhere
        if is_asked_here and _but_for_limit(player) in map(_but_for_limit, playing):
            limit = player.settings.get("max_tokens")
            flag = f"--max-tokens {limit}" if limit else "no --max-tokens"
            raise InputError(f"{left} So as not to buy them twice, collect them first, with --batch and {flag}.")
        warn(f"{left} This command does not ask them. The one that submitted them collects them.")
