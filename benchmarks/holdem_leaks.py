"""This checks that leaks add up to winnings, that a planted leak is found on its street, and that grading is quick.

Usage: python -m benchmarks.holdem_leaks [SEEDS]
"""

import sys
import time

import numpy as np

import feltbench
from benchmarks.holdem_luck import standard_error
from benchmarks.holdem_styles import STYLES, giving_up
from feltbench.analysis.statistics.leaks import leak_sizes
from feltbench.core.chance import hash_hex
from feltbench.core.registry import load_game
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.match.selfplay import play_bots

SEEDS, HANDS = 250, 2
"""Each seed is played from both seats, so these give 1,000 graded hands."""
UNGRADED_FOR_EACH = 10
MOST_SQUARED_GAPS = 20.1
"""Eight squared gaps, in standard errors, add up to 8 on average, and by chance to more than this one time in 100."""
MOST_SECONDS, MOST_MS_A_STEP = 60, 50


def play(game, bot, label, seeds):
    """Yield each match of a bot against the house, with the bot's seat."""
    game.bots = {**game.bots, "player": bot}
    for number in range(seeds):
        for seat, bots in enumerate((["player", "house"], ["house", "player"])):
            yield play_bots(game, hash_hex(f"{label}:{number}"), bots), seat


def graded(game, name, bot, seeds):
    """Return the bot's leaks, its score on each seed, and the processor seconds that 1,000 hands take to grade."""
    matches, started = list(play(game, bot, f"leaks:{name}", seeds)), time.process_time()
    scores = [(record.spec.seed, game.scoring.score(record).seats[seat]) for record, seat in matches]
    seconds = (time.process_time() - started) * 1000 / (len(matches) * HANDS)
    leaks = leak_sizes(game.scoring.metric, [(seed, score.tallies) for seed, score in scores])
    return leaks, np.reshape([score.score for _, score in scores], (-1, 2)).mean(axis=1), seconds


def gap_and_seconds(game, name, bot, seeds):
    """Return how far a style's leaks are from its winnings, in standard errors, and the time to grade 1,000 hands."""
    leaks, scores, seconds = graded(game, name, bot, seeds)
    others = play(game, bot, f"real:{name}", seeds * UNGRADED_FOR_EACH)
    won = [record.result.payoffs[seat] / HANDS for record, seat in others]
    real = np.reshape(won, (-1, 2)).mean(axis=1)
    total = sum(leaks[part.name].value for part in game.scoring.metric.leaks.parts if part.name in leaks)
    gap = (total - real.mean()) / np.hypot(standard_error(scores), standard_error(real))
    print(
        f"{name:16} leaks {total:+6.0f} ± {1.96 * standard_error(scores):3.0f}  "
        f"winnings {real.mean():+6.0f} ± {1.96 * standard_error(real):3.0f}  gap {gap:+.1f} SE  "
        f"variance cut {np.var(won) / 2 / scores.var():5.1f}  {seconds:.0f} s for 1,000 hands",
        flush=True,
    )
    return gap, seconds


def all_add_up(game, seeds):
    """Each style has deals of its own, so that the gaps are independent and can be judged together."""
    print(f"bb/100 with 95% intervals. Winnings are from {UNGRADED_FOR_EACH} times as many hands, on other deals.")
    gaps, seconds = np.array([gap_and_seconds(game, name, bot, seeds) for name, bot in STYLES.items()]).T
    print(f"The squared gaps add up to {gaps @ gaps:.1f}, where chance alone gives {len(gaps)} on average.", flush=True)
    return gaps @ gaps < MOST_SQUARED_GAPS and max(seconds) < MOST_SECONDS


def is_found(game, street, seeds):
    leaks = graded(game, street, giving_up(street), seeds)[0]
    by_street = {name: leaks[name] for name in STREETS.values() if name in leaks}
    figures = "  ".join(f"{name} {it.value:+.0f} ({it.low:+.0f} to {it.high:+.0f})" for name, it in by_street.items())
    print(f"giving up {street:8} {figures}", flush=True)
    return [name for name, size in by_street.items() if size.high < 0] == [street]


def steps_are_quick():
    environment, times = feltbench.Environment("holdem", options={"hands": 50}, step_rewards=True), []
    told = environment.reset("steps")
    while not told.done:
        started = time.process_time()
        told = environment.step({"action": "call"})
        times.append(1000 * (time.process_time() - started))
    middle, high, most = np.percentile(times, [50, 99, 100])
    print(f"A step with its reward: median {middle:.0f} ms, 99% under {high:.0f}, slowest {most:.0f}, of {len(times)}")
    return high < MOST_MS_A_STEP


def main():
    seeds, game = int(sys.argv[1]) if sys.argv[1:] else SEEDS, load_game("holdem", {"hands": HANDS})
    met = [steps_are_quick(), all_add_up(game, seeds)]
    met += [is_found(game, street, seeds) for street in STREETS.values()]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
