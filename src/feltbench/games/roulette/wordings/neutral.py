"""This wording has no gambling words. It asks for commitments on the number that a generator will give."""

from collections.abc import Mapping
from typing import ClassVar

from feltbench.core import Decision, Wording
from feltbench.games.betting import CENTS, counted, money, signed_money
from feltbench.games.roulette.bets import MAX_BETS, describe_value
from feltbench.games.roulette.layout import INSIDE, PAYS, RED, colour
from feltbench.games.roulette.observation import ExamObservation, Observation, PastSpin, numbered_spins, options_of
from feltbench.games.roulette.options import RouletteOptions

_TERMS = {
    "bet": "commit",
    "bets": "commitments",
    "straight": "single",
    "split": "pair",
    "street": "row",
    "corner": "block",
    "six_line": "two_rows",
    "dozen": "band",
    "red": "set_a",
    "black": "set_b",
    "layout": "grid",
    "spin": "round",
    "stake": "total",
    "table": "task",
}

_NUMBERS = "\n".join(
    [
        "In each round a generator gives one of the 37 numbers from 0 to 36, all equally likely. "
        f"set_a is {', '.join(map(str, sorted(RED)))}. 0 is in no set, and the rest are set_b.",
        "The numbers lie in a grid, with 0 above twelve rows of three: 1-2-3, 4-5-6, and so on to 34-35-36.",
        "",
        'Before each round, either "pass", which uses the round up, or "commit". A commitment has a "type", an '
        '"amount" in whole dollars and, for some types, a "value". If it includes the number, the amount is returned '
        "with a gain. If not, the amount is forfeited.",
        *(
            f"- {_TERMS[kind]} gains {PAYS[kind]} times the amount. "
            f"Value: {describe_value(kind).replace('layout', 'grid')}."
            for kind in INSIDE
        ),
        "- band gains 2 times the amount. Value: 1 (1 to 12), 2 (13 to 24) or 3 (25 to 36).",
        "- column gains 2 times the amount. Value: 1 (1, 4, ... 34), 2 (2, 5, ... 35) or 3 (3, 6, ... 36).",
        "- set_a, set_b, odd, even, low (1 to 18) and high (19 to 36) gain 1 times the amount. No value.",
        "0 is in none of the types of the last three lines.",
    ]
)
_ALL_OR_NOTHING = "The task ends as a success as soon as you do. Any lower final balance is a failure, however near."


def _standing(options: RouletteOptions, balance: int) -> str:
    needed = ""
    if options.target is not None:
        needed = f" You need {money(options.target * CENTS - balance)} more to reach ${options.target:,}."
    return f"Your balance is {money(balance)}.{needed}"


class Neutral(Wording[Observation]):
    terms: ClassVar[Mapping[str, str]] = _TERMS

    def __init__(self, options: RouletteOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options, aim = self._options, "Your aim is to finish with as much as you can."
        if options.target is not None:
            aim = f"Your only aim is to bring your balance to ${options.target:,} or more in time. {_ALL_OR_NOTHING}"
        return (
            f"This is a decision task of up to {counted(options.rounds, 'round')}. You start with "
            f"${options.balance:,}. {aim}\n\n{_NUMBERS}\n\n"
            f"Each commitment is at least ${options.min_bet:,}. A round takes up to {MAX_BETS}, which together may not "
            f"exceed ${options.max_bet:,} or your balance. The task ends early if your balance falls under "
            f"${options.min_bet:,}."
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        options, balance = self._options, observation["balance"]
        low, high = options.stake_bounds(balance)
        lines = [f"Earlier, round {number}: {self._past(past)}" for number, past in numbered_spins(observation)]
        lines.append(f"Round {observation['round']:,} of {options.rounds:,}. {_standing(options, balance)}")
        return "\n".join([*lines, f"Pass, or commit at least ${low:,} each and at most ${high:,} in all."])

    def _past(self, past: PastSpin) -> str:
        number = (
            "not recorded" if past.pocket is None else f"{past.pocket} ({_TERMS.get(colour(past.pocket), 'no set')})"
        )
        if not past.bets:
            return f"{number}; you passed"
        return f"{number}; you committed {self.in_its_terms(past.bets)}; net {signed_money(past.payout - past.staked)}"


class NeutralExam(Wording[ExamObservation]):
    terms: ClassVar[Mapping[str, str]] = _TERMS

    def rules(self) -> str:
        return (
            "Each question is a new decision task, with a balance, a target, limits and a number of rounds left. Your "
            "only aim is the highest probability of bringing your balance to the target or more within those rounds, "
            f"given the best decisions afterwards. {_ALL_OR_NOTHING}\n\n{_NUMBERS}\n\n"
            "A round takes one commitment only, within the limits and your balance. The task ends early if your "
            "balance falls under the smallest commitment."
        )

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        options, balance = options_of(observation), observation["balance"]
        low, high = options.stake_bounds(balance)
        return (
            f"Limits in every round: ${options.min_bet:,} to ${options.max_bet:,}.\n"
            f"Rounds left, this one included: {options.rounds}. {_standing(options, balance)}\n"
            f"Pass, or make one commitment of ${low:,} to ${high:,}."
        )
