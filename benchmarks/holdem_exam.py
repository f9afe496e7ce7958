"""The basic Hold'em exam: what bots and rules that ignore the cards score, and the calls to a verdict.

With `private`, it times instead a private exam of 200 questions, on all cores and from an empty cache of compiled code.
With `rate`, it counts the questions that one CPU-minute sets.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product

from benchmarks.calls_to_verdict import exam_calls_needed
from benchmarks.populations import exam_population, mean_skill
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam

WARMING_SEEDS, TIMED_SEEDS, LEAST_RATE = 8, 200, 5 * 215
LEAST_SOLVER_SKILL, MOST_BLIND_SKILL = 98, 25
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


def quality():
    exam = load_exam("holdem")
    pairs = list(shipped(exam))
    blocks = exam_population(exam, pairs, exam.bots)
    skills = {bot: mean_skill(blocks, bot).estimate(exam.scoring.metric.score).value for bot in exam.bots}
    print(f"Skill over {2 * len(pairs):,} questions:", ", ".join(f"{bot} {score:.1f}" for bot, score in skills.items()))
    fixed, knowing = blind_skills(pairs)
    print(f"Ignoring the cards: the best fixed rule {fixed:.1f}; the best move for each position {knowing:.1f}")
    for bot, rival in PAIRS:
        gap, calls, _ = exam_calls_needed(exam, bot, rival, experiments=1)
        print(f"{bot} and {rival if isinstance(rival, str) else 'its careless copy'}: gap {gap:.1f}, {calls:,} calls")
    return skills["solver"] >= LEAST_SOLVER_SKILL and max(fixed, knowing) <= MOST_BLIND_SKILL


def setting_rate():
    exam = load_exam("holdem")
    for number in range(WARMING_SEEDS):
        solved(exam, f"warming up {number}", number)
    started = time.process_time()
    for number in range(TIMED_SEEDS):
        solved(exam, f"benchmark {number}", number)
    rate = 60 * exam.per_seed * TIMED_SEEDS / (time.process_time() - started)
    print(f"{rate:,.0f} questions a CPU-minute")
    return rate >= LEAST_RATE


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
    measure = {"": quality, "private": private_exam, "rate": setting_rate}["".join(sys.argv[1:])]
    sys.exit(int(not measure()))
