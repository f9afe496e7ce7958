import sys
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import Status

_STATUS_OF = {"setup": Status.BAD_INPUT, "auth": Status.PAUSED, "unreachable": Status.PAUSED}


def command(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="GAME...", help="The games to be played; by default all four.")
    ] = None,
    player: flags.Players = None,
    config: flags.ConfigFile = None,
    wordings: flags.Wordings = None,
    structured: flags.Structured = False,
    tools: flags.Tools = None,
    stream: flags.Stream = None,
    system_message: flags.SystemMessage = None,
    temperature: flags.Temperature = None,
    max_tokens: flags.MaxTokens = None,
    reasoning_effort: flags.ReasoningEffort = None,
    timeout: flags.Timeout = None,
    price: flags.Prices = None,
    key_env: flags.KeyEnvs = None,
) -> None:
    """Ask each model one real prompt, and fail if a run would."""
    from feltbench import api
    from feltbench.cli.output import print_line

    checks = api.check_players(player or (), games=games or (), **flags.run_options(locals()))
    for check in checks:
        print_line(f"{check.player}: {'failed' if check.problem else 'ok'}", "bold")
        for finding in check.findings:
            print_line(f"  {finding}")
    sys.exit(min((_STATUS_OF.get(check.problem, Status.CHECK_FAILED) for check in checks if check.problem), default=0))
