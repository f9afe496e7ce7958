"""The demo is short exams and a few matches among bots, which need no key."""

from feltbench.api.playing import blocking, folder_for, reporter_for
from feltbench.api.stored import PathLike, Run
from feltbench.config.arguments import RunOptions
from feltbench.config.resolve import make_plan
from feltbench.runner.run import run_plan

_SEED = "demo"
_QUESTIONS = 32
_SITTERS = ["bot:best", "bot:careless", "bot:simple", "bot:random"]
_TABLES: dict[str, tuple[list[str], RunOptions]] = {
    "blackjack": (["optimal", "basic", "dealer", "random"], {"seeds": 10}),
    "roulette": (["flat", "martingale", "pass", "random"], {"seeds": 5}),
    "holdem": (["tight", "maniac", "station"], {"seeds": 5, "options": {"hands": 10}}),
    "deal": (["greedy", "random"], {"seeds": 6}),
}


async def demo_async(out: PathLike | None = None, *, progress: bool = False) -> Run:
    """Have four bots sit the start of both standard exams, and others play matches of every game."""
    folder = folder_for(out, "demo")
    plans = [make_plan((), _SITTERS, {"questions": _QUESTIONS}, folder, exam=True)]
    # The other games' advanced exams would keep the user waiting while their solvers compile.
    plans.append(make_plan("blackjack", _SITTERS, {"advanced": True}, folder, exam=True))
    for game, (bots, arguments) in _TABLES.items():
        plans.append(make_plan(game, [f"bot:{bot}" for bot in bots], {**arguments, "seed": _SEED}, folder))
    with reporter_for(progress, noun=("question or match", "questions and matches")) as reporter:
        for plan in plans:
            await run_plan(plan, folder, reporter, announce=False)
    return Run(folder)


def demo(out: PathLike | None = None, *, progress: bool = False) -> Run:
    """Call `demo_async` from code that has no event loop."""
    return blocking(demo_async(out, progress=progress))
