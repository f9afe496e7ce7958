"""This measures what the exams of blackjack and roulette give away, on a private paper, and how fast one is set.

A fitted rule learns one move for each value of a clue on half of the paper, and is scored on the other half.
"""

import sys
import time
from collections import Counter, defaultdict
from statistics import fmean, median, stdev

import numpy as np

from benchmarks.exam_baselines import gain
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import seeds_from_text
from feltbench.games.betting import CENTS
from feltbench.games.blackjack.engine.hands import POINTS, count, points
from feltbench.match.selfplay import play_bots

SEED = "casino exams benchmark"
QUESTIONS = 1000
ADVANCED_QUESTIONS = 120
MOST_FOR_A_BLIND_RULE = 25
QUESTIONS_A_MINUTE = 5 * 560
STAKES = 10


def blind_gains(question):
    """Return what each move that can be named without the cards, or the sum needed, gains over random play."""
    if "goal" not in question.observation:
        return {answer.label: gain(question, answer) for answer in question.answers}
    by_stake = defaultdict(list)
    for answer in question.answers[1:]:
        by_stake[answer.move["bets"][0]["type"]] += [gain(question, answer)] * int(answer.weight)
    steps = range(STAKES + 1)
    return {
        (kind, step): gains[(len(gains) - 1) * step // STAKES] for kind, gains in by_stake.items() for step in steps
    }


def table_rules(question):
    seen = question.observation
    if "goal" in seen:
        return seen["goal"]["rounds"], seen["goal"]["max_bet"] // 40
    return (*seen["rules"].values(), question.decision.actions)


def fitted_skills(questions):
    """Return, for each clue, the skill of the rule that is fitted to it."""
    gains, half = [blind_gains(question) for question in questions], len(questions) // 2

    def skill(clues):
        learned = defaultdict(Counter)
        for clue, gained in zip(clues[:half], gains, strict=False):
            learned[clue].update(gained)
            learned[None].update(gained)
        total = sum(
            gained[max(gained, key=learned.get(clue, learned[None]).__getitem__)]
            for clue, gained in zip(clues[half:], gains[half:], strict=True)
        )
        return 100 * total / sum(question.random_regret for question in questions[half:])

    kinds = [
        (each.decision.actions, bool(each.observation.get("unseen")), each.observation.get("goal", {}).get("rounds"))
        for each in questions
    ]
    return {
        "nothing": skill([0] * len(questions)),
        "the rules and valid actions": skill([table_rules(question) for question in questions]),
        "the valid actions and kind of shoe, or the spins left": skill(kinds),
        "the place, in the best cycle of 2 to 40": max(
            skill([place % cycle for place in range(len(questions))]) for cycle in range(2, 41)
        ),
        "the topic of the question before": skill(["", *(question.topic for question in questions[:-1])]),
    }


def likenesses(question):
    """Return what a near copy would share with the question."""
    seen = question.observation
    if "goal" in seen:
        spins = seen["goal"]["rounds"]
        return {(spins, seen["goal"]["target"] - seen["balance"] // CENTS), (spins, repr(question.best.move))}
    return {(count(points(seen["cards"])), POINTS[seen["upcard"]], tuple(seen["unseen"]))}


def near_copies(questions, exam):
    """Count the questions that are near copies of one in the standard paper."""
    standard = {likeness for (question,) in shipped(exam) for likeness in likenesses(question)}
    return sum(not standard.isdisjoint(likenesses(question)) for question in questions)


def private_paper(exam, size):
    started = time.process_time()
    questions = [solved(exam, seed, number)[0] for number, seed in enumerate(seeds_from_text(SEED, size))]
    rate = 60 * size / (time.process_time() - started)
    print(f"{exam.title}: {size:,} private questions, at {rate:,.0f} a minute of CPU", flush=True)
    return questions, rate


def bot_score(exam, bot, questions):
    """Print a bot's score with twice its standard error, and return both."""
    seats = [exam.scoring.score(play_bots(exam, each.id, [bot], question=each)).seats[0] for each in questions]
    weight = fmean(seat.weight for seat in seats)
    score = fmean(seat.score * seat.weight for seat in seats) / weight
    margin = 2 * stdev((seat.score - score) * seat.weight for seat in seats) / weight / len(seats) ** 0.5
    print(f"  bot:{bot:10} {score:6.1f} ± {margin:.1f}")
    return score, margin


def bots_are_sound(exam, questions):
    scores = {bot: bot_score(exam, bot, questions) for bot in exam.bots if bot not in ("simple", "optimal")}
    return round(scores["best"][0], 6) == 100 and abs(scores["random"][0]) <= scores["random"][1]


def measure_basic(name):
    exam = load_exam(name)
    questions, rate = private_paper(exam, QUESTIONS)
    is_sound, skills, copies = bots_are_sound(exam, questions), fitted_skills(questions), near_copies(questions, exam)
    for clue, skill in skills.items():
        print(f"  a rule fitted to {clue}: {skill:.1f}")
    print(f"  near copies of a standard question: {copies}")
    is_fast = name != "blackjack" or rate >= QUESTIONS_A_MINUTE
    return is_sound and is_fast and not copies and max(skills.values()) < MOST_FOR_A_BLIND_RULE


def fitted_masteries(exam, fitted, questions):
    """Return the mastery of estimates that are fitted to one list of questions, on another."""

    def mastery(estimate):
        lost = [np.log1p(abs(estimate(each) - each.best.move["edge"]) / exam.grain) for each in questions]
        by_chance = [np.log1p(np.array(each.random_losses) / exam.grain).mean() for each in questions]
        return 100 * fmean(1 - np.divide(lost, by_chance))

    def rules(question):
        return [float(value) for name, value in question.observation.items() if name != "shoe"]

    def shares(question):
        return [*np.divide(question.observation["shoe"], sum(question.observation["shoe"])), *rules(question)]

    edges = [question.best.move["edge"] for question in fitted]
    by_rules = np.linalg.lstsq([[1, *rules(question)] for question in fitted], edges)[0]
    by_shares = np.linalg.lstsq([shares(question) for question in fitted], edges)[0]
    return {
        "a constant": mastery(lambda _: median(edges)),
        "the rules": mastery(lambda question: by_rules @ [1, *rules(question)]),
        "a linear count of the cards": mastery(lambda question: by_shares @ shares(question)),
    }


def measure_advanced():
    exam = load_exam("blackjack", advanced=True)
    questions, _ = private_paper(exam, ADVANCED_QUESTIONS)
    edges = [question.best.move["edge"] for question in questions]
    print(f"  edges run from {min(edges):.1f} to {max(edges):.1f}")
    masteries = fitted_masteries(exam, [question for (question,) in shipped(exam)], questions)
    is_sound = bots_are_sound(exam, questions)
    for clue, mastery in masteries.items():
        print(f"  {clue}, fitted to the standard paper: {mastery:.1f}")
    return is_sound and max(masteries["a constant"], masteries["the rules"]) <= MOST_FOR_A_BLIND_RULE


if __name__ == "__main__":
    sys.exit(0 if all([measure_basic("blackjack"), measure_basic("roulette"), measure_advanced()]) else 1)
