from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import Status, fail


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A run's folder; by default ./runs/table.")
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 0,
    player: flags.Players = None,
    config: flags.ConfigFile = None,
    structured: flags.Structured = False,
    budget: flags.Budget = None,
    price: flags.Prices = None,
    key_env: flags.KeyEnvs = None,
) -> None:
    """Open the live report and a table to play at, on 127.0.0.1. Players named here are offered as opponents."""
    from feltbench import api
    from feltbench.api.tables import table_folder

    run_folder = table_folder(folder)
    again = f"feltbench serve {flags.quoted(run_folder.absolute())}"
    about = f"Matches are stored in {run_folder}. Ctrl-C stops.\nTo come back to them, from anywhere: {again}"
    try:
        api.serve(
            run_folder,
            player or (),
            port=port,
            on_ready=lambda url: print(f"Open {url}\n{about}", flush=True),
            config=config,
            structured=structured or None,
            budget=budget,
            prices=flags.prices(price),
            key_envs=flags.key_envs(key_env),
        )
    except KeyboardInterrupt:
        fail(Status.INTERRUPTED, "Stopped.")
