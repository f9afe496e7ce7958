"""An export writes a run to a file, either whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from feltbench.analysis.boards.labels import display_label, player_labels
from feltbench.analysis.formatting import plural
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.records import Entrant, MatchRecord
from feltbench.formats.decisions import write_decisions
from feltbench.formats.protocol import format_names, load_format
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import RunReader

DECISIONS = "decisions"


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a stand-in for `path` in an empty folder, whose files are moved into place if all goes well."""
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


def _labelled(player: Entrant, label: str) -> Entrant:
    """A format may have room only for a name, so that must tell one model's conditions apart."""
    return replace(player, name=label, display_name=player.display_name and display_label(player, label))


def export_run(reader: RunReader, format_name: str, path: Path) -> list[str]:
    """Write the run in a format, and return notes for the user."""
    name = format_name.strip().lower()
    if name == DECISIONS:
        with staged(path) as file:
            write_decisions(reader, file)
        return []
    if name not in format_names():
        raise unknown_name("format", name, [*format_names(), DECISIONS])
    file_format = load_format(name)
    finished, labels = reader.finished_ids(), player_labels(reader)
    players = {player.key: _labelled(player, labels[player.key]) for player in reader.players()}
    ours = [spec for spec in reader.specs() if spec.game in file_format.games]
    matches = [spec for spec in ours if not spec.question]
    specs = {
        spec.id: replace(spec, players=tuple(players[player.key] for player in spec.players))
        for spec in matches
        if spec.id in finished
    }
    left_out = []
    if unfinished := len(matches) - len(specs):
        left_out.append(f"Left out: {plural(unfinished, 'unfinished match', 'unfinished matches')}.")
    if answers := len(ours) - len(matches):
        left_out.append(
            f"Left out: {plural(answers, 'answer')} to exam questions, which are single positions and not whole play. "
            f"`--format {DECISIONS}` exports them."
        )
    if not specs:
        problem = f"The {name} format holds {' or '.join(file_format.games)}, and {reader.folder} has no finished match"
        raise InputError(" ".join([f"{problem} of that.", *left_out]))

    def load(match_id: str) -> MatchRecord:
        return replace(reader.record(match_id), spec=specs[match_id])

    with staged(path) as file:
        return [*file_format.write(list(specs.values()), load, file), *left_out]
