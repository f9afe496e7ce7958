"""Processor time and peak memory of importing hand histories, as a file grows and as its names do."""

import os
import random
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import feltbench
from benchmarks.commands import measure

SEATS = 6
CASES = [(2, 100), (2, 1_000), (25, 1_000)]
"""Megabytes, and names."""
MOST_GROWTH = 1.5


def bots_hands(folder):
    options = {"seats": SEATS, "hands": 50}
    run = feltbench.run("holdem", "bot:loose", against="bot:tight", out=folder, seed="s", seeds=1, options=options)
    run.export("phh", folder / "hands.phhs")
    return re.split(r"(?m)^\[\d+\]\n", (folder / "hands.phhs").read_text(encoding="utf-8"))[1:]


def write_history(path, hands, megabytes, names):
    dice, count = random.Random(0), 0
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < megabytes * 1e6:
            hand, count = hands[count % len(hands)], count + 1
            players = [f"player {number}" for number in dice.sample(range(names), SEATS)]
            file.write(f"[{count}]\n" + re.sub(r"(?m)^players = .*", f"players = {players}", hand))
    return count


def cost(*command):
    before = sum(os.times()[2:4])
    megabytes = measure(*command).megabytes
    return sum(os.times()[2:4]) - before, megabytes


def main():
    imports = []
    with TemporaryDirectory() as scratch:
        hands = bots_hands(Path(scratch, "bots"))
        for megabytes, names in CASES:
            path, run = Path(scratch, "history.phhs"), Path(scratch, f"{megabytes}-{names}")
            count = write_history(path, hands, megabytes, names)
            imports.append(cost("import", path, "-o", run))
            line = "import {:.1f} s, {:.0f} MB; leaderboard {:.1f} s, {:.0f} MB"
            figures = line.format(*imports[-1], *cost("leaderboard", run))
            print(f"{megabytes} MB, {count:,} hands, {names:,} names: {figures}", flush=True)
    few_names, many_names, large = imports
    return many_names[0] > MOST_GROWTH * few_names[0] or large[1] > MOST_GROWTH * many_names[1]


if __name__ == "__main__":
    sys.exit(main())
