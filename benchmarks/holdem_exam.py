"""The Hold'em exam: what bots and rules that ignore the cards score, whom balance flags, and calls to a verdict.

With `private`, it times instead a private exam of 200 questions, on all cores and from an empty cache of compiled code.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product

from benchmarks.calls_to_verdict import exam_calls_needed
from benchmarks.populations import exam_population, mean_skill
from feltbench.analysis.statistics.habits import habit_rates
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.games.holdem.exam.river import CLOSE

EXPERIMENTS, CLOSE_QUESTIONS = 1000, 100
LEAST_SOLVER_SKILL, MOST_BLIND_SKILL, MOST_FALSE_FLAGS, LEAST_TRUE_FLAGS = 98, 25, 0.05, 0.95
MOST_SECONDS, MOST_MEGABYTES = 90, 1000
# None of these played a part in setting the limits on a question's stakes.
PAIRS = [("house", 0.05), ("house", "loose"), ("loose", "maniac"), ("maniac", "station")]


def skill(questions, places):
    given_up = sum(
        asked.best.value - asked.answers[place].value for asked, place in zip(questions, places, strict=True)
    )
    return 100 * (1 - given_up / sum(asked.random_regret for asked in questions))


def blind_skills(pairs):
    """The best rule that takes one place in the menu for each street and situation, and the best move for each pair."""
    questions = [asked for pair in pairs for asked in pair]
    kinds = [(asked.decision.kind, asked.decision.actions[1] == "call") for asked in questions]
    rules = (dict(zip(sorted(set(kinds)), places, strict=True)) for places in product((0, 1, 2, -1), repeat=4))
    fixed = max(
        skill(
            questions, [min(rule[kind], len(asked.answers) - 1) for asked, kind in zip(questions, kinds, strict=True)]
        )
        for rule in rules
    )
    knowing = [max(range(len(pair[0].answers)), key=lambda place: skill(pair, [place] * 2)) for pair in pairs]
    return fixed, skill(questions, [place for place in knowing for _ in range(2)])


def leaning(actions):
    """The solver's play, but for one of these actions wherever that is close to the best."""

    def answer(question, dice):
        close = [given for given in question.answers if given.value >= question.best.value - CLOSE]
        liked = [given for given in close if given.move["action"] in actions]
        return liked[0] if liked else dice.choices(question.answers, question.data["mix"])[0]

    return answer


def share_flagged(exam, close, answer):
    dice, flagged = random.Random(0), 0
    for _ in range(EXPERIMENTS):
        drawn = enumerate(dice.sample(close, CLOSE_QUESTIONS))
        played = [(str(unit), exam.tallies(question, answer(question, dice))) for unit, question in drawn]
        flagged += any(rate.flagged for rate in habit_rates(exam.habits, played).values())
    return flagged / EXPERIMENTS


def quality():
    exam = load_exam("holdem")
    seeds = list(shipped(exam))
    pairs, close = [asked[:2] for asked in seeds], [asked[2] for asked in seeds]
    blocks = exam_population(exam, pairs, exam.bots)
    skills = {bot: mean_skill(blocks, bot).estimate(exam.scoring.metric.score).value for bot in exam.bots}
    print(f"Skill over {2 * len(pairs):,} questions:", ", ".join(f"{bot} {score:.1f}" for bot, score in skills.items()))
    fixed, knowing = blind_skills(pairs)
    print(f"Ignoring the cards: the best fixed rule {fixed:.1f}; the best move for each position {knowing:.1f}")
    players = {"solver": (), "calls": ("call",), "folds": ("fold",), "bets": ("raise", "all_in"), "checks": ("check",)}
    flags = {name: share_flagged(exam, close, leaning(actions)) for name, actions in players.items()}
    print("Flagged by balance:", ", ".join(f"{name} {share:.1%}" for name, share in flags.items()))
    for bot, rival in PAIRS:
        gap, calls, _ = exam_calls_needed(exam, bot, rival, experiments=1)
        print(f"{bot} and {rival if isinstance(rival, str) else 'its careless copy'}: gap {gap:.1f}, {calls:,} calls")
    is_balanced = flags["solver"] <= MOST_FALSE_FLAGS and flags["calls"] >= LEAST_TRUE_FLAGS
    return skills["solver"] >= LEAST_SOLVER_SKILL and max(fixed, knowing) <= MOST_BLIND_SKILL and is_balanced


def private_exam():
    with tempfile.TemporaryDirectory() as folder:
        command = ["feltbench", "exam", "holdem", "-p", "bot:best", "--seed", "benchmark", "-o", f"{folder}/run"]
        started, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}
        subprocess.run([sys.executable, "-m", *command], env=environment, check=True, capture_output=True)
        seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss / 1000
    print(f"{seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, {megabytes:.0f} MB in the largest process")
    return seconds <= MOST_SECONDS and megabytes * os.cpu_count() <= MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(int(not (private_exam() if sys.argv[1:] == ["private"] else quality())))
