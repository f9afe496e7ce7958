"""How long the value tables take from cold, and how fast rounds are then played and scored."""

import statistics
import subprocess
import sys
import time

from feltbench.core.chance import hash_hex
from feltbench.core.registry import load_game
from feltbench.match.selfplay import play_bots

COLD_SECONDS = 2.0
RULE_SETS = ({}, {"hit_soft_17": True}, {"decks": 1}, {"decks": 8, "blackjack_pays": 1.2})
MATCHES = 1_400
_REPEATS = 3

_COLD = """
import time
from feltbench.core.registry import load_game
calculator = load_game("blackjack", {options!r}).scoring.calculator
start = time.perf_counter()
value = calculator.game_value()
print(time.perf_counter() - start, value)
"""


def from_cold(options):
    """Seconds to value all 550 openings in a new process, and the game's value."""
    child = subprocess.run([sys.executable, "-c", _COLD.format(options=options)], capture_output=True, check=True)
    return tuple(map(float, child.stdout.split()))


def throughput(bot):
    """Rounds, and the CPU seconds spent playing and scoring them once the tables are built."""
    game = load_game("blackjack")
    game.scoring.calculator.game_value()
    rounds, playing, scoring = 0, 0.0, 0.0
    for match in range(MATCHES):
        start = time.process_time()
        record = play_bots(game, hash_hex(f"speed:{match}"), [bot])
        played = time.process_time()
        rounds += game.scoring.score(record).seats[0].weight
        playing += played - start
        scoring += time.process_time() - played
    return round(rounds), playing, scoring


def main():
    slowest = 0.0
    for options in RULE_SETS:
        times, values = zip(*(from_cold(options) for _ in range(_REPEATS)), strict=True)
        seconds = statistics.median(times)
        slowest = max(slowest, seconds)
        print(f"tables for {options or 'the default rules'}: {seconds:.2f} s from cold, value {values[0]:+.6f}")
    for bot in ("basic", "random"):
        rounds, playing, scoring = throughput(bot)
        print(f"{bot}: {rounds:,} rounds played in {playing:.1f} s and scored in {scoring:.1f} s of CPU")
    return int(slowest > COLD_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
