"""This module rebuilds a roulette match from its rows."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from feltbench.core import Event, Result
from feltbench.core.errors import brief
from feltbench.core.parsing import read_word
from feltbench.core.records import Step
from feltbench.formats.casino.columns import Round, Row, attempts_of
from feltbench.games.betting import CENTS
from feltbench.games.roulette import Roulette, RouletteOptions, rules
from feltbench.games.roulette.bets import standard_place
from feltbench.games.roulette.layout import PLACES, POCKETS, covered
from feltbench.games.roulette.rules import DECISION

NEEDED = ("bet_type", "bet_value", "spin_result")


def _places(row: Row) -> list[dict[str, Any]]:
    kinds = row["bet_type"].split(",")
    values = row["bet_value"].split(",") if len(kinds) > 1 else [row["bet_value"]]
    if len(values) != len(kinds):
        values = [""] * len(kinds)
    places = []
    for kind, value in map(standard_place, kinds, values):
        # Other tables ignore whatever value comes with an even-money bet.
        unvalued = value is None or (kind, None) in PLACES
        places.append({"type": kind or "unknown"} if unvalued else {"type": kind, "value": value})
    return places


def _bets(round_: Round, staked: int) -> list[dict[str, Any]]:
    placed = [row for row in round_.decisions if read_word(row["action"]) != "pass"]
    bets = []
    for row in placed:
        places = _places(row)
        cents = staked if len(placed) == 1 else round_.cents(row, "bet_amount")
        if len(places) == 1:
            places[0]["amount"] = cents / CENTS if cents % CENTS else cents // CENTS
        else:
            for place, amount in zip(places, _listed_amounts(row, len(places), cents), strict=False):
                place["amount"] = amount
        bets += places
    return bets


def _listed_amounts(row: Row, count: int, cents: int) -> list[int]:
    """Return each bet's dollars, where an export of the target game kept them."""
    try:
        amounts = [bet["amount"] for bet in json.loads(row["hands_detail"])]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    whole = all(type(amount) is int and amount > 0 for amount in amounts)
    return amounts if whole and len(amounts) == count and sum(amounts) * CENTS == cents else []


def _check_for_target(options: RouletteOptions, round_: Round, bets: Sequence[Mapping[str, Any]], balance: int) -> None:
    if rules.reached_target(options, balance):
        raise round_.fault("play goes on past the target, so this match was not played to that target")
    for bet in bets:
        if type(bet.get("amount")) is not int or not covered(bet):
            raise round_.fault(f"scoring a target needs each bet's place and whole dollars, not {brief(bet)}")


def rebuild(game: Roulette, rounds: Sequence[Round]) -> tuple[list[Event], list[Step], Result]:
    state = rules.State("", rounds[0].cents(rounds[0].decisions[0], "balance_before"))
    opening = rules.opening(state)
    steps: list[Step] = []
    for round_ in rounds:
        first, pocket = round_.decisions[0], round_.ending["spin_result"]
        passed = all(read_word(row["action"]) == "pass" for row in round_.decisions)
        staked, payout = (0, 0) if passed else round_.settlement()
        state.spins, state.balance = round_.number - 1, round_.cents(first, "balance_before")
        if pocket is not None and not 0 <= pocket < POCKETS:
            raise round_.fault(f"spin_result is {pocket}, and the wheel has 0 to 36")
        if staked > state.balance or payout < 0:
            raise round_.fault("more is staked than the balance, or more is lost than was staked")
        bets = _bets(round_, staked) if staked else []
        if game.options.target is not None:
            _check_for_target(game.options, round_, bets, state.balance)
        observation = rules.observe(state)
        move = {"action": "bet", "bets": bets} if bets else {"action": "pass"}
        events = rules.settle(state, bets, staked, pocket, payout)
        asked = (DECISION.seat, DECISION.kind, DECISION.actions)
        steps.append(Step(len(steps), *asked, observation, move, events, None, attempts_of(first)))
    return opening, steps, rules.result(state)
