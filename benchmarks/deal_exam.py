"""Measures whether Deal's exams can be trusted. The basic one is tried on a private paper, and on the standard one.

Name `blind`, `agreement` or `advanced` to run only those.
"""

import sys
import time
from functools import cache
from itertools import combinations
from statistics import fmean, stdev

from scipy.stats import spearmanr

import feltbench
from benchmarks.deal_styles import STYLES, add_styles, blind_rule
from benchmarks.populations import estimator_of, exam_population, exam_questions, key_of, mean_skill, population
from feltbench.core import Chance
from feltbench.core.exam.paper import solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import seeds_from_text
from feltbench.games.deal.bots.simple import as_bot
from feltbench.games.deal.engine.move_forms import FORMS

QUESTIONS, PRIVATE_QUESTIONS = 200, 400
BOTS = ("house", "greedy", *STYLES, "random")
SEEDS = 160
MOST_BLIND_SKILL = 25
LEAST_CORRELATION = 0.9
MOST_CPU_SECONDS = 2 * 180


@cache
def papers():
    """Return the exam, and its private and standard papers."""
    exam = load_exam("deal")
    add_styles(exam, exam.game.options)
    solved(exam, "load the compiled code", 0)
    started = time.process_time()
    seeds = seeds_from_text("a private paper", PRIVATE_QUESTIONS)
    private = [solved(exam, seed, number) for number, seed in enumerate(seeds)]
    each = (time.process_time() - started) / len(private)
    print(f"{QUESTIONS} private questions take {QUESTIONS * each:.0f} s of CPU: {60 / each:.0f} a minute", flush=True)
    if QUESTIONS * each > MOST_CPU_SECONDS:
        sys.exit("That is too slow.")
    return exam, {"private": private, "standard": exam_questions(exam, QUESTIONS)}


def skills(exam, by_seed, bots):
    blocks = exam_population(exam, by_seed, bots)
    return {bot: mean_skill(blocks, bot).value for bot in bots}


def best_order(questions, place):
    """Find the order of actions whose first, last or random moves lose least on these questions."""

    def by_action(asked):
        found = {}
        for answer in asked.answers:
            found.setdefault(answer.move["action"], []).append(asked.loss_of(answer))
        return {action: fmean(each) if place is None else each[place] for action, each in found.items()}

    losses = [by_action(asked) for (asked,) in questions]

    def lost(order):
        return sum(each[min(each, key=order.index)] for each in losses)

    order, chance = list(FORMS), Chance("order")
    for _ in range(1000):
        trial = order.copy()
        trial.insert(chance.below(len(order)), trial.pop(chance.below(len(order))))
        order = min(trial, order, key=lost)
    return order


def blind():
    """Try rules that ignore the cards. Those that are fitted sit the paper to which they were not fitted."""
    exam, by_paper = papers()
    met = True
    for paper, other in zip(by_paper, reversed(by_paper.values()), strict=True):
        rules = {}
        for name, place in (("first", 0), ("last", -1), ("random", None)):
            rules[f"the {name} action"] = blind_rule([], place)
            rules |= {f"the {name} {action}": blind_rule([action, "end_turn"], place) for action in FORMS}
            rules[f"a fitted order's {name} move"] = blind_rule(best_order(other, place), place)
        exam.bots |= {name: as_bot(rule, exam.game.options) for name, rule in rules.items()}
        scores = sorted(skills(exam, by_paper[paper], list(rules)).items(), key=lambda rule: -rule[1])
        print(
            f"{paper}, best of {len(rules)} blind rules:",
            ", ".join(f"{name} {skill:.1f}" for name, skill in scores[:4]),
        )
        met &= scores[0][1] <= MOST_BLIND_SKILL
    return met


def round_robin():
    """Return each bot's rating."""
    game = feltbench.load_game("deal")
    add_styles(game, game.options)
    estimator = estimator_of(game, population(game, [list(pair) for pair in combinations(BOTS, 2)], SEEDS))
    return {bot: estimator.score(key_of(estimator, bot)).value for bot in BOTS}


def agreement():
    """Compare the order by exam with that by rating in a round robin."""
    exam, by_paper = papers()
    found = {paper: skills(exam, by_seed, BOTS) for paper, by_seed in by_paper.items()}
    blocks = exam_population(exam, by_paper["private"], ["greedy", "peaceful"])
    gaps = [(block["greedy"][0][0] - block["peaceful"][0][0]) * block["greedy"][0][1] for block in blocks]
    at_stake = sum(block["greedy"][0][1] for block in blocks)
    gap, error = sum(gaps) / at_stake, stdev(gaps) * len(gaps) ** 0.5 / at_stake
    print(f"greedy leads the bot that never steals by {gap:.1f} ± {1.96 * error:.1f}", flush=True)
    ratings = round_robin()
    for bot in sorted(BOTS, key=ratings.get, reverse=True):
        print(f"  {bot}: rating {ratings[bot]:.0f},", ", ".join(f"{paper} {found[paper][bot]:.1f}" for paper in found))
    agreed = {paper: spearmanr(list(ratings.values()), list(found[paper].values())).statistic for paper in found}
    print("rank correlation:", ", ".join(f"{paper} {value:.3f}" for paper, value in agreed.items()))
    return agreed["private"] >= LEAST_CORRELATION and gap > 1.96 * error


def advanced():
    exam = load_exam("deal", advanced=True)
    scores = skills(exam, exam_questions(exam, exam.default_questions), ["expert", "house", "greedy", "random"])
    print("mastery on the standard advanced paper:", ", ".join(f"{bot} {score:.1f}" for bot, score in scores.items()))
    return list(scores.values()) == sorted(scores.values(), reverse=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (blind, agreement, advanced)}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(int(not all(met)))
