"""A model's code runs in Monty, an interpreter that is given no files, network or environment to reach."""

from collections.abc import Iterable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from feltbench.core.calls import ToolCall, ToolResult
from feltbench.core.chance import hash_int
from feltbench.core.errors import InputError
from feltbench.match.tools import MEGABYTES, OUTPUT_CHARS, SECONDS, BadToolCall, code_of
from feltbench.players.spec import PlayerSpec

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty

_ERROR_CHARS = 2_000


class _Printed:
    def __init__(self) -> None:
        self.text = ""

    def __call__(self, stream: str, text: str) -> None:
        self.text += text[: OUTPUT_CHARS + 1 - len(self.text)]
        if len(self.text) > OUTPUT_CHARS:
            raise OverflowError


class Sandbox:
    def __init__(self, pool: "AsyncMonty") -> None:
        self._pool = pool

    async def run(self, call: ToolCall) -> ToolResult:
        """Return what the call's code prints. Whatever goes wrong in it is an error for the model to read."""
        try:
            printed, error = await self._execute(code_of(call))
        except BadToolCall as problem:
            printed, error = "", str(problem)
        text = "\n".join(filter(None, [printed.rstrip("\n"), error])) or "The code printed nothing."
        return ToolResult(call.id, text, bool(error))

    async def _execute(self, code: str, is_second_try: bool = False) -> tuple[str, str]:
        from pydantic_monty import MontyCrashedError, MontyError, MontyRuntimeError

        printed, out_of_time = _Printed(), f"Error: the code ran past its limit of {SECONDS} seconds."
        try:
            async with self._pool.checkout(
                limits={"max_feed_duration_secs": SECONDS, "max_memory": MEGABYTES * 2**20},
                # The same code gives the same result, so a run that was broken off ends as an unbroken one would.
                os_policy={"random_start": {"seed": hash_int(code) % 2**63}, "sleep": "zero"},
            ) as session:
                # A last expression's value would be copied out of the sandbox, whatever its size.
                await session.feed_run(f"{code}\npass", print_callback=printed)
        except MontyCrashedError as crash:
            # Ctrl-C or the system may have ended the worker, which is not the code's doing.
            if not crash.timed_out and not is_second_try:
                return await self._execute(code, is_second_try=True)
            error = out_of_time if crash.timed_out else "Error: the code crashed the interpreter."
        except MontyError as failure:
            error = (failure.display() if isinstance(failure, MontyRuntimeError) else str(failure))[-_ERROR_CHARS:]
            if "time limit exceeded" in str(failure):
                error = out_of_time
            elif "memory limit exceeded" in str(failure):
                error = f"Error: the code passed its limit of {MEGABYTES} MB of memory."
        else:
            error = ""
        if len(printed.text) > OUTPUT_CHARS:
            error = f"Error: the code passed its limit of {OUTPUT_CHARS:,} printed characters."
        return printed.text[:OUTPUT_CHARS], error


async def sandbox_for(players: Iterable[PlayerSpec], stack: AsyncExitStack) -> Sandbox | None:
    """Start a sandbox if any of the players is offered the tool. It ends with the stack."""
    if not any(player.has_tools for player in players):
        return None
    try:
        from pydantic_monty import AsyncMonty
    except ImportError:
        raise InputError('--tools python needs the "tools" extra. In a clone: pip install ".[tools]"') from None
    # The limit is on processor time, so that a busy machine does not cut a model's code short.
    return Sandbox(await stack.enter_async_context(AsyncMonty(execution_clock="cpu", request_timeout=10 * SECONDS)))
