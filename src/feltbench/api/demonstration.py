"""A short run among bots, which needs no key."""

from feltbench.api.playing import blocking, folder_for, reporter_for
from feltbench.api.stored import PathLike, Run
from feltbench.config.resolve import RunOptions, make_plan
from feltbench.runner.run import run_plan

# Chosen as an illustration: on these cards the third-best blackjack player loses the least money.
_SEED = "felt"
_TABLES: dict[str, tuple[list[str], RunOptions]] = {
    "blackjack": (["optimal", "basic", "dealer", "random"], {"seeds": 10}),
    "roulette": (["flat", "martingale", "pass", "random"], {"seeds": 5}),
    "holdem": (["tight", "maniac", "station"], {"seeds": 5, "options": {"hands": 10}}),
    "deal": (["greedy", "random"], {"seeds": 6}),
}


async def demo_async(out: PathLike | None = None, *, progress: bool = False) -> Run:
    folder = folder_for(out, "demo")
    with reporter_for(progress) as reporter:
        for game, (bots, arguments) in _TABLES.items():
            plan = make_plan(game, [f"bot:{bot}" for bot in bots], {**arguments, "seed": _SEED})
            await run_plan(plan, folder, reporter)
    return Run(folder)


def demo(out: PathLike | None = None, *, progress: bool = False) -> Run:
    return blocking(demo_async(out, progress=progress))
