"""These functions turn the players that were named into those that sit, each with all of its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from feltbench.config.arguments import PlayerLike, RunOptions, given
from feltbench.config.file import Config, Player
from feltbench.config.plan import (
    RunSettings,
    numbered_apart,
)
from feltbench.config.prompting import under_each, with_template, wording_names
from feltbench.config.reply_limits import within_budget
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.game import AnyGame
from feltbench.core.parsing import read_word
from feltbench.players.models import is_reasoning
from feltbench.players.spec import PlayerSettings, PlayerSpec, checked_name, parse_player


def _as_player(player: PlayerLike) -> Player:
    return player if isinstance(player, Player) else Player(player)


def _identified(player: Player) -> PlayerSpec:
    if isinstance(player.source, str):
        spec = parse_player(player.source, may_run=True)
    else:
        name = getattr(player.source, "__name__", type(player.source).__name__)
        spec = PlayerSpec(name, f"function:{name}", "function", function=player.source)
    return replace(spec, name=checked_name(player.name)) if player.name else spec


def resolve_players(players: Sequence[PlayerLike], arguments: RunOptions, config: Config) -> list[PlayerSpec]:
    """A player's own settings win over the arguments, and those over the config's settings for all."""
    entries = [(_identified(player), player.settings) for player in map(_as_player, players)]
    by_name = {"price": arguments.get("prices") or {}, "key_env": arguments.get("key_envs") or {}}
    for name in (name for values in by_name.values() for name in values):
        if all(name not in (spec.name, spec.source) for spec, _ in entries):
            raise unknown_name("player", name, [spec.name for spec, _ in entries])

    def with_settings(spec: PlayerSpec, *layers: Mapping[str, Any]) -> PlayerSpec:
        merged = {read_word(name): value for layer in layers for name, value in layer.items()}
        return replace(spec, settings=PlayerSettings.read(merged, "player setting"))

    resolved = []
    for spec, own in entries:
        named = {
            key: values[name] for key, values in by_name.items() for name in (spec.source, spec.name) if name in values
        }
        specific = (given(arguments, PlayerSettings), own, named)
        player = with_settings(spec, config.settings, *specific)
        if config.reasoning_settings and player.kind == "model" and is_reasoning(player):
            player = with_settings(spec, config.settings, config.reasoning_settings, *specific)
        resolved.append(with_template(player))
    return resolved


def _each(asked: str | Sequence[str] | None) -> Sequence[str | None]:
    texts = [asked] if isinstance(asked, str) else asked or ()
    return [word.strip() for text in texts for word in text.split(",")] or [None]


def variants_of(players: Sequence[PlayerLike], arguments: RunOptions, config: Config) -> list[list[PlayerSpec]]:
    """Resolve each player once for each reasoning effort and choice of tools that makes another player of it."""
    by_level = [
        resolve_players(players, {**arguments, "reasoning_effort": effort, "tools": tools}, config)
        for effort in _each(arguments.get("reasoning_effort"))
        for tools in _each(arguments.get("tools"))
    ]
    return [list({spec.key: spec for spec in variants}.values()) for variants in zip(*by_level, strict=True)]


def listed(players: PlayerLike | Sequence[PlayerLike]) -> list[PlayerLike]:
    return list(players) if isinstance(players, Sequence) and not isinstance(players, str) else [players]


def with_config_players(players: Sequence[PlayerLike], config: Config) -> list[PlayerLike]:
    """Naming one of the config's players again does not seat it twice."""
    in_config = {_identified(player).name for player in config.players}
    return [*config.players, *(player for player in players if not (isinstance(player, str) and player in in_config))]


def seating(
    players: PlayerLike | Sequence[PlayerLike],
    arguments: RunOptions,
    config: Config,
    settings: RunSettings,
    games: Sequence[AnyGame],
) -> tuple[tuple[PlayerSpec, ...], PlayerSpec | None]:
    """Return every variant of every player, and the common opponent if there is one."""
    against = arguments.get("against") or (config.against if any(game.seats > 1 for game in games) else None)
    everyone = [*with_config_players(listed(players), config), *([against] if against else [])]
    variants = [
        [within_budget(spec, settings.budget) for spec in each] for each in variants_of(everyone, arguments, config)
    ]
    opponent, *more = variants.pop() if against else (None,)
    if more:
        raise InputError("The opponent must be one player. Give it its own reasoning_effort and tools in a config.")
    specs = list(chain(*variants))
    # An opponent that was named with -p as well plays itself only if there is no one else.
    others = [spec for spec in specs if spec != opponent]
    if opponent and not others:
        others = numbered_apart([opponent, *specs])[1:]
    wordings = wording_names(settings.wordings, games)
    # A player's own wording wins, as its other settings do.
    own = {_identified(player).name for player in map(_as_player, everyone) if "wording" in player.settings}
    return tuple(each for spec in others for each in under_each(spec, () if spec.name in own else wordings)), opponent
