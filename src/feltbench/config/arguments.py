"""A run's arguments are laid over its config. The more specific setting wins."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from feltbench.config.file import Config, Player, read_config
from feltbench.config.plan import (
    RunSettings,
)
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.options import Options
from feltbench.core.parsing import read_word
from feltbench.core.registry import game_type
from feltbench.players.spec import PlayerFunction

PlayerLike: TypeAlias = str | Player | PlayerFunction


class RunOptions(TypedDict, total=False):
    """Each keyword of a run is the flag of the same name, but `options` is `--set`. None leaves one unset."""

    config: str | os.PathLike[str] | None
    options: Mapping[str, Any] | None
    seeds: int | None
    seed: str | None
    against: PlayerLike | None
    until_decided: bool | None
    margin: float | None
    budget: float | None
    batch: bool | None
    prices: Mapping[str, tuple[float, float] | str] | None
    key_envs: Mapping[str, str] | None
    retries: int | None
    structured: bool | None
    tools: str | Sequence[str] | None
    stream: bool | None
    system_message: bool | None
    temperature: float | None
    max_tokens: int | None
    reasoning_effort: str | Sequence[str] | None
    concurrency: int | None
    timeout: float | None
    advanced: bool | None
    samples: int | None
    questions: int | None
    seeds_from: str | os.PathLike[str] | None
    wordings: str | Sequence[str] | None
    instructions: str | None
    template: str | os.PathLike[str] | None


def options_by_game(games: Sequence[str], options: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """`blackjack.rounds` goes to that game, and a plain `rounds` to each game that has such an option."""
    fields = {game: game_type(game).options_type.model_fields for game in games}
    by_game: dict[str, dict[str, Any]] = {game: {} for game in games}
    for key, value in sorted(options.items(), key=lambda item: "." in item[0]):
        game, dot, name = read_word(key).rpartition(".")
        if dot and game not in games:
            raise InputError(f"{key} is an option of {game}, but the games here are: {', '.join(by_game)}.")
        takers = [game] if dot else [game for game in games if name in fields[game]]
        if not takers:
            raise unknown_name("option", name, dict.fromkeys(option for game in games for option in fields[game]))
        for taker in takers:
            by_game[taker][name] = value
    return by_game


def load_config(arguments: RunOptions) -> Config:
    for name in arguments.keys() - RunOptions.__annotations__.keys():
        raise unknown_name("argument", name, RunOptions.__annotations__)
    path = arguments.get("config")
    return read_config(Path(path).expanduser()) if path else Config()


def given(arguments: Mapping[str, Any], kind: type[Options]) -> dict[str, Any]:
    """Return the arguments that are set, and that are settings of this kind."""
    return {name: value for name, value in arguments.items() if name in kind.model_fields and value is not None}


def run_settings(config: Config, arguments: RunOptions, of_task: Mapping[str, Any] | None = None) -> RunSettings:
    return RunSettings.read({**config.run_settings, **(of_task or {}), **given(arguments, RunSettings)}, "setting")
