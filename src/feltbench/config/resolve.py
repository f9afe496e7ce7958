"""A run's arguments are laid over its config to make a plan. The more specific setting wins."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from feltbench.config.borrowed_seeds import BorrowedSeeds, borrow_seeds
from feltbench.config.file import Config, Player, TaskEntry, read_config
from feltbench.config.papers import exam_seed, in_stored_order, paper_of_list, refuse_unasked_standard
from feltbench.config.plan import (
    DEFAULT_SEEDS,
    DEFAULT_SEEDS_UNTIL_DECIDED,
    MAX_SEEDS,
    QUESTIONS_UNTIL_DECIDED,
    Plan,
    RunSettings,
    Task,
    numbered_apart,
)
from feltbench.config.prompting import under_each, with_template, wording_names
from feltbench.config.reply_limits import continuing, within_budget
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.exam.paper import paper_of, seeds_needed
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.parsing import read_word
from feltbench.core.registry import built_in_games, game_type, games_with_advanced_exams, load_exam, load_game
from feltbench.core.seeds import STANDARD_SEED
from feltbench.players.models import is_reasoning
from feltbench.players.spec import PlayerFunction, PlayerSettings, PlayerSpec, checked_name, parse_player
from feltbench.store.reader import RunReader, read_if_begun
from feltbench.store.versions import refuse_outdated

PlayerLike: TypeAlias = str | Player | PlayerFunction

_NOT_FOR_AN_EXAM = {
    "options": "An exam sets the rules of each question.",
    "seeds": "For an exam, give questions.",
    "against": "An exam has no opponent.",
}
_NOT_FOR_MATCHES = {
    "questions": "For matches, give seeds.",
    "samples": "For more matches, give more seeds.",
    "advanced": "Use feltbench exam --advanced.",
}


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


def _given(arguments: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in names and value is not None}


def _tasks(
    games: Sequence[str], config: Config, arguments: RunOptions, borrowed: BorrowedSeeds | None
) -> tuple[Task, ...]:
    for name, instead in _NOT_FOR_MATCHES.items():
        if arguments.get(name):
            raise InputError(f"{name} is for an exam. {instead}")
    names = [game_type(game).name for game in games]
    entries = [entry for entry in config.tasks if not names or entry.game in names]
    entries += [TaskEntry(name) for name in names if all(entry.game != name for entry in entries)]
    chosen = options_by_game([entry.game for entry in entries], arguments.get("options") or {}) if entries else {}
    tasks = {}
    for entry in entries:
        given = _given(arguments, RunSettings.model_fields)
        settings = RunSettings.read({**config.run_settings, **entry.settings, **given}, "setting")
        game = load_game(entry.game, {**entry.options, **chosen[entry.game]})
        usual = DEFAULT_SEEDS_UNTIL_DECIDED if settings.until_decided else DEFAULT_SEEDS
        seeds = settings.seeds or (min(len(borrowed.seeds), MAX_SEEDS) if borrowed else usual)
        margin = game.scoring.metric.margin if settings.margin is None else settings.margin
        tasks[setup_key(game)] = Task(game, seeds, margin)
    return tuple(tasks.values())


def _exam_tasks(games: Sequence[str], config: Config, settings: RunSettings, paper: str) -> tuple[Task, ...]:
    """A config's game options are for its matches: an exam sets the rules of each question."""
    offered = games_with_advanced_exams() if settings.advanced and not games else None
    in_config = [entry.game for entry in config.tasks if offered is None or entry.game in offered]
    names = [game_type(game).name for game in games] or in_config or offered or built_in_games()
    tasks = []
    for name in dict.fromkeys(names):
        exam = load_exam(name, paper, settings.advanced)
        questions = settings.questions or exam.default_questions * (
            QUESTIONS_UNTIL_DECIDED if settings.until_decided else 1
        )
        margin = exam.scoring.metric.margin if settings.margin is None else settings.margin
        tasks.append(Task(exam, seeds_needed(exam, questions), margin, questions, settings.samples))
    return tuple(tasks)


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
        specific = (_given(arguments, PlayerSettings.model_fields), own, named)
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


def load_config(arguments: RunOptions) -> Config:
    for name in arguments.keys() - RunOptions.__annotations__.keys():
        raise unknown_name("argument", name, RunOptions.__annotations__)
    path = arguments.get("config")
    return read_config(Path(path).expanduser()) if path else Config()


def listed(players: PlayerLike | Sequence[PlayerLike]) -> list[PlayerLike]:
    return list(players) if isinstance(players, Sequence) and not isinstance(players, str) else [players]


