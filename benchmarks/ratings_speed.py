"""How long a Deal board takes as a round robin grows: ratings, intervals and ranks for simulated players."""

import random
import sys
import time
from dataclasses import replace
from itertools import permutations

from benchmarks.populations import estimator_of, population
from feltbench import load_game
from feltbench.analysis.boards.pools import ScoredMatch
from feltbench.analysis.boards.ranks import rank_players
from feltbench.match.selfplay import bot_entrant

MOST_SECONDS = {10: 5, 40: 5, 200: 60}
SEEDS = 5
SPREAD_ELO = 200


def round_robin(real, count):
    """Real matches under other names, each won by the seat that the players' strengths draw."""
    dice = random.Random(count)
    entrants = [bot_entrant("greedy", f"p{number}") for number in range(count)]
    strengths = {player.name: 10 ** (dice.gauss(0, SPREAD_ELO) / 400) for player in entrants}
    won_by = [[match for match in real if match.seats[seat].score.raw == 1] for seat in (0, 1)]
    for seed in range(SEEDS):
        for number, players in enumerate(permutations(entrants, 2)):
            (matches,) = dice.choices(won_by, [strengths[player.name] for player in players])
            spec, seats = dice.choice(matches)
            yield ScoredMatch(replace(spec, id=f"{seed}:{number}", seed=str(seed), players=players), seats)


def main():
    game, met = load_game("deal"), True
    real = [match for block in population(game, [["greedy", "house"]], 20) for match in block]
    for count, most in MOST_SECONDS.items():
        matches = list(round_robin(real, count))
        started = time.process_time()
        estimator = estimator_of(game, [matches])
        ranks = rank_players(estimator, [key for key in estimator.players if not estimator.why_unranked(key)]).places
        intervals = [estimator.score(key).interval() for key in ranks]
        seconds = time.process_time() - started
        print(f"{len(intervals)} players ranked on {len(matches):,} matches: {seconds:.1f} s", flush=True)
        met &= seconds <= most and len(intervals) == count
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
