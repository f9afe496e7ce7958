"""This module is a compiled copy of heads-up betting and of `house.strategy`. A test holds it to the readable ones.

Amounts count all that a seat has paid in the hand, and stop at the shorter stack, since more would only come back.
"""

from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feltbench.core import announce_compiling, compiled
from feltbench.games.holdem.engine.holdings import Floats, Ints
from feltbench.games.holdem.house import abstraction
from feltbench.games.holdem.house.abstraction import (
    ALL_IN,
    CALL,
    FOLD,
    HALF_POT,
    MOST_RAISES,
    MOVES,
    NO_ONE,
    RIVAL,
    SELF,
    SHARES,
    SITUATION_SHAPE,
    weak_and_best,
)
from feltbench.games.holdem.house.strategy import DEEPEST_ALL_IN, FIELD_WEIGHTS, LARGEST_TRUSTED, trained_table

SHOWDOWN = 4
"""This stands for the street of a hand whose betting is over."""
NOBODY = -1
EXACT = -1

_MOVES = len(MOVES)
_SHARES = np.array(SHARES)
_WEAK, _BEST = np.array([weak_and_best(False), weak_and_best(True)]).swapaxes(0, 1).copy()
_depth_step = compiled(abstraction.depth_step)
_has_size = compiled(abstraction.has_size)
_share_to_smaller = compiled(abstraction.share_to_smaller)


class Strategy(NamedTuple):
    situations: Ints
    weights: Ints
    """These are by trained situation and bucket. Each holds a byte for every move."""
    nearest: NDArray[np.int16]
    """This gives the trained situation that stands for each possible one. It holds -1 until one is looked up."""


@cache
def strategy() -> Strategy:
    situations, weights = trained_table()
    by_bucket = np.bitwise_or.reduce([weights[:, move].astype(np.int64) << 8 * move for move in MOVES])
    return Strategy(situations, by_bucket, np.full(prod(SITUATION_SHAPE), -1, np.int16))


class Stakes(NamedTuple):
    """These stay the same throughout a hand. `stack` is the shorter one."""

    stack: int
    big_blind: int
    min_bet: int
    button: int


class Spot(NamedTuple):
    """A spot is the betting so far, as the seat to act meets it."""

    street: int
    seat: int
    paid: int
    level: int
    """This is what the other seat has paid."""
    full_raise: int
    raises: int
    earlier_raises: int
    leader: int
    """This seat made the last bet or raise of the street before."""
    opens: int
    """This is 1 if no one has acted on this street."""


@compiled
def after_call(stakes: Stakes, spot: Spot) -> Spot:
    level, rival = spot.level, 1 - spot.seat
    if level == stakes.stack:
        return Spot(SHOWDOWN, 0, level, level, 0, 0, 0, NOBODY, 0)
    if spot.opens:
        return Spot(spot.street, rival, level, level, spot.full_raise, 0, spot.earlier_raises, spot.leader, 0)
    raises, leader = spot.earlier_raises + spot.raises, rival if spot.raises else NOBODY
    return Spot(spot.street + 1, 1 - stakes.button, level, level, stakes.min_bet, 0, raises, leader, 1)


@compiled
def after_raise(spot: Spot, level: int) -> Spot:
    full_raise = max(spot.full_raise, level - spot.level)
    return Spot(
        spot.street, 1 - spot.seat, spot.level, level, full_raise, spot.raises + 1, spot.earlier_raises, spot.leader, 0
    )


@compiled
def _find_nearest(situations: Ints, index: int) -> int:
    wanted = np.empty(len(SITUATION_SHAPE), np.int64)
    for field in range(len(wanted) - 1, -1, -1):
        index, wanted[field] = divmod(index, SITUATION_SHAPE[field])
    nearest, least = 0, 1 << 62
    for row in range(len(situations)):
        distance = 0
        for field in range(len(wanted)):
            distance += abs(situations[row, field] - wanted[field]) * FIELD_WEIGHTS[field]
        if distance < least:
            nearest, least = row, distance
    return nearest


class _Reading(NamedTuple):
    """The house reads a spot as a mix of two situations, and may call with a `spared` share of its folds."""

    first: int
    second: int
    share: float
    spared: float


@compiled
def _read(stakes: Stakes, spot: Spot) -> _Reading:
    owed, pot, behind = spot.level - spot.paid, 2 * spot.paid, stakes.stack - spot.paid
    led = NO_ONE if spot.leader == NOBODY else SELF if spot.leader == spot.seat else RIVAL
    index = (spot.street * SITUATION_SHAPE[1] + (spot.seat == stakes.button)) * SITUATION_SHAPE[2] + led
    index = index * SITUATION_SHAPE[3] + min(spot.earlier_raises, MOST_RAISES)
    index = (index * SITUATION_SHAPE[4] + min(spot.raises, MOST_RAISES)) * _MOVES
    depths = SITUATION_SHAPE[6]
    if not spot.raises:
        only = (index + CALL) * depths + _depth_step(max(behind - owed, 1) / (pot + 2 * owed))
        return _Reading(only, only, 1.0, 0.0)
    step, size = _depth_step(behind / pot), owed / pot
    first, smaller = -1, 0.0
    for move in range(HALF_POT, _MOVES):
        if _has_size(move, step):
            second, larger = (index + move) * depths + step, _SHARES[move] if move < ALL_IN else behind / pot
            if size <= larger:
                break
            first, smaller = second, larger
    share = _share_to_smaller(smaller, size, larger)
    return _Reading(first, second, share, 0.0) if first >= 0 else _Reading(second, second, 1.0, share)


