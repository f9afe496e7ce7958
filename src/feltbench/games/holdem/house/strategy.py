"""This module gives the house's chance of each move with every holding. It reads an observation and nothing else."""

from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from feltbench.core import Move, Turn
from feltbench.games.holdem.engine.holdings import Floats, Ints, holding_number
from feltbench.games.holdem.engine.observation import Observation, raises_of
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.engine.sizing import check_or_call, check_or_fold, pot_raise
from feltbench.games.holdem.house.abstraction import (
    ALL_IN,
    CALL,
    FOLD,
    HALF_POT,
    MOST_RAISES,
    NO_ONE,
    RIVAL,
    SELF,
    SHARES,
    Situation,
    buckets,
    depth_step,
    has_size,
    share_to_smaller,
    weak_and_best,
)

TABLE_FILE = "strategy.npz"
HOUSE_VERSION = 1
"""Raise it when `bot:house` plays otherwise. Matches against an earlier house keep their stored scores."""

DEEPEST_ALL_IN = 12
"""The deepest step has no upper end, so beyond this many pots the largest size is played for an all-in."""
LARGEST_TRUSTED = 120
"""Training saw few larger stakes, so only the very best hands raise beyond this many big blinds."""
# How much a difference in each field of a situation matters, when training never met the situation itself.
FIELD_WEIGHTS = np.array([1000, 3, 1, 1, 10, 100, 2])


def house(turn: Turn[Observation]) -> Move:
    seen = turn.observation
    moves, chances = move_chances(seen)
    running = chances[:, buckets(tuple(seen["board"]))[holding_number(seen["cards"])]].cumsum()
    return moves[int(running.searchsorted(turn.chance.fraction() * running[-1], "right"))]


def move_chances(seen: Observation) -> tuple[list[Move], Floats]:
    """Return different legal moves, each with a row of its chance in every bucket. The seat's cards play no part."""
    owed, pot, behind = _stakes(seen)
    chances = _trained_chances(seen)
    merged: list[Move] = []
    rows: list[Floats] = []

    def add(move: Move, row: Floats) -> None:
        if move in merged:
            rows[merged.index(move)] += row
        else:
            merged.append(move)
            rows.append(row.copy())

    add(check_or_fold(seen), chances[FOLD])
    add(check_or_call(seen), chances[CALL])
    if seen["raise_to"] is None:
        add(check_or_call(seen), chances[HALF_POT:].sum(axis=0))
        return merged, np.array(rows)
    depth = (behind - owed) / (pot + 2 * owed)
    least = min((seen["raise_to"][0] - max(seen["bets"])) / (pot + 2 * owed), depth)
    for move, share in enumerate([*SHARES[HALF_POT:], depth if depth < DEEPEST_ALL_IN else SHARES[-1]], HALF_POT):
        # Where the table's minimum is more than the size, the size is translated to a call or that minimum.
        declined = share_to_smaller(0, share, least) if share < least else 0.0
        total = seen["raise_to"][1] if share >= depth else pot_raise(seen, share)
        add(check_or_call(seen), chances[move] * declined)
        raised = chances[move] * (1 - declined)
        if min(total - seen["bets"][seen["seat"]], behind) + pot / 2 > LARGEST_TRUSTED * seen["big_blind"]:
            weak, best = weak_and_best(bool(seen["board"]))
            add(check_or_fold(seen), raised * weak)
            add(check_or_call(seen), raised * ~(weak | best))
            raised *= best
        add({"action": "raise", "raise_amount": total}, raised)
    return merged, np.array(rows)


def _stakes(seen: Observation) -> tuple[int, int, int]:
    """Return the price of a call, the chips matched so far, and the most that can still be matched by this seat."""
    seat, paid = seen["seat"], seen["paid"]
    behind = min(seen["stacks"][seat], seen["stacks"][1 - seat] + paid[1 - seat] - paid[seat])
    return min(seen["to_call"], behind), 2 * paid[seat], behind


def _trained_chances(seen: Observation) -> Floats:
    """Return the table's rows, with the rival's bet read as a mix of the trained sizes on either side of it."""
    owed, pot, behind = _stakes(seen)
    earlier, raises = raises_of(seen)
    names = list(STREETS.values())
    street = names.index(STREETS[len(seen["board"])])
    led = NO_ONE
    if earlier and earlier[-1].street == names[street - 1]:
        led = SELF if earlier[-1].seat == seen["seat"] else RIVAL
    has_button = int(seen["order"][-1] == seen["seat"])
    history = (street, has_button, led, min(len(earlier), MOST_RAISES), min(len(raises), MOST_RAISES))
    if not raises:
        return _rows(Situation(*history, CALL, depth_step(max(behind - owed, 1) / (pot + 2 * owed))))

    step, size = depth_step(behind / pot), owed / pot
    sizes = [(move, SHARES[move]) for move in range(HALF_POT, ALL_IN) if has_size(move, step)]
    sizes.append((ALL_IN, behind / pot))
    for (small_move, smaller), (large_move, larger) in pairwise(sizes):
        if smaller <= size <= larger:
            share = share_to_smaller(smaller, size, larger)
            small, large = (_rows(Situation(*history, move, step)) for move in (small_move, large_move))
            return share * small + (1 - share) * large
    # The smaller neighbour of a tiny bet is a check, and no one folds to that.
    chances = _rows(Situation(*history, sizes[0][0], step))
    spared = chances[FOLD] * share_to_smaller(0, size, sizes[0][1])
    chances[FOLD] -= spared
    chances[CALL] += spared
    return chances


def _rows(situation: Situation) -> Floats:
    weights = trained_table()[1][_nearest(situation)]
    chances: Floats = weights / weights.sum(axis=0)
    return chances


@cache
def _nearest(situation: Situation) -> int:
    return int((np.abs(trained_table()[0] - situation) @ FIELD_WEIGHTS).argmin())


@cache
def trained_table() -> tuple[Ints, Ints]:
    """Return the trained situations, and for each a weight for every move and bucket."""
    with (files(__package__) / TABLE_FILE).open("rb") as file, np.load(file) as table:
        return table["situations"].astype(np.int64), table["weights"]
