from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import tell
from feltbench.core.errors import CheckFailed

if TYPE_CHECKING:
    from feltbench.analysis.comparisons.comparison import Comparison


def _print(comparisons: Sequence["Comparison"]) -> None:
    from feltbench.analysis.formatting import capital, figure, span
    from feltbench.cli.output import print_line

    for comparison in comparisons:
        print_line(comparison.title, "bold")
        print_line(comparison.summary)
        for gap in comparison.habits.values():
            print_line(
                f"{capital(gap.label)}, beyond the expected rate: {figure('{:+.1%}', gap.difference)} "
                f"(95% interval {span('{:+.1%}', gap.low, gap.high)})."
            )
        print_line(comparison.verdict)
        print_line()


def command(
    folder: flags.RunFolder,
    a: Annotated[str, typer.Argument(metavar="A", help="A player's name; for the gate, the new one.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another player's name; for the gate, the old one.")],
    fail_if_worse: Annotated[
        bool,
        typer.Option(
            "--fail-if-worse", help="Exit with 1 if A is surely worse by more than the margin, unranked or unfinished."
        ),
    ] = False,
    margin: Annotated[
        float | None,
        typer.Option(
            parser=flags.number, metavar="X", help="A gap in score too small to matter; each game has its own."
        ),
    ] = None,
    game: Annotated[str | None, typer.Option("--game", metavar="GAME", help="Only this game, or overall.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show the difference between two players, and whether it is settled."""
    from feltbench import api
    from feltbench.cli.output import print_json

    run = api.open_run(folder)
    gate = run.gate(a, b, game=game, margin=margin) if fail_if_worse else None
    comparisons = gate.comparisons if gate else run.compare(a, b, game=game, margin=margin)
    if as_json:
        print_json([asdict(comparison) for comparison in comparisons])
    else:
        _print(comparisons)
    if gate and not gate.passed:
        raise CheckFailed("\n".join(gate.reasons))
    if gate:
        tell(f"Passed: {a} is not surely worse than {b} by more than the margin.")
