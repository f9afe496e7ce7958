from feltbench.cli import flags
from feltbench.cli.status import resumable


def command(out: flags.NewFolder = None) -> None:
    """Have bots sit both exams and play every game, and write the report. It needs no key."""
    from feltbench import api
    from feltbench.cli.boards import print_headlines

    with resumable():
        run = api.demo(out, progress=True)
    print_headlines(run.folder)
    print("bot:best is the answer key, bot:careless gives a quarter of its answers at random,")
    print("and bot:simple follows each game's rule of thumb. Bots also played matches of each game.")
    print("To see whole Hold'em strategies beside the solver's, make a report of this:")
    print("  feltbench exam --advanced holdem -p bot:simple --questions 2")
    print(f"Open the report: {run.report(run.folder / 'report')}")
    print(f"Every board: feltbench leaderboard {flags.quoted(run.folder)}")
