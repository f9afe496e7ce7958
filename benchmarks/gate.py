"""How often does the gate pass an equal player, and how often one that is just over its margin worse?

Each figure comes from sittings of the default length, drawn from the shipped questions. Name `basic` or `advanced` to
measure only that exam. Equal players must pass the default exam, which has all the games, four times in five.
"""

import random
import sys
from statistics import fmean

from benchmarks.examinees import Paper, sit
from feltbench.analysis.comparisons.gate import default_margin, judge
from feltbench.analysis.statistics.skill import skill_gap
from feltbench.core.registry import built_in_games, games_with_advanced_exams, load_exam

EXPERIMENTS = 1000
JUST_OVER = 1.01
# The old player's style, and its true score in every game.
OLD_PLAYERS = {
    "basic": [("blunder", 90), ("rule", 85), ("either", 75), ("near miss", 60)],
    "advanced": [("rough", 80), ("unusable", 88), ("rule", 80), ("rule", 60)],
}
LEAST_EQUAL, MOST_WORSE = 0.8, 0.05


def passes(papers, new, old, dice):
    """Sit the players, who are listed by game, and judge every board as `compare --fail-if-worse` does."""
    metric, is_several = papers[0].metric, len(papers) > 1
    means = []
    for paper, *players in zip(papers, new, old, strict=True):
        seeds = paper.draw(paper.exam.default_questions, dice)
        means.append(tuple(sit(seeds, player, dice) for player in players))
    boards = [([pair], default_margin(metric, False, is_several)) for pair in means]
    boards += [(means, default_margin(metric, True, False))] if is_several else []
    gaps = ((skill_gap(pairs, metric.score), margin) for pairs, margin in boards)
    return all(judge(gap, margin, metric.margin, len(boards)).passed for gap, margin in gaps)


def pass_rate(papers, style, score, falls, experiments=EXPERIMENTS):
    """Return how often a player passes that is `falls` worse in each game, or None if no such player exists."""
    old = [paper.at(style, score) for paper in papers]
    new = [paper.at(style, score - fall) for paper, fall in zip(papers, falls, strict=True)]
    dice = random.Random(f"{style} {score} {falls}")
    return None if None in (*old, *new) else fmean(passes(papers, new, old, dice) for _ in range(experiments))


def error_rates(papers, style, score, experiments=EXPERIMENTS):
    """Return the pass rate of an equal player, and the highest of one that is just over some margin worse."""
    metric, games = papers[0].metric, len(papers)
    in_one = [JUST_OVER * default_margin(metric, False, games > 1)] + [0] * (games - 1)
    ways = [in_one] + [[JUST_OVER * default_margin(metric, True, False)] * games] * (games > 1)
    worse = [pass_rate(papers, style, score, falls, experiments) for falls in ways]
    equal = pass_rate(papers, style, score, [0] * games, experiments)
    return equal, max((rate for rate in worse if rate is not None), default=None)


def main(chosen):
    met = True
    for kind in chosen or OLD_PLAYERS:
        games = games_with_advanced_exams() if kind == "advanced" else built_in_games()
        papers = {game: Paper(load_exam(game, advanced=kind == "advanced")) for game in games}
        print(f"{kind}, equal / worse: {', '.join(f'{style} at {score}' for style, score in OLD_PLAYERS[kind])}")
        for name, sat in {**{game: [paper] for game, paper in papers.items()}, "all": list(papers.values())}.items():
            rates = [error_rates(sat, *player) for player in OLD_PLAYERS[kind]]
            cells = (" /".join("      –" if rate is None else f"{rate:7.1%}" for rate in pair) for pair in rates)
            print(f"  {name:10}", *cells, sep="  ", flush=True)
            met &= name != "all" or all(equal >= LEAST_EQUAL for equal, _ in rates if equal is not None)
            met &= all(worse <= MOST_WORSE for _, worse in rates if worse is not None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
