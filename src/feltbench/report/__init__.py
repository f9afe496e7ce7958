"""The report: a static site that opens from disk, with a leaderboard for each game and a replay of every match."""

from pathlib import Path

from feltbench.core.gc_tuning import collecting_seldom
from feltbench.report.addresses import INDEX
from feltbench.report.output import write_files
from feltbench.report.site import Site
from feltbench.store.reader import read_run

__all__ = ["write_report"]


def write_report(run_folder: Path, out: Path) -> Path:
    """Write the report of a run into the folder `out`, over an earlier one if there is one. Returns its first page."""
    with collecting_seldom(), read_run(run_folder) as reader:
        site = Site(run_folder, reader)
        write_files(out, ((path, site.file(path, reader)) for path in site.paths()))
    return out / INDEX
