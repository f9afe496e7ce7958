from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import resumable, tell
from feltbench.core.errors import InputError


def command(
    games: flags.Games = None,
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
    seeds_from: flags.SeedsFrom = None,
    until_decided: flags.UntilDecided = False,
    margin: flags.Margin = None,
    wordings: flags.Wordings = None,
    instructions: flags.Instructions = None,
    template: flags.Template = None,
    retries: flags.Retries = None,
    structured: flags.Structured = False,
    tools: flags.Tools = None,
    stream: flags.Stream = None,
    system_message: flags.SystemMessage = None,
    temperature: flags.Temperature = None,
    max_tokens: flags.MaxTokens = None,
    reasoning_effort: flags.ReasoningEffort = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    budget: flags.Budget = None,
    price: flags.Prices = None,
    key_env: flags.KeyEnvs = None,
    dry_run: flags.DryRun = False,
    cluster: flags.Cluster = None,
) -> None:
    """Play matches and store them. The same command resumes."""
    from feltbench import api

    arguments = flags.run_options(locals())
    if dry_run:
        from feltbench.cli.estimates import print_estimates

        print_estimates(api.estimate(games or (), player or (), out=out, **arguments))
        return
    if out is None:
        raise InputError("Name the run's folder with -o, such as -o runs/first.")
    with resumable(show_results=True):
        api.run(games or (), player or (), out=out, cluster=cluster, progress=True, **arguments)
    show_results(out)


def show_results(folder: Path) -> None:
    from feltbench.cli.boards import print_boards

    print_boards(folder.expanduser())
    tell(f"For charts and replays: feltbench report {flags.quoted(folder)} -o {flags.quoted(folder / 'report')}")
