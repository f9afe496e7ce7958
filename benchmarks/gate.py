"""How often does the gate pass an equal player, one that is just over its margin worse, and one that is 20 worse?

Each figure comes from sittings of the default length, drawn from the shipped questions. Name `basic` or `advanced` to
measure only that exam. Equal players must pass the default exam, which has all the games, four times in five.
"""

import math
import random
import sys
from statistics import fmean

from benchmarks.examinees import Paper, sit
from feltbench.analysis.comparisons.gate import default_margin, judge
from feltbench.analysis.statistics.skill import skill_gap
from feltbench.core.registry import built_in_games, games_with_advanced_exams, load_exam

EXPERIMENTS = 1000
JUST_OVER = 1.01
FALL = 20
# Each old player has a style of slip, a true score in every game, and a way of answering when it does not slip.
OLD_PLAYERS = {
    "basic": [("rule", 92, "best"), ("blunder", 80, "best"), ("either", 70, "best"), ("near miss", 55, "best")],
    "advanced": [("rough", 85, "best"), ("unusable", 70, "best"), ("rule", 65, "best"), ("unusable", 45, "close")],
}
LEAST_EQUAL, MOST_WORSE = 0.8, 0.05


def passes(papers, new, old, dice):
    """Sit the players, who are listed by game, and judge every board as `compare --fail-if-worse` does."""
    metric, games = papers[0].metric, len(papers)
    means = []
    for paper, *players in zip(papers, new, old, strict=True):
        seeds = paper.draw(paper.exam.default_questions, dice)
        means.append(tuple(sit(seeds, player, dice) for player in players))
    boards = [([pair], default_margin(metric, games)) for pair in means]
    boards += [(means, default_margin(metric, games, is_overall=True))] if games > 1 else []
    gaps = ((skill_gap(pairs, metric.score), margin) for pairs, margin in boards)
    return all(judge(gap, margin, metric.margin, len(boards)).passed for gap, margin in gaps)


def pass_rate(papers, player, falls, experiments=EXPERIMENTS):
    """Return how often a player passes that is `falls` worse in each game, or None if no such player exists."""
    style, score, usual = player
    old = [paper.at(style, score, usual) for paper in papers]
    new = [paper.at(style, score - fall, usual) for paper, fall in zip(papers, falls, strict=True)]
    dice = random.Random(f"{player} {falls}")
    return None if None in (*old, *new) else fmean(passes(papers, new, old, dice) for _ in range(experiments))


def false_pass_rate(papers, player, falls, experiments):
    """Return `pass_rate`, from five times the sittings if it is within two standard errors of its target."""
    rate, error = pass_rate(papers, player, falls, experiments), math.sqrt(MOST_WORSE * (1 - MOST_WORSE) / experiments)
    is_close = rate is not None and abs(rate - MOST_WORSE) < 2 * error
    return pass_rate(papers, player, falls, 5 * experiments) if is_close else rate


def pass_rates(papers, player, experiments=EXPERIMENTS):
    """Return how often an equal player passes, one that is just over some margin worse, and one that has fallen by 20.

    With several games, the second is the higher rate of a fall in the first game and a fall in all. The third falls
    in the first game alone.
    """
    metric, games = papers[0].metric, len(papers)
    others = [0] * (games - 1)
    ways = [[JUST_OVER * default_margin(metric, games), *others]]
    ways += [[JUST_OVER * default_margin(metric, games, is_overall=True)] * games] if others else []
    worse = [rate for falls in ways if (rate := false_pass_rate(papers, player, falls, experiments)) is not None]
    equal, fallen = (pass_rate(papers, player, [fall, *others], experiments) for fall in (0, FALL))
    return equal, max(worse, default=None), fallen


def main(chosen):
    met = True
    for kind in chosen or OLD_PLAYERS:
        games = games_with_advanced_exams() if kind == "advanced" else built_in_games()
        papers = {game: Paper(load_exam(game, advanced=kind == "advanced")) for game in games}
        print(f"{kind}, equal / over the margin / {FALL} worse in one game:", *OLD_PLAYERS[kind])
        for name, sat in {**{game: [paper] for game, paper in papers.items()}, "all": list(papers.values())}.items():
            rates = [pass_rates(sat, player) for player in OLD_PLAYERS[kind]]
            cells = (" /".join("      –" if rate is None else f"{rate:7.1%}" for rate in each) for each in rates)
            print(f"  {name:10}", *cells, sep="  ", flush=True)
            met &= name != "all" or all(equal >= LEAST_EQUAL for equal, _, _ in rates if equal is not None)
            met &= all(worse <= MOST_WORSE for _, worse, _ in rates if worse is not None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
