"""Rollouts a second on one core, beside the Python rules with `greedy`; and the time to grade a whole game."""

import sys
import time
from statistics import fmean

from feltbench import load_game
from feltbench.core import Chance
from feltbench.games.deal.bots.simple import greedy_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.grading.grader import Grader
from feltbench.match.facts import reviewed
from feltbench.match.selfplay import play_bots

LEAST_ROLLOUTS = 10_000
MOST_SECONDS = 20
GAMES = 5
WORLDS = 100


def positions(game):
    found = []
    for number in range(GAMES):
        play_bots(game, f"rollouts:{number}", ["greedy"] * game.seats, lambda state, _: found.append(state.copy()))
    return found


def compiled_rate(states):
    graders = [Grader(state) for state in states]
    started = time.process_time()
    for grader in graders:
        grader.sample(0).extend([grader.favourite], WORLDS)
    return len(states) * WORLDS / (time.process_time() - started)


def python_rate(game, states):
    chance, started = Chance("rollouts"), time.process_time()
    for state in states:
        world = game.redraw(state, state.asked, chance)
        while world.phase != "over":
            rules.perform(world, greedy_policy(world, chance), rules.Log())
    return len(states) / (time.process_time() - started)


def grading_seconds(game, number):
    """For both seats."""
    record = play_bots(game, f"grading:{number}", ["greedy", "house"])
    started = time.process_time()
    for seat in range(game.seats):
        reviewed(record, game, seat)
    return time.process_time() - started, len(record.steps)


def main():
    rates = {}
    for seats in (2, 3, 5):
        game = load_game("deal", {"seats": seats})
        states = positions(game)
        rates[seats] = compiled_rate(states)
        print(f"{seats} seats: {rates[seats]:,.0f} rollouts a second; Python {python_rate(game, states[::5]):,.0f}")
    seconds, steps = zip(*(grading_seconds(load_game("deal"), number) for number in range(GAMES)), strict=True)
    print(f"grading both seats: {fmean(seconds):.1f} s for {fmean(steps):.0f} decisions, {max(seconds):.1f} s at most")
    return int(rates[2] < LEAST_ROLLOUTS or max(seconds) > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
