"""A resumed run needs to know what its earlier calls cost at today's price, and which models answered them."""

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
    """Return the worst case of the calls whose cost never became known."""
    return float(writer.connection.execute("SELECT total(usd) FROM holds").fetchone()[0])


def dearest_calls(writer: RunWriter) -> dict[str, float]:
    """Return the highest cost of one call to each function or command, by the player's key."""
    return dict(
        writer.connection.execute(
            """SELECT player, max(cost_usd) FROM attempts JOIN players ON key = player
               WHERE kind IN ('function', 'command') AND cost_usd NOT NULL GROUP BY player"""
        )
    )


def first_served_models(writer: RunWriter) -> dict[str, str]:
    """Return the first model that answered for each player, by the player's key."""
    rows = writer.connection.execute(
        "SELECT player, served_model, min(rowid) FROM attempts WHERE served_model IS NOT NULL GROUP BY player"
    )
    return {player: model for player, model, _ in rows}
