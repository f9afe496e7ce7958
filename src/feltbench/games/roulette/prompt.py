"""This module puts roulette into words, for the prompt, a person's choices and the transcript."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from feltbench.core import AskStakes, Choice, Decision, Event, Move, Picture, Spot, View
from feltbench.games.betting import CENTS, money, signed_money
from feltbench.games.roulette.bets import MAX_BETS, describe_value
from feltbench.games.roulette.layout import INSIDE, PAYS, PLACES, RED, Place, bet_name, colour
from feltbench.games.roulette.observation import ExamObservation, Observation, PastSpin, numbered_spins, options_of
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.picture import PAINT, aim, draw_table, landing
from feltbench.games.roulette.rules import list_bets, reached_target

_WHEEL = (
    "The wheel has 37 equally likely pockets, 0 to 36. 0 is green. "
    f"Red: {', '.join(map(str, sorted(RED)))}. The rest are black.",
    "The layout has 0 above twelve rows of three: 1-2-3, 4-5-6, and so on to 34-35-36.",
    "",
)
_BETS = (
    'Before each spin, either "pass" or "bet". Each bet has a "type", an "amount" and, for some types, a "value":',
    *(f"- {kind} pays {PAYS[kind]} to 1. Value: {describe_value(kind)}." for kind in INSIDE),
    "- dozen pays 2 to 1. Value: 1 (1 to 12), 2 (13 to 24) or 3 (25 to 36).",
    "- column pays 2 to 1. Value: 1 (1, 4, ... 34), 2 (2, 5, ... 35) or 3 (3, 6, ... 36).",
    "- red, black, odd, even, low (1 to 18) and high (19 to 36) pay 1 to 1. No value.",
)
_BETS_FOR_A_PERSON = (
    "Before each spin, bet or pass. To bet, pick a chip and then a place; each kind of place says what it pays.",
    "A split is two neighbouring numbers, a street a row, a corner four numbers that meet, and a six line two rows.",
    "The dozens are 1 to 12, 13 to 24 and 25 to 36. Low is 1 to 18, and high 19 to 36.",
)
_WINNING = "A winning bet also gets its stake back. 0 loses every dozen, column and 1 to 1 bet."
_ONE_BET = {"type": "<type>", "value": "<value, if the type has one>", "amount": "<dollars>"}
_FORMATS: list[Move] = [{"action": "<a valid action>"}, {"action": "bet", "bets": [_ONE_BET]}]
_GROUPS = {
    "red": "Even money",
    "black": "Even money",
    "odd": "Even money",
    "even": "Even money",
    "low": "Even money",
    "high": "Even money",
    "dozen": "Dozens and columns",
    "column": "Dozens and columns",
    "straight": "Numbers",
    "split": "Splits",
    "street": "Streets",
    "corner": "Corners",
    "six_line": "Six lines",
}


def _spot(place: Place) -> Spot:
    label, paint = bet_name(place.entry), PAINT.get(place.type, "")
    first, last = min(place.numbers), max(place.numbers)
    if place.type == "straight":
        label, paint = str(first), PAINT[colour(first)]
    elif place.type == "six_line":
        label = f"line {first}-{last}"
    return Spot(label, place.entry, f"{_GROUPS[place.type]} ({PAYS[place.type]} to 1)", paint)


_SPOTS = tuple(_spot(place) for kind in _GROUPS for place in PLACES.values() if place.type == kind)


def _past_line(number: int, past: PastSpin) -> str:
    play = f"you bet {past.bets}; net {signed_money(past.payout - past.staked)}" if past.bets else "you passed"
    return f"Spin {number}: {landing(past.pocket)}; {play}"


def _choices(options: RouletteOptions, balance: int, most_bets: int) -> list[Choice]:
    stakes = AskStakes("bets", _SPOTS, *options.stake_bounds(balance), most_bets)
    return [Choice("bet", {"action": "bet"}, stakes), Choice("pass", {"action": "pass"})]


class RouletteView(View[Observation]):
    def __init__(self, options: RouletteOptions) -> None:
        self._options = options

    def rules(self) -> str:
        return self._rules(_BETS)

    def guide(self) -> str:
        return self._rules(_BETS_FOR_A_PERSON)

    def _rules(self, bets: Sequence[str]) -> str:
        options = self._options
        aim = "Your aim is to finish with as much money as you can."
        if options.target is not None:
            aim = (
                f"Your only aim is to bring your balance to ${options.target:,} or more within those spins. The match "
                "ends as a success as soon as you do. Any lower final balance is a failure, however near."
            )
        return "\n".join(
            [
                f"You are playing European roulette for up to {options.rounds:,} spins, starting with "
                f"${options.balance:,}. {aim}",
                "",
                *_WHEEL,
                *bets,
                _WINNING,
                "",
                f"Amounts are whole dollars, at least ${options.min_bet:,} a bet. A spin takes up to {MAX_BETS} bets, "
                f"which together may not exceed ${options.max_bet:,} or your balance. A pass uses up the spin. "
                f"The match ends early if your balance falls under ${options.min_bet:,}.",
            ]
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        options, number, balance = self._options, observation["round"], observation["balance"]
        lines = [_past_line(at, past) for at, past in numbered_spins(observation)]
        if lines:
            lines = ["Recent spins:", *lines, ""]
        lines.append(f"Spin {number:,} of {options.rounds:,}. Your balance is {money(balance)}.")
        if options.target is not None:
            lines.append(f"You need {money(options.target * CENTS - balance)} more to reach ${options.target:,}.")
        low, high = options.stake_bounds(balance)
        lines.append(f"Pass, or bet at least ${low:,} a bet and at most ${high:,} in all.")
        return "\n".join(lines)

    def examples(self, observation: Observation, decision: Decision) -> list[Move]:
        low, high = self._options.stake_bounds(observation["balance"])
        bets = [{"type": "split", "value": "17-20", "amount": low}, {"type": "odd", "amount": low}]
        return [{"action": "bet", "bets": bets[: high // low]}, {"action": "pass"}]

    def formats(self, observation: Observation, decision: Decision) -> list[Move]:
        return _FORMATS

    def label(self, observation: Observation, decision: Decision, move: Move) -> str:
        return list_bets(move.get("bets", ())) or "pass"

    def place(self, observation: Observation, decision: Decision) -> str:
        return f"Spin {observation['round']:,} of {self._options.rounds:,}"

    def choices(self, observation: Observation, decision: Decision) -> list[Choice]:
        return _choices(self._options, observation["balance"], MAX_BETS)

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        data, name = event.data, names[0]
        if event.kind == "start":
            return f"{name} sits down with {money(data['balance'])}{aim(self._options.target)}"
        if event.kind == "bets":
            bets = data["bets"]
            total = f" ({money(data['staked'])} in all)" if len(bets) > 1 else ""
            play = f"bets {list_bets(bets, MAX_BETS)}{total}" if bets else "passes"
            return f"Spin {data['round']}: {name} {play}"
        return f"Ball: {landing(data['pocket'])}. {name} {self._verdict(data)}"

    def _verdict(self, spun: Mapping[str, Any]) -> str:
        net = spun["payout"] - spun["staked"]
        change = f"{'wins' if net > 0 else 'loses'} {money(abs(net))} and has" if net else "stays on"
        reached = ": target reached" if reached_target(self._options, spun["balance"]) else ""
        return f"{change} {money(spun['balance'])}{reached}"

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        return draw_table(events, self._options)


class ExamView(View[ExamObservation]):
    def rules(self) -> str:
        return self._rules(_BETS)

    def guide(self) -> str:
        return self._rules(_BETS_FOR_A_PERSON)

    def _rules(self, bets: Sequence[str]) -> str:
        return "\n".join(
            [
                "You are playing European roulette. Each question is a new game, with a balance, a target, limits and "
                "a number of spins left. Your only aim is the highest chance of bringing your balance to the target or "
                "more within those spins, given best play afterwards. The game ends as a success as soon as you do. "
                "Any lower final balance is a failure, however near.",
                "",
                *_WHEEL,
                *bets,
                _WINNING,
                "",
                "A spin takes one bet only, of whole dollars, within the limits and your balance. A pass uses up the "
                "spin. The game ends early if your balance falls under the minimum bet.",
            ]
        )

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        goal, balance = observation["goal"], observation["balance"]
        low, high = options_of(observation).stake_bounds(balance)
        return (
            f"Limits on every spin: ${goal['min_bet']:,} to ${goal['max_bet']:,}.\n"
            f"Spins left, this one included: {goal['rounds']}. Your balance is {money(balance)}.\n"
            f"You need {money(goal['target'] * CENTS - balance)} more to reach ${goal['target']:,}.\n"
            f"Pass, or make one bet of ${low:,} to ${high:,}."
        )

    def examples(self, observation: ExamObservation, decision: Decision) -> list[Move]:
        bet = {"type": "split", "value": "17-20", "amount": observation["goal"]["min_bet"]}
        return [{"action": "bet", "bets": [bet]}, {"action": "pass"}]

    def formats(self, observation: ExamObservation, decision: Decision) -> list[Move]:
        return _FORMATS

    def choices(self, observation: ExamObservation, decision: Decision) -> list[Choice]:
        return _choices(options_of(observation), observation["balance"], 1)
