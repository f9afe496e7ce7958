"""This measures the time and peak memory of importing PokerStars text, and of ranking what was imported.

Usage: python -m benchmarks.hand_histories [HANDS]
"""

import os
import random
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import measure
from benchmarks.pokerstars_text import hand_text
from feltbench.core.registry import load_game
from feltbench.games.holdem.engine.ledger import split_hands
from feltbench.match.selfplay import play_bots

HANDS = 100_000
DEALS = 5_000
CASES = {"heads-up, all cards known": (2, 10, None), "six seats, one player's cards": (6, 1_000, 0)}
"""Each has its seats, its number of names, and the one seat whose cards are dealt face up."""
LEAST_SPEED, MOST_MEGABYTES = 1_000, 300
PEER_HANDS = 200


def write_history(path, hands, seats, names, hero):
    record = play_bots(load_game("holdem", {"seats": seats, "hands": DEALS}), "s", (["loose", "tight"] * 3)[:seats])
    deals, dice = split_hands(record.events()), random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(hands):
            players = [f"player {name}" for name in dice.sample(range(names), seats)]
            file.write(hand_text(deals[number % len(deals)], players, number + 1, cents=True, hero=hero))


def cost(*command):
    """Return a command's seconds on the clock, its processor seconds over all cores, and its peak megabytes."""
    before = sum(os.times()[2:4])
    seconds, megabytes = measure(*command)
    return seconds, sum(os.times()[2:4]) - before, megabytes


def pokerkit_speed(path):
    """Return how many hands a second PokerKit converts, which is less work: it scores and stores nothing."""
    from pokerkit import HandHistory

    with path.open(encoding="utf-8") as file:
        text = "\n\n\n".join(file.read(10**6).split("\n\n\n")[:PEER_HANDS]) + "\n\n\n"
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        converted = sum(1 for _ in HandHistory.from_pokerstars(text))
    return converted / (time.process_time() - started)


def main():
    hands, missed = int(sys.argv[1]) if sys.argv[1:] else HANDS, False
    for case, table in CASES.items():
        with TemporaryDirectory() as scratch:
            path, run = Path(scratch, "hands.txt"), Path(scratch, "run")
            write_history(path, hands, *table)
            (seconds, work, megabytes), (_, ranking, peak) = cost("import", path, "-o", run), cost("leaderboard", run)
            print(
                f"{hands:,} hands, {case}: {hands / seconds:,.0f} a second in {megabytes:.0f} MB, "
                f"or {hands / work:,.0f} a processor second (PokerKit {pokerkit_speed(path):,.0f}); "
                f"leaderboard {ranking:.1f} s, {peak:.0f} MB",
                flush=True,
            )
        missed |= hands / seconds < LEAST_SPEED or peak > MOST_MEGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
