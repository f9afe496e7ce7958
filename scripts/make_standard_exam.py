"""Solves the standard exam that a game ships: python -m scripts.make_standard_exam GAME [QUESTIONS] [--advanced]"""

import argparse
import asyncio

from feltbench.core.exam.paper import seeds_needed, shipped, write_shipped
from feltbench.core.registry import Recipe, load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.grading.questions import solve_seed
from feltbench.grading.workers import local_workers, work_through


async def remake(game, questions, advanced):
    exam = load_exam(game, advanced=advanced)
    count = seeds_needed(exam, questions) if questions else sum(1 for _ in shipped(exam))
    jobs = [(Recipe.of(exam), seed, number) for number, seed in enumerate(seeds_from_text(STANDARD_SEED, count))]
    found = {}
    with local_workers() as workers:
        async for results in work_through(workers, solve_seed, jobs):
            found.update(results)
            print(f"{len(found):,} of {count:,} seeds", end="\r", flush=True)
    write_shipped(exam.standard_file, (found[number] for number in range(count)))
    print(f"\n{exam.standard_file}: {exam.standard_file.stat().st_size:,} bytes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("questions", type=int, nargs="?", help="by default, as many as ship now")
    parser.add_argument("--advanced", action="store_true")
    asyncio.run(remake(**vars(parser.parse_args())))
