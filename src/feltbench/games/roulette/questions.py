"""A question draws its slot of the syllabus from its seed, and then draws positions until one fits that slot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feltbench.core import Answer, Chance, Question, hash_int, is_standard
from feltbench.games.betting import CENTS
from feltbench.games.roulette.grader import DIGITS, single_bets
from feltbench.games.roulette.layout import ONE_OF_EACH_ODDS, PAYS
from feltbench.games.roulette.observation import ExamObservation, Goal
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import DECISION
from feltbench.games.roulette.solver.chances import Chances

_MIN_BETS = (1, 5)
_MAX_BETS = (20, 120)
_MOST_MAX_BETS_IN_A_TARGET = 12
_FEWEST_STAKES = 10
_TARGETS_TRIED = 30
_BALANCES_TRIED = 120
_AT_STAKE = (0.05, 0.23)
"""Random play gives up this much chance. The band is narrow, so that no few questions decide the score."""
_PASS_GIVES_UP = 0.3
"""A pass gives up at least this share of what random play does."""
_MOST_ANSWERS = 60


class _Slot(NamedTuple):
    """A slot describes a question's best bet. Of equal bets, that is the least stake at the shortest odds."""

    spins: int
    pays: int
    quarter: int
    """The stake lies in this quarter of the legal ones, from 1 to 4."""
    one_win: bool = True
    """If the bet wins, the target is reached."""

    @property
    def topic(self) -> str:
        if self.spins == 1:
            return "the last spin"
        if not self.one_win:
            return "planning on two wins"
        return "staking just enough" if self.pays == 1 else "taking longer odds"


# For each number of spins, the best bets are spread so that no one bet does well without a look at what is needed.
# Questions with short odds are fewer because they have more at stake.
_SYLLABUS = (
    _Slot(1, 17, 4),
    _Slot(2, 1, 2),
    _Slot(2, 1, 3),
    _Slot(2, 2, 3),
    _Slot(2, 5, 3),
    *[_Slot(2, 5, 4)] * 3,
    *[_Slot(2, 8, 4)] * 3,
    _Slot(3, 1, 1),
    _Slot(3, 1, 2, one_win=False),
    _Slot(3, 1, 4),
    *[_Slot(3, 5, 3)] * 2,
    _Slot(3, 5, 4),
    _Slot(3, 5, 4, one_win=False),
    _Slot(3, 8, 3),
    *[_Slot(3, 8, 4)] * 2,
    _Slot(4, 1, 2),
    _Slot(4, 1, 4, one_win=False),
    *[_Slot(4, 5, 3)] * 2,
)


def make_question(seed: str, number: int) -> Question:
    chance, standard = Chance(seed, "roulette exam"), is_standard(seed, number)
    slot = chance.choice(_SYLLABUS)
    for goal in _goals(slot.spins, chance):
        balances = [each for each in _likely_balances(slot, goal, chance) if _may_fit(slot, goal, each, standard)]
        if not balances:
            continue
        table = Chances(RouletteOptions(balance=goal["min_bet"], **goal))
        for balance in balances:
            bets = np.array([table.single_bets(place, slot.spins, balance) for place in ONE_OF_EACH_ODDS])
            bets, passing = bets.round(DIGITS), round(table.at(slot.spins - 1, balance), DIGITS)
            if _fits(slot, goal, balance, bets, passing, standard):
                observation = ExamObservation(round=1, balance=balance * CENTS, history=[], goal=goal)
                return Question(
                    slot.topic, DECISION, observation, tuple(single_bets(table, slot.spins, balance, goal["min_bet"]))
                )
    raise AssertionError("the goals never run out")


def _goals(spins: int, chance: Chance) -> Iterator[Goal]:
    """Yield goals for ever. The limits seldom change, or they would lean towards those that suit the answer."""
    while True:
        least, most = chance.between(*_MIN_BETS), chance.between(*_MAX_BETS)
        for _ in range(_TARGETS_TRIED):
            target = chance.between(most + _FEWEST_STAKES, most * _MOST_MAX_BETS_IN_A_TARGET)
            yield Goal(rounds=spins, target=target, min_bet=least, max_bet=most)


def answer_for(question: Question, pays: int, stake: int) -> Answer:
    """Return the answer that stands for a legal stake at these odds."""
    return [answer for answer in question.answers if _odds(answer) == pays and _least_stake(answer) <= stake][-1]


def _odds(answer: Answer) -> int | None:
    return PAYS[answer.move["bets"][0]["type"]] if "bets" in answer.move else None


def _least_stake(answer: Answer) -> int:
    return int(answer.move["bets"][0]["amount"])


def _likely_balances(slot: _Slot, goal: Goal, chance: Chance) -> list[int]:
    """Draw some balances to try, since they can share one table of chances, which is slow to build."""
    lowest = goal["min_bet"] + _FEWEST_STAKES
    if slot.one_win:
        lowest = max(lowest, goal["target"] - slot.pays * goal["max_bet"])
    balances = range(lowest, goal["target"])
    return chance.sample(balances, min(len(balances), _BALANCES_TRIED))


def _is_kept_for_standard(*trait: str | int) -> bool:
    """Share out the values of a trait between the standard paper and the private ones, half to each.

    Positions that need the same sum or have the same best bet are near copies, so both are such traits.
    """
    return hash_int(repr(trait)) % 2 == 0


def _stake_fits(slot: _Slot, goal: Goal, balance: int, stake: int, standard: bool) -> bool:
    """Say whether a best stake at the slot's odds suits the slot and the paper."""
    least, most = goal["min_bet"], min(goal["max_bet"], balance)
    return (
        min(4 * (stake - least) // (most - least), 3) + 1 == slot.quarter
        and (balance + slot.pays * stake >= goal["target"]) == slot.one_win
        and _is_kept_for_standard("best", slot.spins, slot.pays, stake) == standard
    )


def _may_fit(slot: _Slot, goal: Goal, balance: int, standard: bool) -> bool:
    """Rule out what needs no solving. A best bet that reaches the target stakes just enough to do so."""
    needed = goal["target"] - balance
    enough = max(goal["min_bet"], -(-needed // slot.pays))
    is_possible = not slot.one_win or (enough <= balance and _stake_fits(slot, goal, balance, enough, standard))
    return is_possible and _is_kept_for_standard("needed", slot.spins, needed) == standard


def _fits(slot: _Slot, goal: Goal, balance: int, bets: NDArray[np.float64], passing: float, standard: bool) -> bool:
    """Say whether a position fits. `bets` has the value of each bet, by odds and stake."""
    row, column = divmod(int(bets.argmax()), bets.shape[1])
    pays, stake = PAYS[ONE_OF_EACH_ODDS[row].type], goal["min_bet"] + column
    if pays != slot.pays or not _stake_fits(slot, goal, balance, stake, standard):
        return False
    best = float(bets[row, column])
    at_stake = best - (float(bets.sum()) + passing) / (bets.size + 1)
    return (
        _AT_STAKE[0] <= at_stake <= _AT_STAKE[1]
        and best - passing >= _PASS_GIVES_UP * at_stake
        and 1 + len(bets) + int(np.count_nonzero(np.diff(bets))) <= _MOST_ANSWERS
    )
