"""A plan is made here from a run's arguments, its config and what its folder already holds."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from feltbench.config.arguments import PlayerLike, RunOptions, load_config, options_by_game, run_settings
from feltbench.config.borrowed_seeds import BorrowedSeeds, borrow_seeds
from feltbench.config.file import Config, TaskEntry
from feltbench.config.papers import exam_seed, in_stored_order, paper_of_list, refuse_unasked_standard
from feltbench.config.plan import (
    DEFAULT_SEEDS,
    DEFAULT_SEEDS_UNTIL_DECIDED,
    MAX_SEEDS,
    QUESTIONS_UNTIL_DECIDED,
    Plan,
    RunSettings,
    Task,
)
from feltbench.config.players import listed, seating, variants_of, with_config_players
from feltbench.config.prompting import under_each, wording_names
from feltbench.config.reply_limits import continuing
from feltbench.core.errors import InputError
from feltbench.core.exam.paper import paper_of, seeds_needed
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.registry import built_in_games, game_type, games_with_advanced_exams, load_exam, load_game
from feltbench.core.seeds import STANDARD_SEED
from feltbench.players.spec import PlayerSpec
from feltbench.store.reader import RunReader, read_if_begun
from feltbench.store.versions import refuse_outdated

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
        settings = run_settings(config, arguments, entry.settings)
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
    settings = run_settings(config, arguments)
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
    settings = run_settings(config, arguments)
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
    seated, opponent = seating(players, arguments, config, settings, [task.game for task in tasks])
    plan = Plan(tasks, seated, settings, opponent, seed_list)
    if reader:
        played = [task.game for task in tasks]
        refuse_outdated(reader, played, [player.bot for player in plan.everyone if player.kind == "bot"])
        if names_no_paper:
            refuse_unasked_standard(reader, played)
        plan = plan.with_players(continuing(plan.everyone, reader))
    return plan
