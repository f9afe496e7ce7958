"""Games are found by name. Built-in ones use the same entry points as anyone else's."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple, Self

from feltbench.core.errors import InputError, unknown_name
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam, Exam, ExamOptions
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec

_GAMES = "feltbench.games"


@cache
def registered(group: str) -> dict[str, EntryPoint]:
    """Return the installed entry points of a group, by name."""
    return {point.name: point for point in entry_points(group=group)}


def load_registered(group: str, what: str, name: str) -> Any:
    point = registered(group).get(name.strip().lower())
    if point is None:
        raise unknown_name(what, name, registered(group))
    return point.load()


def game_names() -> list[str]:
    return list(registered(_GAMES))


def built_in_games() -> list[str]:
    return [name for name, point in registered(_GAMES).items() if point.module.startswith("feltbench.")]


def game_type(name: str) -> type[AnyGame]:
    found: type[AnyGame] = load_registered(_GAMES, "game", name)
    return found


def load_game(name: str, options: Mapping[str, Any] | None = None) -> AnyGame:
    """Return the installed game of that name, with these options.

    >>> load_game("blackjack", {"rounds": 5}).options.rounds
    5
    """
    return _built(game_type(name), options or {})


def _built(kind: type[AnyGame], options: Mapping[str, Any]) -> AnyGame:
    return kind(kind.options_type.read(options, f"{kind.name} option"))


def games_with_advanced_exams() -> list[str]:
    return [name for name in game_names() if load_game(name).advanced_exam()]


def exam_of(game: AnyGame, paper: str = STANDARD_PAPER, advanced: bool = False) -> AnyExam:
    exam = game.advanced_exam() if advanced else game.exam()
    if advanced and not isinstance(exam, Exam):
        raise InputError(
            f"{game.title} has no advanced exam. These have one: {', '.join(games_with_advanced_exams())}."
        )
    if not isinstance(exam, Exam):
        raise InputError(f"{game.title} has no exam. Play matches of it: feltbench run {game.name}")
    exam.options = ExamOptions(paper=paper, advanced=advanced)
    return exam


def load_exam(name: str, paper: str = STANDARD_PAPER, advanced: bool = False) -> AnyExam:
    return exam_of(load_game(name), paper, advanced)


class Recipe(NamedTuple):
    """A recipe is all that it takes to build the same game or exam in another process."""

    kind: type[AnyGame]
    options: str
    """The options are JSON. An exam's are its own, and its game has the defaults."""
    is_exam: bool

    @classmethod
    def of(cls, game: AnyGame) -> Self:
        kind = type(game.game if isinstance(game, Exam) else game)
        return cls(kind, json.dumps(game.options.model_dump(mode="json")), game.is_exam)


@lru_cache(maxsize=256)
def build(recipe: Recipe) -> AnyGame:
    """Build a game once for each process, since it may keep tables that are slow to make."""
    options = json.loads(recipe.options)
    if recipe.is_exam:
        return exam_of(_built(recipe.kind, {}), **options)
    return _built(recipe.kind, options)


def build_exam(recipe: Recipe) -> AnyExam:
    exam = build(recipe)
    assert isinstance(exam, Exam)
    return exam


def recipe_for(spec: MatchSpec) -> Recipe:
    if spec.game not in registered(_GAMES):
        raise InputError(f"The run holds matches of {spec.game}. Install the package of that game to read it.")
    return Recipe(game_type(spec.game), json.dumps(spec.options), spec.question is not None)


def game_of(spec: MatchSpec) -> AnyGame:
    """Return the game or exam that a match is played under."""
    return build(recipe_for(spec))
