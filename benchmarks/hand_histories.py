"""This measures the time and peak memory of importing PokerStars text, and of ranking what was imported.

Usage: python -m benchmarks.hand_histories [HANDS]
"""

import os
import random
import sys
import time
import warnings
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import measure
from benchmarks.pokerstars_text import hand_text
from feltbench.core.registry import load_game
from feltbench.games.holdem.engine.ledger import split_hands
from feltbench.match.selfplay import play_bots

HANDS = 100_000
DEALS = 5_000
CASES = {
    "heads-up, all cards known, zipped in files of 100": (2, 10, None, 100),
    "six seats, one player's cards, in one file": (6, 1_000, 0, None),
}
"""Each has its seats, its number of names, the one seat whose cards are dealt face up, and its hands in a file."""
LEAST_SPEED, MOST_MEGABYTES = 1_000, 300
PEER_HANDS = 200


def hand_texts(hands, seats, names, hero):
    record = play_bots(load_game("holdem", {"seats": seats, "hands": DEALS}), "s", (["loose", "tight"] * 3)[:seats])
    deals, dice = split_hands(record.events()), random.Random(0)
    for number in range(hands):
        players = [f"player {name}" for name in dice.sample(range(names), seats)]
        yield hand_text(deals[number % len(deals)], players, number + 1, cents=True, hero=hero)


def write_history(folder, texts, hands_a_file):
    if not hands_a_file:
        (path := folder / "hands.txt").write_text("".join(texts), encoding="utf-8")
        return path
    with zipfile.ZipFile(path := folder / "hands.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for start in range(0, len(texts), hands_a_file):
            archive.writestr(f"{start}.txt", "".join(texts[start : start + hands_a_file]))
    return path


def cost(*command):
    """Return a command's seconds on the clock, its processor seconds over all cores, and its peak megabytes."""
    before = sum(os.times()[2:4])
    seconds, megabytes = measure(*command)
    return seconds, sum(os.times()[2:4]) - before, megabytes


def pokerkit_speed(texts):
    """Return how many hands a second PokerKit converts, which is less work: it scores and stores nothing."""
    from pokerkit import HandHistory

    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        converted = sum(1 for _ in HandHistory.from_pokerstars("".join(texts[:PEER_HANDS])))
    return converted / (time.process_time() - started)


def main():
    hands, missed = int(sys.argv[1]) if sys.argv[1:] else HANDS, False
    for case, (*table, hands_a_file) in CASES.items():
        with TemporaryDirectory() as scratch:
            texts, run = list(hand_texts(hands, *table)), Path(scratch, "run")
            seconds, work, megabytes = cost("import", write_history(Path(scratch), texts, hands_a_file), "-o", run)
            _, ranking, peak = cost("leaderboard", run)
            print(
                f"{hands:,} hands, {case}:\n"
                f"  imported at {hands / seconds:,.0f} a second, or {hands / work:,.0f} a processor second "
                f"(PokerKit {pokerkit_speed(texts):,.0f}), with {megabytes:.0f} MB in the largest process\n"
                f"  ranked in {ranking:.1f} processor seconds and {peak:.0f} MB",
                flush=True,
            )
        missed |= hands / seconds < LEAST_SPEED or peak > MOST_MEGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
