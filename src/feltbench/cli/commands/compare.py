from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import tell
from feltbench.core.errors import CheckFailed, InputError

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
            "--fail-if-worse",
            help="Exit with 1 unless fresh evidence shows that A is within the margin of B, or better.",
        ),
    ] = False,
    reuse_answers: Annotated[
        bool, typer.Option("--reuse-answers", help="Let the gate count A's earlier answers, since A has not changed.")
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

    if reuse_answers and not fail_if_worse:
        raise InputError("--reuse-answers is for the gate. Give --fail-if-worse too.")
    run = api.open_run(folder)
    gate = run.gate(a, b, game=game, margin=margin, reuse_answers=reuse_answers) if fail_if_worse else None
    comparisons = gate.comparisons if gate else run.compare(a, b, game=game, margin=margin)
    if as_json:
        print_json([asdict(comparison) for comparison in comparisons])
    else:
        _print(comparisons)
    if gate and not gate.passed:
        raise CheckFailed("\n".join(gate.reasons))
    if gate:
        tell("\n".join([f"Passed: {a} is within the margin of {b}, or better.", *gate.bounds]))