def with_config_players(players: Sequence[PlayerLike], config: Config) -> list[PlayerLike]:
    """Naming one of the config's players again does not seat it twice."""
    in_config = {_identified(player).name for player in config.players}
    return [*config.players, *(player for player in players if not (isinstance(player, str) and player in in_config))]


def _borrowed(settings: RunSettings, arguments: RunOptions, games: Sequence[str], exam: bool) -> BorrowedSeeds | None:
    """A flag for either source of seeds wins over the config's."""
    if settings.seed and settings.seeds_from and bool(arguments.get("seed")) == bool(arguments.get("seeds_from")):
        raise InputError("Give seed or seeds_from, not both.")
    if not settings.seeds_from or arguments.get("seed"):
        return None
    return borrow_seeds(Path(settings.seeds_from).expanduser(), [game_type(game).name for game in games], exam)


def make_trial(
    games: str | Sequence[str], players: PlayerLike | Sequence[PlayerLike], arguments: RunOptions
) -> tuple[list[PlayerSpec], list[AnyGame], float | None]:
    """Return the players, games and budget of a run, to try its models on. By default it has all four games."""
    config = load_config(arguments)
    named = [games] if isinstance(games, str) else games
    tasks = _tasks(named or (() if config.tasks else built_in_games()), config, arguments, None)
    settings = RunSettings.read({**config.run_settings, **_given(arguments, RunSettings.model_fields)}, "setting")
    wordings = wording_names(settings.wordings, [task.game for task in tasks])
    specs = chain(*variants_of(with_config_players(listed(players), config), arguments, config))
    return (
        [each for spec in specs for each in under_each(spec, wordings)],
        [task.game for task in tasks],
        settings.budget,
    )


def make_plan(
    games: str | Sequence[str],
    players: PlayerLike | Sequence[PlayerLike],
    arguments: RunOptions,
    folder: Path | None = None,
    exam: bool = False,
) -> Plan:
    """Raise `InputError` if `folder` holds a run of the same games that this release cannot continue."""
    with read_if_begun(folder) if folder else nullcontext() as reader:
        return _plan(games, players, arguments, reader, exam)


def _plan(
    games: str | Sequence[str],
    players: PlayerLike | Sequence[PlayerLike],
    arguments: RunOptions,
    reader: RunReader | None,
    exam: bool,
) -> Plan:
    config = load_config(arguments)
    games = [games] if isinstance(games, str) else games
    settings = RunSettings.read({**config.run_settings, **_given(arguments, RunSettings.model_fields)}, "setting")
    borrowed = _borrowed(settings, arguments, [*games] or [entry.game for entry in config.tasks], exam)
    names_no_paper = exam and not borrowed and not arguments.get("seed") and exam_seed(settings.seed) == STANDARD_SEED
    if borrowed:
        borrowed = in_stored_order(borrowed, reader, exam)
        settings = settings.model_copy(update={"seed": borrowed.text})
    seed_list = borrowed.seeds if borrowed and not borrowed.text else ()
    if exam:
        for name, instead in _NOT_FOR_AN_EXAM.items():
            if arguments.get(name):
                raise InputError(f"{name} is for matches. {instead}")
        settings = settings.model_copy(update={"seed": None if seed_list else exam_seed(settings.seed)})
        paper = paper_of(settings.seed) if settings.seed else paper_of_list(seed_list, reader)
        tasks = _exam_tasks(games, config, settings, paper)
    else:
        tasks = _tasks(games, config, arguments, borrowed)
    for task in tasks:
        if borrowed and 0 < len(seed_list) < task.seeds:
            wanted = (
                f"{task.game.title} needs {task.seeds:,} for {task.extent(task.seeds)}"
                if exam
                else f"{task.seeds:,} were asked for"
            )
            raise InputError(f"{borrowed.source} has {len(seed_list):,} seeds, and {wanted}.")
    has_opponents = any(task.game.seats > 1 for task in tasks)
    against = arguments.get("against") or (config.against if has_opponents else None)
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
    wordings = wording_names(settings.wordings, [task.game for task in tasks])
    # A player's own wording wins, as its other settings do.
    own = {_identified(player).name for player in map(_as_player, everyone) if "wording" in player.settings}
    seated = (variant for spec in others for variant in under_each(spec, () if spec.name in own else wordings))
    plan = Plan(tasks, tuple(seated), settings, opponent, seed_list)
    if reader:
        played = [task.game for task in tasks]
        refuse_outdated(reader, played, [player.bot for player in plan.everyone if player.kind == "bot"])
        if names_no_paper:
            refuse_unasked_standard(reader, played)
        plan = plan.with_players(continuing(plan.everyone, reader))
    return plan
