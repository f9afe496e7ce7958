"""Any program can be a player: it gets the prompt on standard input, and prints its reply."""

import asyncio
import json
import os
import re
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryDirectory, TemporaryFile

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError
from feltbench.core.text import printable
from feltbench.players.backend import Fault, Request
from feltbench.players.models.keys import Scrubber
from feltbench.players.reported import is_report, plain_reply, reported_reply

MAX_OUTPUT_BYTES = 16 * 2**20

_CHUNK_BYTES = 2**16
_WATCH_SECONDS = 0.2
_QUOTED_CHARS = 300
_CANNOT_START = (126, 127)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SECRET_WORD = re.compile(r"""(?:key|token|secret|password|bearer)["']?[= :]+["']?([^\s"']+)""", re.IGNORECASE)


class CommandBackend:
    """It runs the command through the shell once for each request, in a new and empty folder."""

    def __init__(self, command: str, max_tokens: int) -> None:
        self._command = command
        self.max_tokens = max_tokens
        # A program may print its own keys, which it has from the environment or from its command line.
        inherited = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
        self._scrub = Scrubber([*inherited, *_SECRET_WORD.findall(command)])

    async def complete(self, request: Request) -> Reply:
        prompt = "\n\n".join(
            f"Your reply:\n{said.text}" if said.role == "assistant" else said.text for said in request.messages
        )
        started = time.perf_counter()
        try:
            status, output, errors = await _run(self._command, f"{prompt}\n".encode(errors="replace"))
        except OSError as error:
            raise Fault("server", f"Its command could not be started: {error.strerror}.") from None
        if status:
            raise self._fault(status, errors or output)
        return replace(_reply_in(self._scrub.reply(output)), latency_ms=(time.perf_counter() - started) * 1000)

    def _fault(self, status: int, said: str) -> Fault:
        said = printable(" ".join(self._scrub.error(said).split()))[-_QUOTED_CHARS:].rstrip(".")
        ending = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
        message = f"Its command {ending}{said and ': '}{said}."
        if status in _CANNOT_START or "No such file" in said:
            return Fault("not_found", f"{message} It runs in an empty folder, so name any file by its full path.")
        return Fault("server", message, may_be_billed=True)

    async def aclose(self) -> None:
        """No process outlives its call, so there is nothing to close."""


def _reply_in(output: str) -> Reply:
    """Read a report that is all of the output or its last line. Any other output is the reply itself."""
    output = output.strip()
    for text in (output, output.rpartition("\n")[2]):
        try:
            if is_report(report := json.loads(text)):
                return reported_reply(report)
        except InputError as error:
            raise Fault("bad_request", f"Its command's report cannot be read. {error}", may_be_billed=True) from None
        except (ValueError, RecursionError):
            continue
    return plain_reply(output)


async def _run(command: str, prompt: bytes) -> tuple[int, str, str]:
    """Return the command's exit status, its output, and the end of its standard error."""
    with TemporaryDirectory(prefix="feltbench-", ignore_cleanup_errors=True) as folder, TemporaryFile() as stdin:
        stdin.write(prompt)
        stdin.seek(0)
        # In a session of its own, Ctrl-C does not cut short a call that is paid for, and its children can be ended.
        process = await asyncio.create_subprocess_shell(
            command, stdin=stdin, stdout=PIPE, stderr=PIPE, cwd=folder, start_new_session=True
        )
        assert process.stdout and process.stderr
        errors, watch = asyncio.create_task(_tail(process.stderr)), asyncio.create_task(_kill_on_exit(process))
        try:
            output = await _whole(process.stdout)
            status = await process.wait()
            return status, output.decode("utf-8-sig", "replace"), (await errors).decode(errors="replace")
        finally:
            _kill(process)
            errors.cancel()
            watch.cancel()
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(_tail(process.stdout), process.wait()), 1)


async def _whole(stream: asyncio.StreamReader) -> bytearray:
    data = bytearray()
    while chunk := await stream.read(_CHUNK_BYTES):
        data += chunk
        if len(data) > MAX_OUTPUT_BYTES:
            raise Fault("broken_reply", f"Its command printed over {MAX_OUTPUT_BYTES:,} bytes.", may_be_billed=True)
    return data


async def _tail(stream: asyncio.StreamReader) -> bytes:
    data = b""
    while chunk := await stream.read(_CHUNK_BYTES):
        data = (data + chunk)[-_CHUNK_BYTES:]
    return data


async def _kill_on_exit(process: Process) -> None:
    """A helper that the command leaves running would hold its output open, and `wait` waits for that too."""
    while process.returncode is None:
        await asyncio.sleep(_WATCH_SECONDS)
    await asyncio.sleep(_WATCH_SECONDS)
    _kill(process)


def _kill(process: Process) -> None:
    """End the command and whatever it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
