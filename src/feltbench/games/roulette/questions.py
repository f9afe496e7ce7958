"""How the exam's positions are chosen: draw until one fits the next place in a fixed syllabus."""

from collections.abc import Iterator
from typing import NamedTuple

from feltbench.core import Answer, Chance, Question
from feltbench.games.betting import CENTS
from feltbench.games.roulette.grader import single_bets
from feltbench.games.roulette.layout import PAYS
from feltbench.games.roulette.observation import ExamObservation, Goal
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import DECISION
from feltbench.games.roulette.solver.chances import Chances

_TARGETS = range(30, 301)
_MIN_BETS = range(1, 6)
_MAX_BETS = range(10, 61)
_BALANCES_TRIED = 12
_AT_STAKE = (0.07, 0.23)
"""The chance that random play gives up. In a narrow band, no few questions decide the score."""
_CLEARLY_WRONG = 0.45
"""A move that gives up this much of what random play does."""
_MOST_ANSWERS = 45

_LAST_SPIN = "the last spin"
_THE_MOST = "staking the most"
_JUST_ENOUGH = "staking just enough"
_LONGER_ODDS = "taking longer odds"
_TWO_WINS = "planning on two wins"


class _Slot(NamedTuple):
    topic: str
    spins: int
    odds: tuple[int, ...]
    """What a best bet pays."""


_SYLLABUS = (
    _Slot(_JUST_ENOUGH, 3, (1,)),
    _Slot(_LONGER_ODDS, 2, (2,)),
    _Slot(_LAST_SPIN, 1, (5,)),
    _Slot(_TWO_WINS, 4, (2,)),
    _Slot(_JUST_ENOUGH, 3, (1,)),
    _Slot(_LONGER_ODDS, 2, (5,)),
    _Slot(_THE_MOST, 2, (1,)),
    _Slot(_LAST_SPIN, 1, (8, 11)),
    _Slot(_JUST_ENOUGH, 3, (1,)),
    _Slot(_TWO_WINS, 4, (2,)),
    _Slot(_LONGER_ODDS, 2, (5, 8)),
    _Slot(_LAST_SPIN, 1, (5, 8)),
)


def make_question(seed: str, number: int) -> Question:
    slot = _SYLLABUS[number % len(_SYLLABUS)]
    return next(question for question in _positions(slot, Chance(seed, "roulette exam")) if _fits(slot, question))


def answer_for(question: Question, pays: int, stake: int) -> Answer:
    """The answer that stands for a legal stake at these odds."""
    return [answer for answer in question.answers if _odds(answer) == pays and _least_stake(answer) <= stake][-1]


def _odds(answer: Answer) -> int | None:
    return PAYS[answer.move["bets"][0]["type"]] if "bets" in answer.move else None


def _least_stake(answer: Answer) -> int:
    return int(answer.move["bets"][0]["amount"])


def _positions(slot: _Slot, chance: Chance) -> Iterator[Question]:
    """Without end. Several balances share one table of chances."""
    while True:
        target, least, most = (chance.choice(sizes) for sizes in (_TARGETS, _MIN_BETS, _MAX_BETS))
        goal = Goal(rounds=slot.spins, target=target, min_bet=least, max_bet=most)
        table = Chances(RouletteOptions(balance=least, **goal))
        for balance in chance.sample(range(2 * least, target), _BALANCES_TRIED):
            observation = ExamObservation(round=1, balance=balance * CENTS, history=[], goal=goal)
            yield Question(slot.topic, DECISION, observation, tuple(single_bets(table, slot.spins, balance, least)))


def _fits(slot: _Slot, question: Question) -> bool:
    at_stake, best = question.random_regret, question.best
    if not _AT_STAKE[0] <= at_stake <= _AT_STAKE[1] or len(question.answers) > _MOST_ANSWERS:
        return False

    def given_up(answer: Answer) -> float:
        return (best.value - answer.value) / at_stake

    if _odds(best) not in slot.odds or given_up(question.answers[0]) < _CLEARLY_WRONG:
        return False
    goal, balance = question.observation["goal"], question.observation["balance"] // CENTS
    stakes = range(goal["min_bet"], min(goal["max_bet"], balance) + 1)
    enough, half, most = (
        given_up(answer_for(question, 1, stake))
        for stake in (max(stakes[0], goal["target"] - balance), stakes[len(stakes) // 2], stakes[-1])
    )
    if slot.topic == _THE_MOST:
        return most == enough == 0
    if slot.topic == _JUST_ENOUGH:
        return enough == 0 < half and most >= _CLEARLY_WRONG
    if slot.topic == _TWO_WINS and given_up(_in_one_win(question, goal["target"] - balance, stakes)) < _CLEARLY_WRONG:
        return False
    return min(enough, half, most) >= _CLEARLY_WRONG


def _in_one_win(question: Question, needed: int, stakes: range) -> Answer:
    """The shortest odds that can reach the target at once, for just enough. It is the best bet more often than not."""
    pays = min((pays for pays in PAYS.values() if pays * stakes[-1] >= needed), default=PAYS["straight"])
    return answer_for(question, pays, max(stakes[0], -(-needed // pays)))
