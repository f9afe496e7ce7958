from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import resumable


def command(
    folder: flags.RunFolder,
    bots: Annotated[bool, typer.Option("--bots", help="Where grading is slow, grade the bots' decisions too.")] = False,
    cluster: flags.Cluster = None,
) -> None:
    """Fill in the grades that a run lacks, or holds only from an older grader. It calls no model."""
    from feltbench import api
    from feltbench.analysis.formatting import plural

    with resumable():
        done = api.grade(folder, bots=bots, cluster=cluster, progress=True)
    if done.scored or done.reviewed:
        print(f"Scored {plural(done.scored, 'match', 'matches')}, and reviewed {plural(done.reviewed, 'seat')}.")
    else:
        print(f"Every finished match was already {'scored' if done.ungradable else 'graded'}.")
    for reason, matches in done.ungradable.items():
        print(f"The moves of {plural(matches, 'match', 'matches')} cannot be graded: {reason}.")
