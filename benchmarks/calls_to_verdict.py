"""How many calls tell two players apart, at 95% confidence and 80% power: by winnings, by the score, and by exam.

Name games, or `exam` or `matches`, to measure only those.
"""

import random
import sys

from benchmarks.populations import add_careless_bot, exam_population, exam_questions, mean_skill, population
from feltbench import load_game
from feltbench.analysis.statistics.means import Sample, difference_of
from feltbench.analysis.statistics.skill import skill_gap
from feltbench.core.registry import load_exam

# The game and its options; a bot; its rival, which is another bot or the share of moves that a copy makes at random;
# their common opponent; the seeds measured.
SETUPS = [
    ("blackjack", {}, "basic", 0.05, None, 2000),
    ("blackjack", {}, "basic", "dealer", None, 300),
    ("roulette", {"target": 2000}, "bold", 0.2, None, 2000),
    ("holdem", {}, "tight", 0.05, "house", 300),
    ("holdem", {}, "tight", "loose", "house", 300),
    ("deal", {}, "greedy", 0.1, "house", 1200),
    ("deal", {}, "greedy", "house", "house", 300),
]
# The most calls that a careless copy may take.
EXAM_TARGETS = {"blackjack": 1000, "roulette": 500, "holdem": 1500, "deal": 1500}
MATCH_TARGETS = {"holdem": 14_000}
QUESTIONS = 1000
SITTINGS = 10
EXPERIMENTS = 400
MOST_SEEDS = 20_000
"""Players that need more are as good as level, and resampling exams of that size would take hours."""


def _add_rival(game, bot, rival):
    if isinstance(rival, str):
        game.bots = {**game.bots, "rival": game.bots[rival]}
    else:
        add_careless_bot(game, "rival", bot, rival)


def calls_needed(name, options, bot, rival, opponent, seeds):
    """The true gap, and the calls needed with winnings of independent matches, winnings on shared seeds, and scores."""
    game = load_game(name, options)
    _add_rival(game, bot, rival)
    blocks = population(game, [[player, opponent] if opponent else [player] for player in (bot, "rival")], seeds)
    seats = [
        [
            (spec, seat)
            for block in blocks
            for spec, summaries in block
            for sitter, seat in zip(spec.players, summaries, strict=True)
            if sitter.source == f"bot:{player}"
        ]
        for player in (bot, "rival")
    ]
    calls = sum(seat.decisions for played in seats for _, seat in played)
    metric = game.scoring.metric

    def gap(unit, figure, scale):
        samples = [
            [Sample(getattr(spec, unit), getattr(seat.score, figure), seat.score.weight) for spec, seat in played]
            for played in seats
        ]
        return difference_of(*samples, scale)

    # A rated game is compared in share of wins, which is the unit of its seats' scores.
    by_score = gap("seed", "score", metric.raw if metric.rating else metric.score)
    gaps = [gap("id", "raw", metric.raw), gap("seed", "raw", metric.raw), by_score]
    return by_score.value, [round(way.seeds_to_resolve(abs(by_score.value)) * calls / way.seeds) for way in gaps]


def exam_calls_needed(exam, bot, rival, questions=QUESTIONS, sittings=SITTINGS, experiments=EXPERIMENTS):
    """Return the true gap in skill, the calls needed, and how often exams of that size settle it.

    The last two are None for players that are as good as level.
    """
    _add_rival(exam, bot, rival)
    sittings = 1 if isinstance(rival, str) else sittings
    blocks = exam_population(exam, exam_questions(exam, questions), [bot, "rival"], sittings)

    def gap_on(drawn):
        return skill_gap([(mean_skill(drawn, bot), mean_skill(drawn, "rival"))], exam.scoring.metric.score)

    gap, dice = gap_on(blocks), random.Random(0)
    seeds = gap.seeds_to_resolve(abs(gap.value))
    if seeds is None or seeds > MOST_SEEDS:
        return gap.value, None, None
    settled = sum(gap_on(dice.choices(blocks, k=seeds)).sign() * gap.value > 0 for _ in range(experiments))
    return gap.value, 2 * seeds * exam.per_seed, settled / experiments


def main(chosen):
    ways = {"exam", "matches"} & set(chosen) or {"exam", "matches"}
    games, met = set(chosen) - ways, True
    for name, options, bot, rival, opponent, seeds in SETUPS:
        if games and name not in games:
            continue
        is_copy = not isinstance(rival, str)
        print(f"{name}: {bot}, and {f'itself {rival:.0%} random' if is_copy else rival}", flush=True)
        if "matches" in ways:
            gap, (raw, shared, score) = calls_needed(name, options, bot, rival, opponent, seeds)
            print(f"  matches: gap {gap:.4g}; raw {raw:,}; raw on shared seeds {shared:,}; score {score:,}", flush=True)
            met &= not is_copy or score <= MATCH_TARGETS.get(name, score)
        if "exam" in ways:
            gap, calls, settled = exam_calls_needed(load_exam(name), bot, rival)
            found = f"{calls:,} calls, which settled {settled:.0%} of exams" if calls else "as good as level"
            print(f"  exam: gap {gap:.1f}; {found}", flush=True)
            met &= not is_copy or (calls is not None and calls <= EXAM_TARGETS[name])
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
