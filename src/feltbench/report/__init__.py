"""The report is a static site that opens from disk, with every board, and every match and answer behind them."""

from pathlib import Path

from feltbench.core.errors import InputError
from feltbench.core.speed.gc_tuning import collecting_seldom
from feltbench.report.addresses import INDEX
from feltbench.report.output import write_files
from feltbench.report.public import read_for_public, warn_of_short_seeds
from feltbench.report.site import Site
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import read_run

__all__ = ["write_report"]


def write_report(run_folder: Path, out: Path, public: bool = False) -> Path:
    """Write the report of a run into the folder `out`, over any earlier one, and return its first page.

    A `public` one has the boards, charts and method, and nothing of any single match or question.
    """
    with collecting_seldom(), (read_for_public if public else read_run)(run_folder) as reader:
        if public and (out / FILE_NAME).exists():
            raise InputError(f"{out} holds a run, with all its seeds. Give a public report a folder of its own.")
        write_files(out, Site(run_folder, reader, public=public).files(reader))
        if public:
            warn_of_short_seeds(reader)
    return out / INDEX
