"""With a target, roulette's grader gives each bet's exact chance of reaching it."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from feltbench.core import Answer, Appraisal, Decision, Grader, Move
from feltbench.games.betting import CENTS
from feltbench.games.roulette.layout import ONE_OF_EACH_ODDS, PAYS
from feltbench.games.roulette.observation import options_of
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import list_bets

if TYPE_CHECKING:
    from feltbench.games.roulette.solver.chances import Chances

DIGITS = 7
"""A chance over four spins is a multiple of 1/37⁴, so unequal ones stay unequal."""


def single_bets(table: "Chances", left: int, balance: int, least: int) -> Iterator[Answer]:
    """Yield the pass and every single bet. Neighbouring stakes of equal value are one answer, with the least stake."""
    yield Answer("pass", {"action": "pass"}, round(table.at(left - 1, balance), DIGITS))
    for place in ONE_OF_EACH_ODDS:
        stake = least
        for value, run in groupby(table.single_bets(place, left, balance).round(DIGITS).tolist()):
            count = len(list(run))
            stakes = f"${stake}" if count == 1 else f"${stake}–{stake + count - 1}"
            move = {"action": "bet", "bets": [{**place.entry, "amount": stake}]}
            yield Answer(f"{stakes} at {PAYS[place.type]} to 1", move, value, weight=count)
            stake += count


class RouletteGrader(Grader):
    def __init__(self, options: RouletteOptions) -> None:
        self._options = options

    def position(self, observation: Any) -> tuple["Chances", int, int, int]:
        """Return the table of chances, the spins left, the balance and the least stake. A question has its own goal."""
        from feltbench.games.roulette.solver.chances import chances

        options = options_of(observation) if "goal" in observation else self._options
        left = options.rounds - observation["round"] + 1
        return chances(options), left, observation["balance"] // CENTS, options.min_bet

    def answers(self, decision: Decision, observation: Any) -> tuple[Answer, ...]:
        return tuple(single_bets(*self.position(observation)))

    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal:
        """Several bets together can beat the best single one, so the loss can be below zero."""
        table, left, balance, _ = self.position(observation)
        bets = move.get("bets", ())
        before, after = table.at(left, balance), table.after(left, balance, bets)
        best, played = (list_bets(each) or "pass" for each in (table.best_move(left, balance).get("bets", ()), bets))
        at_random = before - table.at_random(left, balance)
        return Appraisal({best: before, played: after}, best, played, before - after, at_random)
