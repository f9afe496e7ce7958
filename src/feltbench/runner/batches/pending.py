"""A batch is billed whether or not it is collected, so a command must not overlook one that an earlier command left."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from feltbench.analysis.boards.labels import labels_of
from feltbench.analysis.formatting import dollars, plural
from feltbench.core.errors import InputError
from feltbench.core.records import Entrant
from feltbench.store.batches import StoredLine


def _but_for_limit(player: Entrant) -> tuple[object, ...]:
    return player.name, player.source, {name: value for name, value in player.settings.items() if name != "max_tokens"}


def check_pending(
    lines: Iterable[StoredLine],
    stored: Collection[Entrant],
    playing: Mapping[str, Entrant],
    warn: Callable[[str], None],
) -> None:
    """Name the pending lines of players who are not `playing`. Raise `InputError` if they would be bought again."""
    by_player = defaultdict(list)
    for line in lines:
        by_player[line.batch.player_key].append(line)
    labels = labels_of([*stored, *playing.values()])
    for player in stored:
        if player.kind != "model" or player.key in playing or not (pending := by_player.get(player.key)):
            continue
        names = ", ".join(sorted({line.batch.provider_id or line.batch.label for line in pending}))
        cost = dollars(sum(line.usd for line in pending) or None)
        left = (
            f"{labels[player.key]} has {plural(len(pending), 'question')} in a batch that is paid for and not yet "
            f"collected ({names}; cost at most {cost})."
        )
        if _but_for_limit(player) in map(_but_for_limit, playing.values()):
            limit = player.settings.get("max_tokens")
            flag = f"--max-tokens {limit}" if limit else "no --max-tokens"
            raise InputError(f"{left} So as not to buy them twice, collect them first, with --batch and {flag}.")
        warn(f"{left} This command does not ask them. The one that submitted them collects them.")
