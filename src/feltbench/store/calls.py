"""What a resumed run needs of its earlier calls: their cost at the price that now holds, and who answered."""

import json
from collections.abc import Callable
from datetime import UTC, datetime

from feltbench.core.calls import Reply, Usage
from feltbench.store.reader import USAGE_COLUMNS
from feltbench.store.writer import RunWriter


def reprice(
    writer: RunWriter, player_key: str, price_name: str, cost: Callable[[Reply, datetime], float | None]
) -> None:
    """Put all of a player's stored replies at this price. It is kept by name, so that this is done once."""
    connection = writer.connection
    is_new = not connection.execute(
        "SELECT 1 FROM prices WHERE player = ? AND name = ?", (player_key, price_name)
    ).fetchone()
    rows = connection.execute(
        f"""SELECT rowid, stored_at, sent, served_model, {USAGE_COLUMNS} FROM attempts
            WHERE player = ? AND billed_usd IS NULL AND input_tokens IS NOT NULL AND (? OR cost_usd IS NULL)""",
        (player_key, is_new),
    )
    for rowid, stored_at, sent, served_model, *usage in rows.fetchall():
        reply = Reply("", usage=Usage(*usage), sent=json.loads(sent), served_model=served_model)
        dollars = cost(reply, datetime.fromisoformat(stored_at).replace(tzinfo=UTC))
        writer.change("UPDATE attempts SET cost_usd = ? WHERE rowid = ?", (dollars, rowid))
    if is_new:
        writer.change("REPLACE INTO prices VALUES (?, ?)", (player_key, price_name))


def unconfirmed_usd(writer: RunWriter) -> float:
    """The worst case of the calls whose cost never became known."""
    return float(writer.connection.execute("SELECT total(usd) FROM holds").fetchone()[0])


def first_served_models(writer: RunWriter) -> dict[str, str]:
    """By player key."""
    rows = writer.connection.execute(
        "SELECT player, served_model, min(rowid) FROM attempts WHERE served_model IS NOT NULL GROUP BY player"
    )
    return {player: model for player, model, _ in rows}
