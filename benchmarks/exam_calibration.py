"""Do an exam's 95% intervals cover the truth, without being needlessly wide? For each game, and overall.

Each experiment draws seeds, with replacement, from bots' answers to real questions, whose own skill is then the truth.
"""

import random
import sys
from collections import Counter

from benchmarks.populations import add_careless_bot, exam_population, exam_questions, mean_skill
from feltbench.analysis.statistics.skill import OVERALL, skill, skill_gap
from feltbench.core.exam.paper import seeds_needed
from feltbench.core.registry import load_exam

EXPERIMENTS = 2000
QUESTIONS = 1000
SITTINGS = 4
BOUNDS = (-1000, 100)
SENSIBLE = {"blackjack": "basic", "roulette": "bold", "holdem": "tight", "deal": "greedy"}
PLAYERS = ["5% careless", "30% careless", "sensible", "random"]
PAIRS = [("5% careless", "30% careless"), ("30% careless", "sensible")]
LEAST, MOST_AT_200 = 0.94, 0.99


def answers(exam, sensible, questions=QUESTIONS, sittings=SITTINGS):
    """The careless players are the answer key with a share of random answers."""
    add_careless_bot(exam, "5% careless", "best", 0.05)
    add_careless_bot(exam, "30% careless", "best", 0.3)
    exam.bots["sensible"] = exam.bots[sensible]
    return exam_population(exam, exam_questions(exam, questions), PLAYERS, sittings)


def estimates(blocks_by_game):
    """By game or overall, and by player or pair."""
    means = {game: {bot: mean_skill(blocks, bot) for bot in PLAYERS} for game, blocks in blocks_by_game.items()}
    found = {}
    for board, games in {**{game: [game] for game in means}, OVERALL: list(means)}.items():
        for bot in PLAYERS:
            found[board, bot] = skill([means[game][bot] for game in games], BOUNDS)
        for a, b in PAIRS:
            found[board, (a, b)] = skill_gap([(means[game][a], means[game][b]) for game in games], BOUNDS)
    return found


def coverage(populations, seeds, experiments):
    """The share of experiments whose interval covers the truth. `seeds` is by game."""
    truths, dice, covered = estimates(populations), random.Random(sum(seeds.values())), Counter()
    for _ in range(experiments):
        drawn = estimates({game: dice.choices(blocks, k=seeds[game]) for game, blocks in populations.items()})
        for key, estimate in drawn.items():
            low, high = estimate.interval()
            covered[key] += low <= truths[key].value <= high
    return {key: count / experiments for key, count in covered.items()}


def main(games):
    exams = {game: load_exam(game) for game in games or SENSIBLE}
    populations = {game: answers(exam, SENSIBLE[game]) for game, exam in exams.items()}
    met = True
    for questions in (50, 200):
        seeds = {game: seeds_needed(exam, questions) for game, exam in exams.items()}
        shares = coverage(populations, seeds, EXPERIMENTS)
        print(f"{questions} questions: {', '.join([*PLAYERS, *map(' less '.join, PAIRS)])}")
        for board in (*exams, OVERALL):
            print(f"  {board:10}", *(f"{shares[board, who]:7.1%}" for who in (*PLAYERS, *PAIRS)), flush=True)
        met &= min(shares.values()) >= LEAST and (questions < 200 or max(shares.values()) <= MOST_AT_200)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
