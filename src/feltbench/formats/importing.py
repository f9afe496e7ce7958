"""Reading other people's results into a run: whole, or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from feltbench.config.resolve import options_by_game
from feltbench.core.errors import InputError
from feltbench.core.facts import facts_of
from feltbench.core.formats import Format
from feltbench.core.registry import format_names, game_of, load_format
from feltbench.store.database import FILE_NAME
from feltbench.store.writer import LOCK_NAME, RunWriter, write_run


def _format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    formats = [load_format(name) for name in format_names()]
    for file_format in formats:
        if path.suffix.lower() in file_format.suffixes:
            return file_format
    endings = ", ".join(suffix for file_format in formats for suffix in file_format.suffixes)
    raise InputError(f"Cannot tell what {path.name} holds. Import reads files that end in {endings}.")


@contextmanager
def _run_kept_only_on_success(folder: Path) -> Iterator[RunWriter]:
    had_folder, had_run, opened = folder.exists(), (folder / FILE_NAME).exists(), False
    try:
        with write_run(folder) as writer:
            opened = True
            yield writer
            writer.commit()
    except BaseException:
        if opened and not had_run:
            for file in (*folder.glob(f"{FILE_NAME}*"), folder / LOCK_NAME):
                file.unlink(missing_ok=True)
            if not had_folder:
                folder.rmdir()
        raise


def import_into(path: Path, folder: Path, options: Mapping[str, Any]) -> int:
    """Returns the number of matches in the file."""
    file_format = _format_of(path)
    by_game = options_by_game(file_format.games, options)
    matches = 0
    with _run_kept_only_on_success(folder) as writer:
        for record in file_format.read(path, by_game):
            writer.add(facts_of(record, game_of(record.spec).scoring))
            matches += 1
        if not matches:
            raise InputError(f"{path} holds no match.")
    return matches
