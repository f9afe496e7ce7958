"""Writing a run to a file: whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from feltbench.analysis.formatting import plural
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.registry import format_names, load_format
from feltbench.formats.decisions import write_decisions
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import RunReader

DECISIONS = "decisions"


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A stand-in for `path` in an empty folder, whose files are moved into place if all goes well."""
    if path.is_dir() or path.name.startswith(FILE_NAME):
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'the name of a run'}. Name another file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".feltbench-", dir=path.parent) as staging:
            yield Path(staging, path.name)
            for file in sorted(Path(staging).iterdir()):
                file.replace(path.parent / file.name)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def export_run(reader: RunReader, format_name: str, path: Path) -> list[str]:
    """Returns notes for the user."""
    name = format_name.strip().lower()
    if name == DECISIONS:
        with staged(path) as file:
            write_decisions(reader, file)
        return []
    if name not in format_names():
        raise unknown_name("format", name, [*format_names(), DECISIONS])
    file_format = load_format(name)
    finished = reader.finished_ids()
    ours = [spec for spec in reader.specs() if spec.game in file_format.games]
    specs = [spec for spec in ours if spec.id in finished]
    if not specs:
        games = " or ".join(file_format.games)
        raise InputError(f"The {name} format holds {games}, and {reader.folder} has no finished match of that.")
    with staged(path) as file:
        notes = file_format.write(specs, reader.record, file)
    if unfinished := len(ours) - len(specs):
        notes.append(f"Left out: {plural(unfinished, 'unfinished match', 'unfinished matches')}.")
    return notes
