"""This wording puts roulette in as few words as carry the facts."""

from feltbench.core import Decision, Wording
from feltbench.games.betting import CENTS, money, signed_money
from feltbench.games.roulette.bets import MAX_BETS
from feltbench.games.roulette.layout import RED
from feltbench.games.roulette.observation import ExamObservation, Observation, numbered_spins, options_of
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.picture import landing

_LAYOUT = f"""\
Wheel: 37 pockets, 0-36, equally likely. 0 green. Red: {" ".join(map(str, sorted(RED)))}. Others black.
Layout: 0 above 12 rows of 3, 1-2-3, 4-5-6 to 34-35-36.
Each spin: "pass" (uses the spin) or "bet". A bet: "type", "amount" (whole dollars), "value" if listed.
type | value | pays (plus stake back)
straight | 0-36 | 35:1
split | two touching: "17-18", "17-20", or 0 with 1, 2 or 3 | 17:1
street | a row: "4-5-6", or "0-1-2", "0-2-3" | 11:1
corner | four meeting: "4-5-7-8", or "0-1-2-3" | 8:1
six_line | two adjacent rows: "4-5-6-7-8-9" | 5:1
dozen | 1 (1-12), 2 (13-24), 3 (25-36) | 2:1
column | 1 (1, 4..34), 2 (2, 5..35), 3 (3, 6..36) | 2:1
red, black, odd, even, low (1-18), high (19-36) | none | 1:1
0 loses all 2:1 and 1:1 bets."""


def _standing(options: RouletteOptions, balance: int) -> list[str]:
    lines = [f"Balance: {money(balance)}"]
    if options.target is not None:
        lines.append(f"Target: ${options.target:,}, {money(options.target * CENTS - balance)} to go")
    return lines


class Brief(Wording[Observation]):
    def __init__(self, options: RouletteOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options, goal = self._options, "most money"
        if options.target is not None:
            goal = f"reach ${options.target:,} or more, which ends the match. Anything less fails"
        return (
            f"European roulette. Start ${options.balance:,}. Up to {options.rounds:,} spins. Goal: {goal}.\n{_LAYOUT}\n"
            f"Limits: at least ${options.min_bet:,} a bet; a spin at most {MAX_BETS} bets, ${options.max_bet:,} and "
            f"your balance. Balance under ${options.min_bet:,}: match over."
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        lines = [
            f"S{number}: {landing(past.pocket)}; "
            + (f"{past.bets}; net {signed_money(past.payout - past.staked)}" if past.bets else "pass")
            for number, past in numbered_spins(observation)
        ]
        low, high = self._options.stake_bounds(observation["balance"])
        lines.append(f"Spin {observation['round']:,}/{self._options.rounds:,}")
        lines += _standing(self._options, observation["balance"])
        return "\n".join([*lines, f"Pass, or bet: at least ${low:,} each, at most ${high:,} total?"])


class BriefExam(Wording[ExamObservation]):
    def rules(self) -> str:
        return (
            "European roulette. Each question is a new game. Goal: best chance of reaching the target or more in the "
            f"spins left, with best play after. Reaching it ends the game. Anything less fails.\n{_LAYOUT}\n"
            "One bet a spin, within the limits and your balance. Balance under the minimum bet: game over."
        )

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        options = options_of(observation)
        low, high = options.stake_bounds(observation["balance"])
        lines = [
            f"Limits, every spin: ${options.min_bet:,}-${options.max_bet:,}",
            f"Spins left, with this one: {options.rounds}",
            *_standing(options, observation["balance"]),
        ]
        return "\n".join([*lines, f"Pass, or one bet of ${low:,}-${high:,}?"])
