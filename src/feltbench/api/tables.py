"""These functions seat one table: at the terminal, among models, or in the browser."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

from feltbench.api.playing import blocking, finished_run, folder_for, reporter_for
from feltbench.api.stored import PathLike, Run
from feltbench.config.arguments import PlayerLike, RunOptions, load_config, options_by_game
from feltbench.config.plan import RunSettings, numbered_apart
from feltbench.config.players import listed, resolve_players
from feltbench.config.prompting import check_prompts
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchRecord
from feltbench.core.registry import game_type, load_game
from feltbench.players.spec import PlayerSpec, parse_player
from feltbench.players.terminal import TerminalPerson, print_events
from feltbench.runner.progress import Reporter
from feltbench.runner.single_match import play_single_match


def _seated_game(name: str, players: Sequence[PlayerSpec], arguments: RunOptions) -> AnyGame:
    """A game that has a `seats` option gets as many as there are players, unless it was set."""
    kind = game_type(name)
    options = options_by_game([kind.name], arguments.get("options") or {})[kind.name]
    if "seats" in kind.options_type.model_fields and len(players) > 1:
        options.setdefault("seats", len(players))
    return load_game(name, options)


def _with_seats_filled(game: AnyGame, players: Sequence[PlayerSpec], reporter: Reporter) -> list[PlayerSpec]:
    filler = parse_player(f"bot:{next(iter(game.bots))}")
    if empty := max(0, game.seats - len(players)):
        reporter.inform(f"There are too few players for the table, so {filler.name} takes each empty seat.")
    return numbered_apart([*players, *[filler] * empty])


async def play_async(
    game: str,
    players: PlayerLike | Sequence[PlayerLike] = "human",
    *,
    out: PathLike | None = None,
    **arguments: Unpack[RunOptions],
) -> tuple[Run, MatchRecord]:
    """Play one match at one table and print it as it goes. Bots fill empty seats; `human` is the terminal."""
    for name in ("seeds", "against", "until_decided", "margin", "questions", "seeds_from", "wordings"):
        if arguments.get(name):
            raise InputError(f"{name} is for a run of many matches, and this is one match.")
    specs = resolve_players(listed(players), arguments, load_config(arguments))
    settings = RunSettings.read({"seed": arguments.get("seed"), "budget": arguments.get("budget")}, "setting")
    table = _seated_game(game, specs, arguments)
    check_prompts(table, specs)
    folder = folder_for(out, table.name)
    with reporter_for(progress=True, live=False) as reporter:
        specs = _with_seats_filled(table, specs, reporter)
        # With a person at the table, only what they may see is printed.
        onlooker = None if any(spec.kind == "human" for spec in specs) else print_events
        try:
            match_id, paused = await play_single_match(
                folder,
                table,
                specs,
                reporter,
                person=TerminalPerson(),
                onlooker=onlooker,
                seed=settings.seed,
                budget_usd=settings.budget,
            )
        finally:
            if out is None and folder.exists():
                reporter.inform(f"The match is stored in {folder}. To go on from there, add: -o {folder}")
    run = finished_run(folder, paused)
    return run, run.match(match_id)


def play(
    game: str,
    players: PlayerLike | Sequence[PlayerLike] = "human",
    *,
    out: PathLike | None = None,
    **arguments: Unpack[RunOptions],
) -> tuple[Run, MatchRecord]:
    """Call `play_async` from code that has no event loop."""
    return blocking(play_async(game, players, out=out, **arguments))


def table_folder(folder: PathLike | None) -> Path:
    """The default is always the same one, so that a person finds their matches again."""
    return folder_for(Path("runs", "table") if folder is None else folder, "table")


async def serve_async(
    folder: PathLike | None = None,
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    port: int = 0,
    on_ready: Callable[[str], None] = print,
    **arguments: Unpack[RunOptions],
) -> None:
    """Serve the live report and the table on 127.0.0.1 until cancelled. `on_ready` gets the address to open."""
    from feltbench.web import serve as serve_folder

    config = load_config(arguments)
    specs = resolve_players([*config.players, *listed(players)], arguments, config)
    budget = RunSettings.read({"budget": arguments.get("budget")}, "setting").budget
    await serve_folder(table_folder(folder), port=port, players=specs, budget_usd=budget, on_ready=on_ready)


def serve(
    folder: PathLike | None = None,
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    port: int = 0,
    on_ready: Callable[[str], None] = print,
    **arguments: Unpack[RunOptions],
) -> None:
    """Call `serve_async` from code that has no event loop."""
    blocking(serve_async(folder, players, port=port, on_ready=on_ready, **arguments))
