"""On 16 subgames that an independent solver solved: the gap in value, and the CPU time to reach 0.3% of the pot.

The peer's times were taken on the same kind of machine. Ours count reading the ranges and building the tree.
"""

import csv
import statistics
import sys
import time
from pathlib import Path

from feltbench.games.holdem.solver.ranges import read_cards, read_range
from feltbench.games.holdem.solver.solving import Solver
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Betting

SOLVED = Path(__file__).parents[1] / "tests" / "data" / "holdem_solved.csv"
PEER_TARGET = 0.003
LARGEST_GAP = 0.001
MOST_TIMES_THE_PEER = 2
REPEATS = 3


def timed(row):
    started = time.process_time()
    ranges = read_range(row["first"]), read_range(row["second"])
    betting = Betting(int(row["pot"]), int(row["stack"]), (0.5, 1), ())
    solver = Solver(Subgame(read_cards(row["board"], "board"), ranges, betting))
    solver.solve(PEER_TARGET)
    return time.process_time() - started, solver


def main():
    rows = list(csv.DictReader(SOLVED.read_text().splitlines()))
    timed(rows[0])
    ratios, gaps = [], []
    print("board           to 0.3%    peer  ratio   to the end  gap, % of the pot")
    for row in rows:
        seconds, solver = min((timed(row) for _ in range(REPEATS)), key=lambda run: run[0])
        started = time.process_time()
        solver.solve()
        in_all, peer = seconds + time.process_time() - started, float(row["peer_cpu_s"])
        ratios.append(seconds / peer)
        gaps.append(abs(solver.value - float(row["first_value"])) / int(row["pot"]))
        print(f"{row['board']:15} {seconds:7.3f} {peer:7.3f} {ratios[-1]:6.2f} {in_all:12.3f} {gaps[-1]:8.4%}")
    print(f"ratio: geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    print(f"largest gap: {max(gaps):.4%} of the pot")
    return int(max(gaps) > LARGEST_GAP or statistics.geometric_mean(ratios) > MOST_TIMES_THE_PEER)


if __name__ == "__main__":
    sys.exit(main())
