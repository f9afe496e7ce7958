"""A plan is what a run is asked to play, and it is checked before anything is spent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any, Self

from pydantic import Field, field_validator

from feltbench.config.prompting import check_prompts
from feltbench.config.yaml_tree import UNFILLED
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.game import AnyGame
from feltbench.core.options import Options
from feltbench.players.spec import PlayerSpec

DEFAULT_SEEDS = 10
DEFAULT_SEEDS_UNTIL_DECIDED = 200
MAX_SEEDS = 100_000
MAX_PLAYERS = 200
MAX_QUESTIONS = 100_000
MAX_SAMPLES = 100
QUESTIONS_UNTIL_DECIDED = 5
"""An exam that is sat until it is decided may ask this many times its usual number of questions."""


class RunSettings(Options):
    seeds: int | None = Field(None, ge=1, le=MAX_SEEDS)
    questions: int | None = Field(None, ge=1, le=MAX_QUESTIONS)
    samples: int = Field(1, ge=1, le=MAX_SAMPLES)
    advanced: bool = False
    seed: str | None = Field(None, min_length=1, max_length=1000)
    seeds_from: str | None = None
    wordings: tuple[str, ...] = ()
    budget: float | None = Field(None, ge=0)
    batch: bool = False
    until_decided: bool = False
    margin: float | None = Field(None, ge=0)

    @field_validator("seed")
    @classmethod
    def _not_left_unfilled(cls, value: str | None) -> str | None:
        """Such a seed would be known to everyone, and shared by all who make the same slip."""
        if value is not None and UNFILLED.search(value):
            raise ValueError("it names a variable that nothing has filled in")
        return value

    @field_validator("seeds_from", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return fspath(value) if isinstance(value, PathLike) else value

    @field_validator("wordings", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


@dataclass(frozen=True)
class Task:
    game: AnyGame
    seeds: int
    margin: float
    questions: int | None = None
    """This is set for an exam."""
    samples: int = 1

    def extent(self, seeds: int) -> str:
        """Say in words how much of the task the first `seeds` are."""
        seeds = min(seeds, self.seeds)
        return f"{-(-self.questions * seeds // self.seeds):,} questions" if self.questions else f"{seeds:,} seeds"


@dataclass(frozen=True)
class Plan:
    tasks: tuple[Task, ...]
    players: tuple[PlayerSpec, ...]
    settings: RunSettings
    against: PlayerSpec | None = None
    """Everyone plays this one opponent, at games with more than one seat."""
    seed_list: tuple[str, ...] = ()
    """These are the seeds themselves, where they come from a file or from another run's chance."""

    def __post_init__(self) -> None:
        if not self.tasks:
            raise InputError("Name a game to play, or a config with --config.")
        if not self.players:
            raise InputError("Name at least one player with -p, such as -p bot:random or -p openai:gpt-6.1-sol.")
        if len(self.players) > MAX_PLAYERS:
            raise InputError(f"A run takes at most {MAX_PLAYERS} players.")
        variants = Counter(
            (one.name, one.settings.wording, one.settings.reasoning_effort, one.has_tools) for one in self.everyone
        )
        for (name, *_), count in variants.items():
            if count > 1:
                raise InputError(f"Two players are named {name!r}. Give each a label, as in -p first=PLAYER.")
        for player in self.everyone:
            if player.has_tools and player.kind == "sheet":
                raise InputError(f"{player.name} is an answer sheet, so it cannot be offered a tool. Drop --tools.")
        if self.against and all(task.game.seats == 1 for task in self.tasks):
            raise InputError("--against needs a game with opponents. To compare at this game, add the player with -p.")
        if self.settings.batch and not all(task.questions for task in self.tasks):
            raise InputError("batch is for an exam. In a match, each move waits for the one before.")
        for task in self.tasks:
            self._check_seating(task.game)
            check_prompts(task.game, self.everyone)

    @property
    def everyone(self) -> tuple[PlayerSpec, ...]:
        return (*self.players, self.against) if self.against else self.players

    def with_players(self, everyone: Sequence[PlayerSpec]) -> Self:
        """Return the plan with these in the places of `everyone`."""
        if tuple(everyone) == self.everyone:
            return self
        return replace(self, players=tuple(everyone[: len(self.players)]), against=self.against and everyone[-1])

    def _check_seating(self, game: AnyGame) -> None:
        check_bots(game, self.everyone if game.seats > 1 else self.players)
        if not self.against and len(self.players) < game.seats:
            raise InputError(
                f"{game.title} has {game.seats} seats, but only {len(self.players)} would be filled. "
                f"Add players with -p, or fill the rest with --against bot:{next(iter(game.bots))}."
            )


def check_bots(game: AnyGame, players: Sequence[PlayerSpec]) -> None:
    for player in players:
        if player.kind == "bot" and player.bot not in game.bots:
            error = unknown_name(f"{game.name} bot", player.source, [f"bot:{bot}" for bot in game.bots])
            raise InputError(f"{player.name} cannot sit the {game.title}. {error}") if game.is_exam else error


def numbered_apart(players: Sequence[PlayerSpec]) -> list[PlayerSpec]:
    """Number the players of one table, where a model may sit twice, as in `gpt-4o` and `gpt-4o #2`."""
    seen: Counter[str] = Counter()
    renamed = []
    for player in players:
        seen[player.name] += 1
        count = seen[player.name]
        renamed.append(player if count == 1 else replace(player, name=f"{player.name} #{count}"))
    return renamed
