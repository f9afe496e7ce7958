"""How soon the standard exam makes its first call, and how its time and memory grow with the questions."""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import measure
from tests.support.server import StandIn, legal_move

MOST_SECONDS_TO_FIRST_CALL = 3
# Ten times the questions of these ship solved, so that solving is not what is timed.
GROWING = ("blackjack", "roulette")
QUESTIONS = 200
GROWTH = 10


def sit(folder, *arguments):
    """Seconds to the first call, the number of calls, and the cost of the whole command."""
    times = []

    def answer(call):
        times.append(time.perf_counter())
        return legal_move(call)

    with StandIn(answer, record=False) as server:
        started = time.perf_counter()
        cost = measure("exam", *arguments, "-p", f"m@{server.url}", "--concurrency", 64, "-o", folder)
    return times[0] - started, len(times), cost


def main():
    with tempfile.TemporaryDirectory() as scratch:
        first, calls, whole = sit(Path(scratch, "standard"))
        print(f"Standard exam: first call after {first:.1f} s; {calls:,} calls in {whole.seconds:.1f} s")
        costs = []
        for questions in (QUESTIONS, GROWTH * QUESTIONS):
            _, calls, cost = sit(Path(scratch, str(questions)), *GROWING, "--questions", questions)
            print(f"{questions:,} questions a game: {calls:,} calls, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
            costs.append(cost)
    linear = all(large <= GROWTH * small for small, large in zip(*costs, strict=True))
    return 0 if first <= MOST_SECONDS_TO_FIRST_CALL and linear else 1


if __name__ == "__main__":
    sys.exit(main())
