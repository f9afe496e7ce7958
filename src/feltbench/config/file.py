"""A config file lists tasks, players and their settings. docs/configs.md describes the format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from feltbench.config.plan import RunSettings
from feltbench.config.yaml_tree import NOT_FILLED_IN, UNFILLED, YamlEntry, read_yaml
from feltbench.core.errors import InputError
from feltbench.core.options import OptionError, Options
from feltbench.core.registry import game_type
from feltbench.players.spec import PlayerFunction, PlayerSettings, checked_name, parse_player

SHIPPED = Path(__file__).parent / "shipped"

_SECTIONS = ["tasks", "players", "against", "settings", "reasoning_settings"]
_TASK_SETTINGS = ["seeds", "margin"]
_FILE_SETTINGS: dict[type[Options], set[str]] = {RunSettings: {"seeds_from"}, PlayerSettings: {"template"}}


@dataclass(frozen=True)
class Player:
    """A player can have settings of its own, such as `{"temperature": 0.2}`.

    `source` is text as `-p` takes it, or a function from the system prompt and the request to reply text or a move.
    """

    source: str | PlayerFunction
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TaskEntry:
    game: str
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Config:
    """Each part holds only what the file says, so that flags can be laid over it."""

    tasks: tuple[TaskEntry, ...] = ()
    players: tuple[Player, ...] = ()
    against: Player | None = None
    run_settings: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    reasoning_settings: Mapping[str, Any] = field(default_factory=dict)


def _checked(kind: type[Options], what: str, parent: YamlEntry, entries: Mapping[str, YamlEntry]) -> dict[str, Any]:
    values = {name: entry.value() for name, entry in entries.items()}
    try:
        kind.read(values, what)
    except OptionError as error:
        raise entries.get(error.key or "", parent).error(error) from None
    # A file that a config names lies beside it, wherever the command is run.
    for name in _FILE_SETTINGS.get(kind, set()) & values.keys():
        values[name] = str(parent.path.parent / Path(values[name]).expanduser())
    return values


def _required(parent: YamlEntry, entries: dict[str, YamlEntry], name: str) -> YamlEntry:
    if name not in entries:
        raise parent.error(f"The key {name} is missing.")
    return entries.pop(name)


def _task(entry: YamlEntry) -> TaskEntry:
    entries = {"game": entry} if entry.is_scalar else entry.fields(["game", "options", *_TASK_SETTINGS])
    named = _required(entry, entries, "game")
    name = named.text()
    try:
        game = game_type(name)
    except InputError as error:
        raise named.error(error) from None
    given = entries.pop("options", None)
    options = _checked(game.options_type, f"{game.name} option", given, given.fields()) if given else {}
    return TaskEntry(game.name, options, _checked(RunSettings, "setting", entry, entries))


def _player(entry: YamlEntry) -> Player:
    entries = {"player": entry} if entry.is_scalar else entry.fields(["player", "name", *PlayerSettings.model_fields])
    named, label = _required(entry, entries, "player"), entries.pop("name", None)
    source, name = named.text(), label.text() if label and not label.is_blank else ""
    if UNFILLED.search(source):
        raise named.error(NOT_FILLED_IN)
    try:
        unlabelled = parse_player(source)
        checked_name(name or unlabelled.name)
    except InputError as error:
        raise named.error(error) from None
    return Player(source, name, _checked(PlayerSettings, "player setting", entry, entries))


def _locate(path: Path) -> Path:
    """Find a file of the user's, or else the shipped config of that name."""
    shipped = SHIPPED / f"{path.name.lower().removesuffix('.yaml')}.yaml"
    if path.is_file() or len(path.parts) > 1:
        return path
    if shipped.is_file():
        return shipped
    names = ", ".join(sorted(file.stem for file in SHIPPED.glob("*.yaml")))
    raise InputError(f"There is no config file {path}. Give a path, or one of the shipped configs: {names}.")


@cache
def shipped_seeds() -> frozenset[str]:
    """Return the seed texts of the shipped configs."""
    configs = (read_yaml(path).fields() for path in SHIPPED.glob("*.yaml"))
    return frozenset(config["seed"].text() for config in configs if "seed" in config)


def read_config(path: Path) -> Config:
    root = read_yaml(_locate(path))
    entries = root.fields([*_SECTIONS, *RunSettings.model_fields])
    tasks, players, against, *defaults = (entries.pop(name, None) for name in _SECTIONS)
    settings, reasoning_settings = (
        _checked(PlayerSettings, "player setting", entry, entry.fields()) if entry else {} for entry in defaults
    )
    return Config(
        tuple(map(_task, tasks.items() if tasks else [])),
        tuple(map(_player, players.items() if players else [])),
        _player(against) if against else None,
        _checked(RunSettings, "setting", root, entries),
        settings,
        reasoning_settings,
    )
