from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.commands.run import show_results
from feltbench.cli.status import resumable


def command(
    games: flags.Games = None,
    player: flags.Players = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="The run's folder; by default runs/exam.")
    ] = None,
    config: flags.ConfigFile = None,
    questions: Annotated[
        int | None,
        typer.Option(parser=flags.whole, metavar="N", help="For each game: 200, or 40 if --advanced."),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(parser=flags.whole, metavar="N", help="Ask each question this many times.")
    ] = None,
    seed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Set a private exam from this text, not the standard one.")
    ] = None,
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
    advanced: flags.Advanced = None,
    batch: flags.Batch = False,
    dry_run: flags.DryRun = False,
    cluster: flags.Cluster = None,
) -> None:
    """Ask graded positions, one call each, and score each player. With no game named, all are set."""
    from feltbench import api
    from feltbench.api.playing import EXAM_FOLDER

    arguments, folder = flags.run_options(locals()), out or EXAM_FOLDER
    if dry_run:
        from feltbench.cli.estimates import print_estimates

        print_estimates(api.estimate(games or (), player or (), out=folder, exam=True, **arguments))
        return
    with resumable(show_results=True, is_exam=True):
        api.exam(games or (), player or (), out=folder, cluster=cluster, progress=True, **arguments)
    show_results(folder)
