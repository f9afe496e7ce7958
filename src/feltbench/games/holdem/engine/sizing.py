"""These functions size moves by the pot, as bots and buttons do."""

from feltbench.core import Move
from feltbench.games.holdem.engine.observation import Observation


def pot_raise(observation: Observation, share: float) -> int:
    """Return the legal total nearest to a call and then a raise by this share of the pot."""
    assert observation["raise_to"] is not None
    least, most = observation["raise_to"]
    owed = observation["to_call"]
    total = observation["bets"][observation["seat"]] + owed + round(share * (observation["pot"] + owed))
    return max(least, min(total, most))


def raise_or_call(observation: Observation, share: float) -> Move:
    if observation["raise_to"] is None:
        return check_or_call(observation)
    return {"action": "raise", "raise_amount": pot_raise(observation, share)}


def check_or_call(observation: Observation) -> Move:
    return {"action": "call" if observation["to_call"] else "check"}


def check_or_fold(observation: Observation) -> Move:
    return {"action": "fold" if observation["to_call"] else "check"}


def spelt_out(observation: Observation, move: Move) -> Move:
    """Return a move with `all_in` written as the raise or the call that it is."""
    if move["action"] != "all_in":
        return move
    bounds = observation["raise_to"]
    return {"action": "raise", "raise_amount": bounds[1]} if bounds else check_or_call(observation)


def kind_of(observation: Observation, move: Move) -> str:
    """Return a move's action, where the first raise of a street after the flop is a `bet`."""
    return "bet" if move["action"] == "raise" and not any(observation["bets"]) else str(move["action"])
