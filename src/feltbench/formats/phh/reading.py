"""A .phh or .phhs file as finished matches of one hand each."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, brief
from feltbench.core.game import match_spec
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.text import read_text_file
from feltbench.formats.phh.fields import read_history
from feltbench.formats.phh.replay import Replay
from feltbench.games.holdem.game import Holdem
from feltbench.games.holdem.options import HoldemOptions

_MOST_BYTES = 256 * 2**20
_MOST_FAULTS = 10


def read_hands(path: Path) -> Iterator[MatchRecord]:
    """Ends with an `InputError` that lists the faulty hands, if there are any."""
    sections = _sections(path)
    # One set of options for every hand puts them all on one leaderboard. Their stakes are in their events.
    game = Holdem(HoldemOptions(hands=1))
    file_id = hash_hex(repr(sections))
    faults: list[str] = []
    for place, (name, table) in enumerate(sections.items()):
        try:
            history = read_history(table, place)
            replay = Replay(history)
        except InputError as error:
            where = f"{path}, section [{brief(name)[1:-1]}]" if name else str(path)
            faults.append(f"{where}: {error}.")
            if len(faults) == _MOST_FAULTS:
                faults.append("Any later hands were not checked.")
                break
            continue
        players = [Entrant(player, "imported", "imported") for player in history.names]
        spec = match_spec(game, hash_hex(f"{file_id}:{name}"), place, players, imported=True)
        if not faults:
            yield MatchRecord(spec, replay.opening, replay.steps, replay.result)
    if faults:
        raise InputError("\n".join(faults))


def _sections(path: Path) -> dict[str, dict[str, Any]]:
    """The hands by section. The content, not the file's ending, says whether it is one hand, which has no name."""
    try:
        document = tomllib.loads(read_text_file(path, _MOST_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not a PHH file, which is written in TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path} nests its lists too deeply for a PHH file.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{path} holds a number that is too long.") from None
    if not document:
        raise InputError(f"{path} holds no hands.")
    sections = {name: table for name, table in document.items() if isinstance(table, dict) and name[:1] != "_"}
    loose = {key: value for key, value in document.items() if key not in sections}
    if not sections:
        return {"": loose}
    if any(key.lower() in ("variant", "actions") for key in loose):
        raise InputError(f"{path} has a hand above its first section. Put a heading such as [1] above every hand.")
    return sections
