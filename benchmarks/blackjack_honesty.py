"""Is the blackjack score honest? Over many rounds it must agree with the winnings, at a fraction of their variance."""

import argparse
import math
import sys
from functools import partial
from typing import NamedTuple

import numpy as np

from feltbench.core.chance import hash_hex
from feltbench.core.registry import load_game
from feltbench.games.blackjack.bots import flat_bettor
from feltbench.match.selfplay import play_bots

CLOSE_CALL = 0.2
"""The second-best action is within this many bets of the best."""
SLIP_RATE = 0.1
MOST_ERRORS = 3.0
LEAST_VARIANCE_RATIO = 500


class Agreement(NamedTuple):
    rounds: int
    score: float
    raw: float
    error: float
    """The standard error of their difference, over matches."""
    variance_ratio: float

    @property
    def errors_apart(self):
        return (self.raw - self.score) / self.error


def _sloppy(calculator, turn):
    values = calculator.decision_values(turn.observation, "action")
    best, second, *_ = sorted(turn.decision.actions, key=values.get, reverse=True)
    return second if values[best] - values[second] < CLOSE_CALL and turn.chance.fraction() < SLIP_RATE else best


def _splitter(optimal, turn):
    return {"action": "split"} if "split" in turn.decision.actions else optimal(turn)


def game_with_test_bots(options):
    """Adds `sloppy`, which errs on a tenth of close calls, `splitter`, which splits every pair, and `stand`."""
    game = load_game("blackjack", options)
    game.bots = {
        **game.bots,
        "sloppy": partial(flat_bettor, partial(_sloppy, game.scoring.calculator)),
        "splitter": partial(_splitter, game.bots["optimal"]),
        "stand": partial(flat_bettor, lambda turn: "stand"),
    }
    return game


def agreement(bot, rounds, options):
    game = game_with_test_bots(options)
    matches, played = [], 0
    while played < rounds:
        record = play_bots(game, hash_hex(f"honesty:{bot}:{len(matches)}"), [bot])
        seat = game.scoring.score(record).seats[0]
        matches.append((seat.score, seat.raw, seat.weight))
        played += record.result.data["rounds"]
    scores, raws, weights = np.array(matches).T

    def spread(values):
        return float(np.sum((weights * (values - np.average(values, weights=weights))) ** 2)) / weights.sum() ** 2

    ratio = spread(raws) / spread(scores) if np.ptp(scores) else math.inf
    score, raw = (float(np.average(values, weights=weights)) for values in (scores, raws))
    return Agreement(played, score, raw, math.sqrt(spread(raws - scores)), ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="*", default=["optimal", "basic", "dealer", "random", "sloppy"])
    parser.add_argument("--rounds", type=int, default=500_000)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    options = dict(setting.split("=", 1) for setting in arguments.set)
    print("bot           rounds     score  realised  std error  errors apart  variance cut")
    missed = False
    for bot in arguments.bots:
        found = agreement(bot, arguments.rounds, options)
        print(
            f"{bot:10}{found.rounds:>10,}{found.score:>+10.5f}{found.raw:>+10.5f}{found.error:>11.5f}"
            f"{found.errors_apart:>+14.2f}{found.variance_ratio:>14,.0f}",
            flush=True,
        )
        missed |= abs(found.errors_apart) > MOST_ERRORS
        missed |= bot == "sloppy" and found.variance_ratio < LEAST_VARIANCE_RATIO
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