@compiled
def _look_up(house: Strategy, reading: _Reading) -> None:
    for index in (reading.first, reading.second):
        house.nearest[index] = _find_nearest(house.situations, index)


@compiled
def _mix(stakes: Stakes, spot: Spot, bucket: int, reading: _Reading, first: int, second: int, mix: Floats) -> None:
    """Fill `mix` with the chance of each of the house's moves, from the packed weights of two situations.

    The weights come as numbers because Numba counts references to each array that it passes, which is slow.
    """
    first_total = second_total = 0
    for move in range(_MOVES):
        first_total += first >> 8 * move & 255
        second_total += second >> 8 * move & 255
    first_share, second_share = reading.share / first_total, (1 - reading.share) / second_total
    for move in range(_MOVES):
        mix[move] = (first >> 8 * move & 255) * first_share + (second >> 8 * move & 255) * second_share
    folds, calls = mix[FOLD] * (1 - reading.spared), mix[CALL] + mix[FOLD] * reading.spared
    least = min(spot.full_raise, stakes.stack - spot.level) / (2 * spot.level)
    for move in range(HALF_POT, _MOVES):
        if not mix[move]:
            continue
        share = _share(stakes, spot, move)
        declined = 1.0 if not least else _share_to_smaller(0.0, share, least) if share < least else 0.0
        calls += mix[move] * declined
        mix[move] *= 1 - declined
        if _level(stakes, spot, move) > LARGEST_TRUSTED * stakes.big_blind and not _BEST[min(spot.street, 1), bucket]:
            if _WEAK[min(spot.street, 1), bucket]:
                folds += mix[move]
            else:
                calls += mix[move]
            mix[move] = 0.0
    mix[FOLD], mix[CALL] = (folds, calls) if spot.level > spot.paid else (0.0, folds + calls)


@compiled
def _share(stakes: Stakes, spot: Spot, move: int) -> float:
    if move < ALL_IN:
        return float(_SHARES[move])
    depth = (stakes.stack - spot.level) / (2 * spot.level)
    return depth if depth < DEEPEST_ALL_IN else SHARES[-1]


@compiled
def _level(stakes: Stakes, spot: Spot, move: int) -> int:
    """Return what the seat will have paid after one of the house's raises."""
    if move == ALL_IN and stakes.stack - spot.level < DEEPEST_ALL_IN * 2 * spot.level:
        return stakes.stack
    size = int(_SHARES[min(move, ALL_IN - 1)] * 2 * spot.level)
    return min(spot.level + max(size, spot.full_raise), stakes.stack)


@compiled
def play_out(house: Strategy, stakes: Stakes, starts: Ints, buckets: Ints, showdowns: Ints, seed: int) -> Floats:
    """Return what seat 0 wins in each deal, from each spot in `starts`, if both seats play as the house does.

    Lines that soon end the hand are always weighed by their chances. Of the other lines, a die picks one to stand for
    them all. If `seed` is `EXACT`, every line is followed and the result is exact.
    """
    won = np.zeros((len(buckets), len(starts)))
    chances, weights, nearest = np.empty(_MOVES), house.weights, house.nearest
    spots = [Spot(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8]) for at in starts]
    lines = [(spots[0], 0.0)][:0]
    for deal in range(len(buckets)):
        for start, first in enumerate(spots):
            total = 0.0
            lines.append((first, 1.0))
            while lines:
                spot, reach = lines.pop()
                if spot.street == SHOWDOWN:
                    total += reach * showdowns[deal] * spot.level
                    continue
                bucket, reading = buckets[deal, spot.seat, spot.street], _read(stakes, spot)
                if min(nearest[reading.first], nearest[reading.second]) < 0:
                    _look_up(house, reading)
                rows = weights[nearest[reading.first], bucket], weights[nearest[reading.second], bucket]
                _mix(stakes, spot, bucket, reading, rows[0], rows[1], chances)
                total += reach * chances[FOLD] * (spot.paid if spot.seat else -spot.paid)
                called, rest = after_call(stakes, spot), 0.0
                for move in range(CALL, _MOVES):
                    if chances[move]:
                        after = called if move == CALL else after_raise(spot, _level(stakes, spot, move))
                        if seed == EXACT or after.street == SHOWDOWN or after.level == stakes.stack:
                            lines.append((after, reach * chances[move]))
                            chances[move] = 0.0
                        rest += chances[move]
                if rest:
                    move = _pick(chances, rest * _die(seed + deal, spot))
                    after = called if move == CALL else after_raise(spot, _level(stakes, spot, move))
                    lines.append((after, reach * rest))
            won[deal, start] = total
    return won


@compiled
def _die(seed: int, spot: Spot) -> float:
    """Return a number in [0, 1) by SplitMix64. Bet sizes play no part, so the moves being compared share their luck."""
    bits = np.uint64((seed << 20) + (spot.raises << 3) + (spot.street << 1) + spot.seat) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) / 2.0**53


@compiled
def _pick(chances: Floats, point: float) -> int:
    picked = CALL
    for move in range(CALL, _MOVES):
        if chances[move] and point >= 0:
            picked, point = move, point - chances[move]
    return picked


announce_compiling(play_out, "the grader of Hold'em hands")
