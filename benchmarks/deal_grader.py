"""Measures how fast Deal's grader is, and how well its stated errors hold against rollouts to the end of the game.

Name `speed` or `errors` to run only that.
"""

import sys
import time
from statistics import fmean

from feltbench import load_game
from feltbench.core import Chance
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.games.deal.bots.simple import greedy_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.observation import as_seen, pictured
from feltbench.games.deal.grading.plans import WORLDS, Plans
from feltbench.games.deal.grading.search.turns import table_of
from feltbench.games.deal.grading.search.worlds import Stop, Worlds
from feltbench.match.facts import reviewed
from feltbench.match.selfplay import play_bots

MOST_SECONDS = 20
GAMES = 3
TO_THE_END = 1000
QUESTIONS, DEEP_WORLDS = 20, 3000


def rollout_rates(game):
    """Return the games that are finished in a second, by the compiled rules and by the Python ones with `greedy`."""
    states, chance = [], Chance("rollouts")
    play_bots(game, "rollouts", ["greedy"] * game.seats, lambda state, _: states.append(state.copy()))
    states = [state for state in states if state.phase == "play"]
    tables = [table_of(as_seen(state)) for state in states]
    Worlds(tables[0], 0, "").extend(Stop(tables[0], None), 1)
    started = time.process_time()
    for state, table in zip(states, tables, strict=True):
        Worlds(table, state.asked, "", TO_THE_END).extend(Stop(table, None), 200)
    middle = time.process_time()
    for state in states:
        world = game.redraw(state, state.asked, chance)
        while world.phase != "over":
            rules.perform(world, greedy_policy(world, chance), rules.Log())
    return 200 * len(states) / (middle - started), len(states) / (time.process_time() - middle)


def speed():
    game, seconds, steps = load_game("deal"), [], []
    print("{:,.0f} whole rollouts a second; Python makes {:,.0f}".format(*rollout_rates(game)))
    for number in range(GAMES):
        record, started = play_bots(game, f"grading:{number}", ["greedy", "house"]), time.process_time()
        for seat in range(game.seats):
            reviewed(record, game, seat)
        seconds.append(time.process_time() - started)
        steps.append(len(record.steps))
    print(f"grading both seats: {fmean(seconds):.1f} s for {fmean(steps):.0f} decisions, {max(seconds):.1f} s at most")
    return max(seconds) <= MOST_SECONDS


def errors():
    """Value the house's plans again, by rollouts to the end of the game, in which the network has no part."""
    exam, found = load_exam("deal", advanced=True), []
    for number, (question,) in zip(range(QUESTIONS), shipped(exam), strict=False):
        state = pictured(exam.game.options, question.observation, question.decision)
        plans = [question.best.move, play_bots(exam, str(number), ["house"], question=question).steps[0].move]
        usual, deep = Plans(state), Plans(state, "deeper", TO_THE_END)
        best, played = usual.measure([usual.outcomes(plan["moves"]) for plan in plans], WORLDS)
        if best.mean - played.mean > 2 * played.error > 0:
            ways = [deep.outcomes(plan["moves"]) for plan in plans]
            deep.measure(ways, DEEP_WORLDS)
            lost = [
                sum(share * (1 - stop.shares[:, 0].mean()) for stop, share in way.items() if len(stop.shares))
                for way in ways
            ]
            found.append((best.mean - played.mean, lost[1] - lost[0]))
    charged, deeper = map(fmean, zip(*found, strict=True))
    upheld = sum(again > 0 for _, again in found)
    print(
        f"{len(found)} plans were charged {charged:.1%} on average, and lose {deeper:.1%}; {upheld} of them lose at all"
    )
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, errors)}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(int(not all(met)))
