"""A player has one label in every board, listing and export of a run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from feltbench.core.records import Entrant, fingerprint
from feltbench.store.reader import RunReader

_LONGEST_VALUE = 40


def setting_text(value: object) -> str:
    """Write a setting's value. One that would not fit in a table, such as a whole prompt, is named by a hash."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE and text.isprintable() else f"#{fingerprint(value)[:6]}"


def _label(player: Entrant, namesakes: Sequence[Entrant]) -> str:
    traits = [player.source] if any(other.source != player.source for other in namesakes) else []
    for setting, value in player.settings.items():
        if any(other.settings.get(setting) != value for other in namesakes):
            traits.append(setting if value is True else f"{setting}={setting_text(value)}")
    return f"{player.name} [{', '.join(traits)}]" if traits else player.name


def labels_of(players: Iterable[Entrant]) -> dict[str, str]:
    """Label each player by its name and whatever tells it from its namesakes, as in `o3 [reasoning_effort=low]`."""
    namesakes = defaultdict(list)
    for player in {player.key: player for player in players}.values():
        # Imported results have boards of their own, so they are never mistaken for played ones.
        namesakes[player.name, player.kind == "imported"].append(player)
    return {player.key: _label(player, group) for group in namesakes.values() for player in group}


def player_labels(reader: RunReader) -> dict[str, str]:
    """Return the label of everyone in a run, by player key."""
    return labels_of(reader.players())


def display_label(player: Entrant, label: str) -> str:
    """Return the label with the player's display name in place of its name."""
    mark = " (self-reported)" if player.kind == "sheet" else ""
    return (player.display_name or player.name) + label.removeprefix(player.name) + mark
