"""Do an exam's 95% intervals cover the truth? They are measured for each game, overall, and with several samples.

Each experiment draws seeds, with replacement, from the shipped questions, over which a player's true score is known.
Name `basic` or `advanced` to measure only that exam.
"""

import random
import sys
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

from benchmarks.examinees import Examinee, Paper, answer, sit
from feltbench.analysis.boards.estimators import estimator_for
from feltbench.analysis.boards.pools import MatchPool, ScoredMatch
from feltbench.analysis.statistics.skill import OVERALL, skill, skill_gap
from feltbench.core.records import Entrant
from feltbench.core.registry import built_in_games, games_with_advanced_exams, load_exam
from feltbench.core.scoring import SeatScore
from feltbench.store.grades import SeatSummary

EXPERIMENTS = 2000
SAMPLES = 4
PLAYERS = {
    "basic": [Examinee("blunder", 0.03), Examinee("near miss", 0.4), Examinee("rule", 0.5), Examinee("blunder", 0.3)],
    "advanced": [Examinee("unusable", 0.05), Examinee("rough", 0.7), Examinee("rough", 1.0), Examinee("rule", 1.0)],
}
LENGTHS = {"basic": (50, 200), "advanced": (20, 40)}
LEAST = 0.94


def _covers(estimate, truth):
    low, high = estimate.interval()
    return low <= truth <= high


def coverage(papers, players, questions, experiments=EXPERIMENTS):
    """Return the share of intervals that cover the truth, by board and by player or neighbouring pair of players."""
    truths = {(game, player): paper.truth(player) for game, paper in papers.items() for player in players}
    boards = {**{game: [game] for game in papers}, **({OVERALL: list(papers)} if len(papers) > 1 else {})}
    scale, dice, covered = next(iter(papers.values())).metric.score, random.Random(questions), Counter()
    for _ in range(experiments):
        drawn = {game: paper.draw(questions, dice) for game, paper in papers.items()}
        means = {(game, player): sit(seeds, player, dice) for game, seeds in drawn.items() for player in players}
        for board, games in boards.items():
            for one in players:
                estimate = skill([means[game, one] for game in games], scale)
                covered[board, str(one)] += _covers(estimate, fmean(truths[game, one] for game in games))
            for a, b in zip(players[::2], players[1::2], strict=True):
                gap = skill_gap([(means[game, a], means[game, b]) for game in games], scale)
                covered[board, f"{a} less {b}"] += _covers(gap, fmean(truths[g, a] - truths[g, b] for g in games))
    return {key: count / experiments for key, count in covered.items()}


def sampled_coverage(paper, player, questions, always_agree, experiments=EXPERIMENTS):
    """Return the same share for a player that is asked each question several times, by a board's own estimator."""
    entrant, dice, truth = Entrant("sampled", "function", "function"), random.Random(questions), paper.truth(player)

    def matches():
        for unit, seed in enumerate(paper.draw(questions, dice)):
            for place, item in enumerate(seed):
                spec = SimpleNamespace(seed=str(unit), question=SimpleNamespace(id=place), players=(entrant,))
                scores = [answer(item, player, dice) for _ in range(1 if always_agree else SAMPLES)]
                for score in scores * (SAMPLES // len(scores)):
                    yield ScoredMatch(spec, [SeatSummary(SeatScore(score, 0.0, item.weight), {})])

    pools = (MatchPool("benchmark", paper.exam, matches=list(matches())) for _ in range(experiments))
    return fmean(_covers(estimator_for(pool).score(entrant.key), truth) for pool in pools)


def main(chosen):
    met = True
    for kind in chosen or PLAYERS:
        games = games_with_advanced_exams() if kind == "advanced" else built_in_games()
        papers = {game: Paper(load_exam(game, advanced=kind == "advanced")) for game in games}
        for questions in LENGTHS[kind]:
            shares = coverage(papers, PLAYERS[kind], questions)
            print(f"{kind}, {questions} questions: {', '.join(dict.fromkeys(who for _, who in shares))}")
            for board in dict.fromkeys(board for board, _ in shares):
                print(
                    f"  {board:10}", *(f"{share:7.1%}" for key, share in shares.items() if key[0] == board), flush=True
                )
            met &= min(shares.values()) >= LEAST
        questions, players = LENGTHS[kind][0], PLAYERS[kind][:2]
        print(f"{kind}, {SAMPLES} samples of {questions} questions, that always agree and then independent:", *players)
        for game, paper in papers.items():
            sampled = [sampled_coverage(paper, one, questions, agree) for agree in (True, False) for one in players]
            print(f"  {game:10}", *(f"{share:7.1%}" for share in sampled), flush=True)
            met &= min(sampled) >= LEAST
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
