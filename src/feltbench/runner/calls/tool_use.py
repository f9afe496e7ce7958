"""When a reply calls the tool, its code is run and the player is asked again with the results."""

from collections.abc import Awaitable, Callable, Sequence

from feltbench.core.calls import Reply, ToolResult
from feltbench.match.facts import Fact
from feltbench.match.stepper import Stepper
from feltbench.match.tools import CALLS, USED_UP
from feltbench.players.sandbox import Sandbox


async def run_tools(
    stepper: Stepper,
    reply: Reply,
    sandbox: Sandbox | None,
    commit: Callable[[Sequence[Fact]], Awaitable[None]] | None = None,
    stored: Sequence[ToolResult] = (),
) -> None:
    """Run each of a reply's calls that has no `stored` result, and commit its result before anything uses it."""
    assert sandbox is not None
    results = list(stored)
    for place, call in enumerate(reply.tool_calls[len(stored) :], len(stored)):
        is_allowed = stepper.prompt.tool_calls + place < CALLS
        results.append(await sandbox.run(call) if is_allowed else ToolResult(call.id, USED_UP, is_error=True))
        if commit:
            await commit([stepper.tool_ran(place, results[-1])])
    stepper.give_results(reply, results)
