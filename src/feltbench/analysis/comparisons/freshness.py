"""A name may stand for another model tomorrow, so a gate counts only the answers that the player has just given."""

from datetime import UTC, datetime, timedelta

from feltbench.store import sittings
from feltbench.store.reader import RunReader

LONGEST_BREAK_HOURS = 12


def stale_matches(reader: RunReader, player: str) -> set[str]:
    """Return the ids of the player's matches that a later command reused, or that came before a long break."""
    stale, since = sittings.reused(reader, player), datetime.now(UTC)
    for match_id, time in sorted(sittings.answered_at(reader, player).items(), key=lambda item: item[1], reverse=True):
        if since - time > timedelta(hours=LONGEST_BREAK_HOURS):
            stale.add(match_id)
        else:
            since = time
    return stale
