"""Calls to a verdict, by exam, between unlike players that had no part in choosing the questions.

Exams of growing size are drawn, with replacement, until four in five settle the pair the right way.
"""

import random
from functools import partial

from benchmarks.populations import exam_population, exam_questions, mean_skill
from feltbench.analysis.statistics.skill import skill_gap
from feltbench.core.registry import load_exam
from feltbench.games.betting import CENTS
from feltbench.games.blackjack.grading.grader import stated_values
from feltbench.games.roulette.layout import ONE_OF_EACH_ODDS, PAYS
from feltbench.games.roulette.observation import options_of

QUESTIONS = 1000
EXPERIMENTS = 200
POWER = 0.8
GROWTH = 1.25


def _calculating(recall, turn):
    unseen = turn.observation["unseen"]
    values = stated_values({**turn.observation, "unseen": unseen and recall(unseen)}, turn.decision.kind)
    return {"action": max(turn.decision.actions, key=values.__getitem__)}


def _tens_only(unseen):
    """The share of tens is right, and the other values are taken to be level."""
    return [sum(unseen[:-1])] * 9 + [9 * unseen[-1]]


def _high_and_low(unseen):
    """As the Hi-Lo count groups them: 2 to 6, 7 to 9, and tens with aces."""
    low, middle, high = sum(unseen[1:6]), sum(unseen[6:9]), unseen[0] + unseen[9]
    return [3 * high, *[3 * low] * 5, *[5 * middle] * 3, 12 * high]


def _reaching(places, wins_allowed, turn):
    """The shortest of these odds at which equal wins reach the target, for as much as that takes."""
    options = options_of(turn.observation)
    low, high = options.stake_bounds(turn.observation["balance"])
    step = (options.target - turn.observation["balance"] // CENTS) / min(wins_allowed, options.rounds)
    place = next((place for place in places if PAYS[place.type] * high >= step), places[-1])
    stake = max(low, min(high, int(-(-step // PAYS[place.type]))))
    return {"action": "bet", "bets": [{**place.entry, "amount": stake}]}


BOTS = {
    "blackjack": {
        "counts tens": partial(_calculating, _tens_only),
        "counts high and low": partial(_calculating, _high_and_low),
    },
    "roulette": {
        "in one win": partial(_reaching, ONE_OF_EACH_ODDS, 1),
        "in two wins": partial(_reaching, ONE_OF_EACH_ODDS, 2),
        "six lines only": partial(_reaching, ONE_OF_EACH_ODDS[2:3], 1),
        "dozens only": partial(_reaching, ONE_OF_EACH_ODDS[1:2], 1),
    },
}
PAIRS = [
    ("blackjack", "counts high and low", "counts tens"),
    ("roulette", "six lines only", "dozens only"),
    ("roulette", "in two wins", "dozens only"),
    # This pair sets the best simple rule known beside the answer key.
    ("roulette", "in one win", "best"),
]


def calls_needed(exam, pair):
    """The two skills, and the calls of both together."""
    blocks, dice = exam_population(exam, exam_questions(exam, QUESTIONS), pair), random.Random(0)

    def gap_on(drawn):
        return skill_gap([tuple(mean_skill(drawn, bot) for bot in pair)], exam.scoring.metric.score)

    def power(questions):
        signs = [gap_on(dice.choices(blocks, k=questions)).sign() for _ in range(EXPERIMENTS)]
        return sum(sign * truth.value > 0 for sign in signs) / EXPERIMENTS

    truth = gap_on(blocks)
    questions = truth.seeds_to_resolve(abs(truth.value)) // 2 + 1
    while power(questions) < POWER:
        questions = round(questions * GROWTH) + 1
    return [mean_skill(blocks, bot).value for bot in pair], 2 * questions


if __name__ == "__main__":
    for name, *pair in PAIRS:
        exam = load_exam(name)
        exam.bots |= BOTS[name]
        skills, calls = calls_needed(exam, pair)
        print(f"{name}: {pair[0]} {skills[0]:.1f}, and {pair[1]} {skills[1]:.1f}: {calls:,} calls", flush=True)
