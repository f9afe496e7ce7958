"""This module holds a match's state, and how a spin is settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from feltbench.core import Decision, Event, Result
from feltbench.games.betting import CENTS, HISTORY_ROUNDS
from feltbench.games.roulette.layout import bet_name
from feltbench.games.roulette.observation import Observation, PastSpin
from feltbench.games.roulette.options import RouletteOptions

DECISION = Decision(0, "bet", ("bet", "pass"))

_BETS_NAMED = 8


@dataclass
class State:
    seed: str
    balance: int
    """This is in cents."""
    spins: int = 0
    history: tuple[PastSpin, ...] = ()
    staked: int = 0
    paid: int = 0


def observe(state: State) -> Observation:
    return Observation(round=state.spins + 1, balance=state.balance, history=[list(past) for past in state.history])


def list_bets(bets: Sequence[Mapping[str, Any]], most: int = _BETS_NAMED) -> str:
    """
    >>> list_bets([{"type": "red", "amount": 10}, {"type": "dozen", "value": "2", "amount": 5}])
    '$10 on red, $5 on dozen 2'
    """
    # An imported spin with several bets has only their total.
    names = [f"${bet['amount']:,} on {bet_name(bet)}" if "amount" in bet else bet_name(bet) for bet in bets[:most]]
    return ", ".join(names) + (f" and {len(bets) - most} more" if len(bets) > most else "")


def opening(state: State) -> list[Event]:
    return [Event("start", {"balance": state.balance})]


def settle(
    state: State, bets: Sequence[Mapping[str, Any]], staked: int, pocket: int | None, payout: int
) -> list[Event]:
    """Book one spin. `payout` includes the winning stakes."""
    state.spins += 1
    state.staked += staked
    state.paid += payout
    placed = {"round": state.spins, "bets": list(bets), "staked": staked, "balance": state.balance - staked}
    state.balance += payout - staked
    state.history = (*state.history, PastSpin(list_bets(bets), staked, pocket, payout))[-HISTORY_ROUNDS:]
    spun = {"round": state.spins, "pocket": pocket, "staked": staked, "payout": payout, "balance": state.balance}
    return [Event("bets", placed), Event("spin", spun)]


def reached_target(options: RouletteOptions, balance: int) -> bool:
    return options.target is not None and balance >= options.target * CENTS


def result(state: State) -> Result:
    return Result(((state.paid - state.staked) / CENTS,), {"rounds": state.spins, "balance": state.balance})
