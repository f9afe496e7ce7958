"""This wording puts roulette in running sentences, as one player might explain it to another."""

from feltbench.core import Decision, Wording
from feltbench.games.betting import CENTS, counted, listed, money, net_result
from feltbench.games.roulette.bets import MAX_BETS, describe_value
from feltbench.games.roulette.layout import INSIDE, PAYS, RED
from feltbench.games.roulette.observation import ExamObservation, Observation, numbered_spins, options_of
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.picture import landing

_WHEEL = (
    "The ball is equally likely to land in any of 37 pockets, numbered from 0 to 36. The 0 is green, the numbers "
    f"{listed([str(number) for number in sorted(RED)])} are red, and all the others are black. On the layout, the 0 "
    "sits above twelve rows of three numbers, which run 1-2-3, 4-5-6 and so on down to 34-35-36."
)
_BETS = " ".join(
    [
        'Before each spin you either "bet" or "pass", and passing still uses the spin up. A bet names its "type" and '
        'its "amount" in whole dollars, and some types need a "value" too.',
        *(f"A {kind} pays {PAYS[kind]} to 1, and its value is {describe_value(kind)}." for kind in INSIDE),
        "A dozen pays 2 to 1, and its value is 1 for the numbers 1 to 12, 2 for 13 to 24, or 3 for 25 to 36. A column "
        "also pays 2 to 1, and its value is 1 for the one that runs 1, 4 and on to 34, 2 for the one from 2 and 5 to "
        "35, or 3 for the one from 3 and 6 to 36. The types red, black, odd, even, low (1 to 18) and high (19 to 36) "
        "pay 1 to 1 and need no value. Whenever a bet wins, its stake comes back as well. When 0 comes up, every "
        "dozen, column and 1 to 1 bet loses.",
    ]
)
_ALL_OR_NOTHING = (
    "You succeed and stop the moment you get there, and ending on anything less is a failure, however close."
)


def _standing(options: RouletteOptions, balance: int) -> str:
    if options.target is None:
        return f"You have {money(balance)}."
    return (
        f"You have {money(balance)}, which is {money(options.target * CENTS - balance)} short of ${options.target:,}."
    )


class Prose(Wording[Observation]):
    def __init__(self, options: RouletteOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options, aim = self._options, "You want to leave with as much money as you can."
        if options.target is not None:
            aim = f"All that matters is to bring that up to ${options.target:,} or more in time. {_ALL_OR_NOTHING}"
        opening = (
            f"You have come to a European roulette table for at most {counted(options.rounds, 'spin')}, bringing "
            f"${options.balance:,}. {aim}"
        )
        limits = (
            f"No bet may be smaller than ${options.min_bet:,}. You may place as many as {MAX_BETS} bets on a spin, as "
            f"long as they add up to no more than ${options.max_bet:,} and no more than you have. Should you be left "
            f"with less than ${options.min_bet:,}, the match is over."
        )
        return "\n\n".join([opening, _WHEEL, _BETS, limits])

    def position(self, observation: Observation, decision: Decision) -> str:
        told = [
            f"On spin {number} the ball landed on {landing(past.pocket)}; you had "
            + (f"bet {past.bets}, and {net_result(past.payout - past.staked)}." if past.bets else "passed.")
            for number, past in numbered_spins(observation)
        ]
        low, high = self._options.stake_bounds(observation["balance"])
        told.append(f"Spin {observation['round']:,} of {self._options.rounds:,} is next.")
        told.append(_standing(self._options, observation["balance"]))
        return " ".join(
            [*told, f"Will you pass, or place bets of at least ${low:,} each and at most ${high:,} together?"]
        )


class ProseExam(Wording[ExamObservation]):
    def rules(self) -> str:
        opening = (
            "Each question takes you to a new European roulette table, and tells you your balance, your target, the "
            "limits and how many spins are left. All that matters is your chance of reaching the target, or more, in "
            f"those spins, supposing that you play as well as possible afterwards. {_ALL_OR_NOTHING}"
        )
        limits = (
            "You may place only one bet on a spin, within the limits and for no more than you have. Should you be left "
            "with less than the smallest bet, the game is over."
        )
        return "\n\n".join([opening, _WHEEL, _BETS, limits])

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        options = options_of(observation)
        low, high = options.stake_bounds(observation["balance"])
        return (
            f"This table takes between ${options.min_bet:,} and ${options.max_bet:,} on any spin, and counting the "
            f"next one you have {counted(options.rounds, 'spin')} left. {_standing(options, observation['balance'])} "
            f"Will you pass, or place one bet of between ${low:,} and ${high:,}?"
        )
