"""Whether Deal's standard exam can be trusted.

Name `blind`, `agreement`, `regrading` or `private` to run only those.
"""

import resource
import sys
import tempfile
import time
from dataclasses import replace
from itertools import combinations

from scipy.stats import spearmanr

import feltbench
from benchmarks.deal_styles import STYLES, add_styles, blind_rule
from benchmarks.populations import estimator_of, exam_population, exam_questions, key_of, mean_skill, population
from feltbench.core import Chance
from feltbench.core.exam.paper import DEFAULT_QUESTIONS
from feltbench.core.registry import load_exam
from feltbench.games.deal.bots.simple import as_bot
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.games.deal.engine.observation import pictured
from feltbench.games.deal.exam.questions import answers

QUESTIONS = 600
BOTS = ("house", "greedy", *STYLES, "random")
SEEDS = 160
MOST_BLIND_SKILL = 25
LEAST_CORRELATION = 0.9
MOST_SHIFT = 1
MOST_SECONDS = 180


def sitting():
    exam = load_exam("deal")
    add_styles(exam, exam.game.options)
    return exam, exam_questions(exam, QUESTIONS)


def skills(exam, by_seed, bots):
    blocks = exam_population(exam, by_seed, bots)
    return {bot: mean_skill(blocks, bot).value for bot in bots}


def _best_order(questions):
    """The order of actions that earns most on these questions, by moving one action at a time."""
    firsts = [{answer.move["action"]: answer.value for answer in reversed(asked.answers)} for (asked,) in questions]

    def earned(order):
        return sum(values[min(values, key=order.index)] for values in firsts)

    order, chance = list(FORMS), Chance("order")
    for _ in range(1500):
        trial = order.copy()
        trial.insert(chance.below(len(order)), trial.pop(chance.below(len(order))))
        order = max(trial, order, key=earned)
    return order


def blind():
    """Rules that ignore the cards. The last is fitted to the later questions, and all sit the default ones."""
    exam, by_seed = sitting()
    rules = {"first action": blind_rule([]), "last action": blind_rule([], -1)}
    rules |= {f"always {action}": blind_rule([action, "end_turn"]) for action in FORMS if action != "double_rent"}
    rules["best order of actions"] = blind_rule(_best_order(by_seed[DEFAULT_QUESTIONS:]))
    exam.bots |= {name: as_bot(rule, exam.game.options) for name, rule in rules.items()}
    scores = skills(exam, by_seed[:DEFAULT_QUESTIONS], list(rules))
    print("blind rules:", ", ".join(f"{name} {scores[name]:.1f}" for name in sorted(scores, key=scores.get)[::-1]))
    return max(scores.values()) <= MOST_BLIND_SKILL


def agreement():
    """The order by exam, against that by rating in a round robin."""
    exam, by_seed = sitting()
    game = feltbench.load_game("deal")
    add_styles(game, game.options)
    estimator = estimator_of(game, population(game, [list(pair) for pair in combinations(BOTS, 2)], SEEDS))
    ratings = {bot: estimator.score(key_of(estimator, bot)).value for bot in BOTS}
    whole, default = skills(exam, by_seed, BOTS), skills(exam, by_seed[:DEFAULT_QUESTIONS], BOTS)
    for bot in sorted(BOTS, key=ratings.get, reverse=True):
        print(f"  {bot}: rating {ratings[bot]:.0f}, skill {default[bot]:.1f}, and {whole[bot]:.1f} on {QUESTIONS}")
    found = [spearmanr(list(ratings.values()), list(each.values())).statistic for each in (default, whole)]
    print(f"rank correlation: {found[0]:.3f} on {DEFAULT_QUESTIONS} questions, {found[1]:.3f} on {QUESTIONS}")
    return min(found) >= LEAST_CORRELATION


def regrading():
    """The default questions, valued again in other worlds. Each bot gives the same answers."""
    exam, by_seed = sitting()
    by_seed = by_seed[:DEFAULT_QUESTIONS]
    steady = [bot for bot in BOTS if bot not in ("erratic", "random")]
    states = [pictured(exam.game.options, asked.observation, asked.decision) for (asked,) in by_seed]
    again = [[replace(asked, answers=answers(state, "again"))] for (asked,), state in zip(by_seed, states, strict=True)]
    before, after = skills(exam, by_seed, steady), skills(exam, again, steady)
    print("skill moves by:", ", ".join(f"{bot} {after[bot] - before[bot]:+.2f}" for bot in steady))
    return max(abs(after[bot] - before[bot]) for bot in steady) < MOST_SHIFT


def private():
    """Through the product, on every core."""
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        feltbench.exam("deal", ["bot:best"], out=folder, seed="benchmark")
    seconds = time.perf_counter() - started
    used = sum(resource.getrusage(whose).ru_utime for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"a private exam of {DEFAULT_QUESTIONS} questions: {seconds:.0f} s, and {used:.0f} s of CPU")
    return seconds <= MOST_SECONDS


if __name__ == "__main__":
    parts = {part.__name__: part for part in (private, blind, agreement, regrading)}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(int(not all(met)))
