from typing import Annotated

import typer

from feltbench.cli import flags


def command(
    folder: flags.RunFolder,
    commitment: Annotated[
        str | None, typer.Option(metavar="SHA256", help="A commitment that was published before play.")
    ] = None,
) -> None:
    """Check the commitment, redeal every card and replay every move."""
    from feltbench import api

    checked = api.open_run(folder).verify(commitment)
    for digest in checked.commitments:
        print(f"The seeds give the commitment {digest}")
    print(f"Verified. Matches: {checked.matches:,}. Decisions: {checked.decisions:,}. Nothing differs.")
    if checked.unplayed_seeds:
        print(f"Committed seeds with no finished match: {checked.unplayed_seeds:,}.")
    if checked.imported:
        print(f"Not verifiable, since they were imported: {checked.imported:,} matches.")
    if checked.other_versions:
        print(f"Not replayed, since their rules are of another version: {checked.other_versions:,} matches.")
    if checked.earlier_prompts:
        print(f"Matches whose prompts are an earlier release's, and were not compared: {checked.earlier_prompts:,}.")
    if checked.earlier_reader:
        print(f"Replies that an earlier release read, and whose moves stand as stored: {checked.earlier_reader:,}.")
    if checked.earlier_scores:
        print(f"Scores of an earlier grader or bot, which were not checked: {checked.earlier_scores:,}.")
