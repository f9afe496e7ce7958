"""These players sit resampled exams for the benchmarks of intervals and of the gate.

The intervals and the gate's margins were chosen on copies of the answer key with a share of random answers. None of
the players here answers in that way.
"""

import math
import random
from collections.abc import Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from feltbench.analysis.statistics.means import Mean, Sample
from feltbench.core.exam.paper import seeds_needed, shipped
from feltbench.match.selfplay import play_bots

MOST_QUESTIONS = {False: 1000, True: 80}
LOSSES_DRAWN = 30


class Item(NamedTuple):
    """A question has this weight. An answer in each style earns one of these scores."""

    weight: float
    scores: dict[str, Sequence[float]]


class Examinee(NamedTuple):
    """This player answers in its `usual` style, but for a share of answers at which it slips in another."""

    style: str
    rate: float
    usual: str = "best"

    def __str__(self):
        return f"{self.style} {self.rate:.0%}"


def _by_rule(exam, question):
    """Score the answer of the exam's rule of thumb."""
    return exam.scoring.score(play_bots(exam, question.id, ["simple"], question=question)).seats[0].score


def _basic_item(exam, question):
    losses = sorted(loss for answer in question.answers if (loss := question.loss_of(answer)))
    near, worst = (100 * (1 - loss / question.random_regret) for loss in (losses[0], losses[-1]))
    slips = {"near miss": [near], "blunder": [worst], "either": [near, worst], "rule": [_by_rule(exam, question)]}
    return Item(question.random_regret, {"best": [100.0], **slips})


def _advanced_item(exam, question):
    """A `rough` answer loses about a tenth of what random play does, give or take a factor of four.

    A `close` one loses a thirtieth, as a strong model's does.
    """
    dice, by_chance = random.Random(question.id), fmean(math.log1p(x / exam.grain) for x in question.random_losses)

    def losing(share):
        losses = [question.random_regret * share * dice.lognormvariate(0, math.log(4)) for _ in range(LOSSES_DRAWN)]
        return [100 * (1 - math.log1p(loss / exam.grain) / by_chance) for loss in losses]

    scores = {"best": [100.0], "rough": losing(1 / 10), "close": losing(1 / 30), "unusable": [0.0]}
    return Item(1.0, {**scores, "rule": [_by_rule(exam, question)]})


class Paper:
    """This holds an exam's shipped questions seed by seed, as the population from which sittings are drawn."""

    def __init__(self, exam, by_seed=None):
        self.exam, self.metric = exam, exam.scoring.metric
        by_seed = by_seed or islice(shipped(exam), seeds_needed(exam, MOST_QUESTIONS[exam.is_advanced]))
        item = _advanced_item if exam.is_advanced else _basic_item
        self.seeds = [[item(exam, each) for each in asked if each.scored and each.random_regret] for asked in by_seed]

    def mean(self, style):
        """Return the score of a player that always answers in this style."""
        items = [item for seed in self.seeds for item in seed]
        return fmean([fmean(item.scores[style]) for item in items], [item.weight for item in items])

    def truth(self, player):
        return player.rate * self.mean(player.style) + (1 - player.rate) * self.mean(player.usual)

    def at(self, style, score, usual="best"):
        """Return the player of these styles whose true score is `score`, or None if there is none."""
        rate = (self.mean(usual) - score) / (self.mean(usual) - self.mean(style))
        return Examinee(style, rate, usual) if 0 <= rate <= 1 else None

    def draw(self, questions, dice):
        return dice.choices(self.seeds, k=seeds_needed(self.exam, questions))


def answer(item, player, dice):
    return dice.choice(item.scores[player.style if dice.random() < player.rate else player.usual])


def sit(seeds, player, dice):
    """Return the player's mean. Each drawn seed stands for a seed of its own."""
    asked = ((str(unit), item) for unit, seed in enumerate(seeds) for item in seed)
    return Mean.of([Sample(unit, answer(item, player, dice), item.weight) for unit, item in asked])
