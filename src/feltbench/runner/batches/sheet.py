"""An answer sheet is a batch provider whose requests and replies are files in the run's folder."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from feltbench.analysis.formatting import plural
from feltbench.core.calls import Reply
from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, Paused, brief
from feltbench.core.text import printable
from feltbench.players.backend import Fault, Request
from feltbench.players.models.batch.base import BatchLine, Ended, Send
from feltbench.players.models.batch.sheet_files import (
    outcome_of,
    read_replies,
    request_body,
    request_line,
    request_settings,
)
from feltbench.players.models.calling.faults import ProviderError
from feltbench.players.spec import PlayerSpec
from feltbench.store import sheets
from feltbench.store.journal import Journal
from feltbench.store.writer import RunWriter

_ID_CHARS = 24


def _file(folder: Path, sheet: str, part: str) -> Path:
    return folder / "sheets" / f"{sheet}.{part}.jsonl"


def write_requests(writer: RunWriter, sheet: str) -> None:
    """Write all of a sheet's open requests. They are in the order of their ids, which is a random one."""
    path = _file(writer.folder, sheet, "requests")
    path.parent.mkdir(exist_ok=True)
    # Whoever reads the file meanwhile sees the old one or the new one, and never a part.
    draft = path.with_name(f".{path.name}")
    with draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(request_line(*request) for request in sheets.open_requests(writer, sheet))
    draft.replace(path)


def take_replies(writer: RunWriter, sheet: str, warn: Callable[[str], None]) -> None:
    """Store the new replies in a sheet's file. If any line is wrong, raise `InputError` and change nothing."""
    path, known = _file(writer.folder, sheet, "replies"), sheets.replies_by_id(writer, sheet)
    new, lines, failed = {}, {}, {}
    for line, custom_id, record, outcome in read_replies(path) if path.exists() else ():
        where = f"{path}, line {line}"
        if custom_id not in known:
            raise InputError(
                f"{where}: No request of this sheet has the id {brief(custom_id)}. Mend or remove that line, "
                "and the same command reads the rest."
            )
        if isinstance(outcome, ProviderError):
            failed[custom_id] = line
        elif (earlier := known[custom_id]) is None:
            known[custom_id] = new[custom_id] = record
            lines[custom_id] = line
        elif not isinstance(first := outcome_of(earlier), Reply) or first.text.strip() != outcome.text.strip():
            other = f"the one on line {lines[custom_id]}" if custom_id in lines else "the one that was read before"
            raise InputError(
                f"{where}: This reply to {custom_id} differs from {other}, and a request takes only one. "
                f"Remove {'one of them' if custom_id in lines else 'this line'}, and the same command reads the rest."
            )
    sheets.add_replies(writer, new)
    writer.commit()
    if unanswered := [line for custom_id, line in failed.items() if known[custom_id] is None]:
        warn(
            f"{path} has an error or no answer for {plural(len(unanswered), 'request')}, first on line "
            f"{min(unanswered)}. They stay open."
        )
    if known:
        write_requests(writer, sheet)


class Sheet:
    """The run's store holds what a hosted provider would hold: each request, and its reply once that is read."""

    most_lines = most_bytes = math.inf
    max_tokens = 0
    has_labels = True
    is_waited_for = False

    def __init__(self, player: PlayerSpec, journal: Journal) -> None:
        self._player = player
        self._journal = journal

    async def complete(self, request: Request, send: Send) -> Reply:
        settings = request_settings(self._player) | ({"structured": True} if request.schema else {})
        record, sent = await send(BatchLine(request_body(self._player, request), sent=settings))
        if isinstance(reply := outcome_of(record), ProviderError):
            raise self.fault_of(reply)
        return replace(reply, text=reply.text.encode(errors="replace").decode(), sent=sent)

    def line_id(self, label: str, number: int) -> str:
        # The label is random and stays in the store, so an id tells nothing of its question or its place.
        return hash_hex(f"{label}-{number}")[:_ID_CHARS]

    async def submit(self, label: str, lines: Sequence[BatchLine]) -> str:
        async with self._journal.alone() as writer:
            bodies = {self.line_id(label, number): line.body for number, line in enumerate(lines)}
            sheets.add_requests(writer, self._player.sheet, label, bodies)
            writer.commit()
            write_requests(writer, self._player.sheet)
        return label

    async def candidates(self, label: str, lines: int, begun_at: float) -> list[str]:
        async with self._journal.alone() as writer:
            return [label] if sheets.replies_in_batch(writer, label) else []

    async def ended(self, batch_id: str, like: BatchLine) -> Ended:
        async with self._journal.alone() as writer:
            replies = sheets.replies_in_batch(writer, batch_id)
        if not replies:
            return Ended({}, Fault("broken_reply", "The run no longer holds this request."))
        requests, answers = (_file(self._journal.folder, self._player.sheet, part) for part in ("requests", "replies"))
        waiting = Paused(f"Answer the requests in {requests}, and put the replies in {answers}.")
        return Ended({custom_id: record for custom_id, record in replies.items() if record}, waiting)

    def fault_of(self, failure: ProviderError) -> Fault:
        return Fault(failure.kind, printable(failure.said))
