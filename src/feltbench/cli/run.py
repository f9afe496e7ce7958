from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import resumable, tell
from feltbench.core.errors import InputError

if TYPE_CHECKING:
    from feltbench.config.resolve import RunOptions


def command(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="GAME...", help="blackjack, roulette, holdem or deal.")
    ] = None,
    player: flags.Players = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="The run's folder. Needed unless --dry-run.")
    ] = None,
    config: flags.ConfigFile = None,
    seeds: Annotated[
        int | None,
        typer.Option(parser=flags.whole, metavar="N", help="How many seeds: 10, or with --until-decided up to 200."),
    ] = None,
    seed: flags.Seed = None,
    options: flags.Options = None,
    against: Annotated[str | None, typer.Option(metavar="PLAYER", help="Everyone plays this one opponent.")] = None,
    until_decided: Annotated[
        bool, typer.Option("--until-decided", help="Add seeds only while a player's place is open.")
    ] = False,
    margin: Annotated[
        float | None, typer.Option(parser=flags.number, metavar="X", help="A gap in score too small to matter.")
    ] = None,
    retries: flags.Retries = None,
    structured: flags.Structured = False,
    temperature: Annotated[
        float | None, typer.Option(parser=flags.number, metavar="X", help="By default, the provider's.")
    ] = None,
    max_tokens: flags.MaxTokens = None,
    reasoning_effort: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="none, minimal, low, medium, high or xhigh.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(parser=flags.whole, metavar="N", help="Calls in flight for each player; 8 by default.")
    ] = None,
    timeout: flags.Timeout = None,
    budget: flags.Budget = None,
    price: flags.Prices = None,
    key_env: flags.KeyEnvs = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate calls, tokens and dollars; call no one.")
    ] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on a Dask cluster: its scheduler, or local.")
    ] = None,
) -> None:
    """Play matches and store them. The same command resumes."""
    from feltbench import api
    from feltbench.cli.boards import print_boards
    from feltbench.cli.estimates import print_estimates

    arguments: RunOptions = {
        "config": config,
        "options": flags.options(options),
        "seeds": seeds,
        "seed": seed,
        "against": against,
        "until_decided": until_decided or None,
        "margin": margin,
        "budget": budget,
        "prices": flags.prices(price),
        "key_envs": flags.key_envs(key_env),
        "retries": retries,
        "structured": structured or None,
        "temperature": temperature,
        "max_tokens": max_tokens,
        "reasoning_effort": reasoning_effort,
        "concurrency": concurrency,
        "timeout": timeout,
    }
    if dry_run:
        print_estimates(api.estimate(games or (), player or (), out=out, **arguments))
        return
    if out is None:
        raise InputError("Name the run's folder with -o, such as -o runs/first.")
    with resumable(show_results=True):
        run = api.run(games or (), player or (), out=out, cluster=cluster, progress=True, **arguments)
    print_boards(run.folder)
    tell(f"For charts and replays: feltbench report {flags.quoted(out)} -o {flags.quoted(out / 'report')}")
