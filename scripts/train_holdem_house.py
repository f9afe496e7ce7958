"""Train the Hold'em house by external-sampling Monte Carlo CFR, with later iterations weighted more.

    pip install -e ".[train]"
    python scripts/train_holdem_house.py

The defaults make the table in the package. A different table changes how a bot plays, so it needs a new
`rules_version`.
"""

import argparse
import time
from math import prod
from pathlib import Path

import numpy as np
from numba import njit

from feltbench.core.cards import DECK
from feltbench.games.holdem.engine.holdings import HOLDINGS, one_set
from feltbench.games.holdem.house import abstraction, strategy
from feltbench.games.holdem.house.abstraction import (
    ALL_IN,
    BUCKETS,
    BUCKETS_AFTER_FLOP,
    CALL,
    FOLD,
    MOST_RAISES,
    NO_ONE,
    RIVAL,
    SELF,
    SHARES,
    SITUATION_SHAPE,
)

MOVES = len(abstraction.MOVES)
ROUNDS = 50
MOST_TURNS = 4 * (MOST_RAISES + 3)
TREMBLE = 0.01
"""The sampled player moves at random this often, so that replies to bad play are trained too."""
FEWEST_VISITS = 3000
"""A situation that was met less often is left out, and the nearest one is played for it."""
SMALLEST_CHANCE = 0.08
"""Rarer moves are mostly sampling noise, and are dropped."""
BIG_BLIND, BUTTON, NEITHER = 0, 1, -1

depth_step = njit(abstraction.depth_step)
has_size = njit(abstraction.has_size)


def sample_boards(count, random):
    """Return each board's cards, with every holding's bucket on the four streets and then its value."""
    masks = np.zeros(count, np.int64)
    facts = np.zeros((count, len(HOLDINGS.mask), 5), np.uint16)
    for number in range(count):
        board = tuple(DECK[card] for card in random.choice(52, 5, replace=False))
        masks[number] = one_set(board).mask[0]
        for street, dealt in enumerate((0, 3, 4, 5)):
            facts[number, :, street] = abstraction.buckets(board[:dealt])
        facts[number, :, 4] = HOLDINGS.join(one_set(board)).values()
    return masks, facts


@njit(_nrt=False)
def sample_move(chances, is_open):
    if np.random.random() < TREMBLE:
        move = np.random.randint(MOVES)
        while not is_open[move]:
            move = np.random.randint(MOVES)
        return move
    left = np.random.random()
    for move in range(MOVES):
        left -= chances[move]
        if left < 0:
            return move
    return CALL


# This allocates nothing, so it can run without reference counts, which would take most of its time.
@njit(
    "f8(Tuple((f8[:,:,::1], f8[:,:,::1], i8[:,::1])), Tuple((f8, i8[:,::1], i8, i8, f8)), f8[:,:,::1],"
    " i8, f8, f8, UniTuple(i8, 4), i8, i8, i8)",
    _nrt=False,
)
def walk(tables, deal, scratch, seat, mine, theirs, history, facing, faced_step, opening):
    """Return the learner's winnings in big blinds from the turn of `seat`, which has put in `mine` against `theirs`."""
    regrets, totals, visits = tables
    stack, cards, winner, learner, weight = deal
    street, led, earlier, raises = history
    step = depth_step((stack - theirs) / (2 * theirs)) if theirs < stack else 0
    leader = NO_ONE if led == NEITHER else SELF if led == seat else RIVAL
    fields = (street, seat, leader, earlier, min(raises, MOST_RAISES), facing, faced_step if raises else step)
    situation = 0
    for place in range(len(fields)):
        situation = situation * SITUATION_SHAPE[place] + fields[place]
    bucket = cards[seat, street]
    regret = regrets[situation, bucket]

    is_open, chances, values = scratch[0, 0], scratch[0, 1], scratch[0, 2]
    is_open[FOLD], is_open[CALL] = theirs > mine, True
    for move in range(CALL + 1, MOVES):
        is_open[move] = theirs < stack and has_size(move, step) and (raises < MOST_RAISES or move == ALL_IN)
    regretted = 0.0
    for move in range(MOVES):
        chances[move] = max(regret[move], 0.0) * is_open[move]
        regretted += chances[move]
    for move in range(MOVES):
        chances[move] = chances[move] / regretted if regretted else 1.0 if move == CALL else 0.0

    sampled = -1
    if seat != learner:
        visits[situation, bucket] += 1
        for move in range(MOVES):
            totals[situation, bucket, move] += weight * chances[move]
        sampled = sample_move(chances, is_open)

    mean = 0.0
    for move in range(MOVES):
        if not is_open[move] or (seat != learner and move != sampled):
            continue
        if move == FOLD:
            value = -mine if seat == learner else mine
        elif move > CALL:
            total = stack if move == ALL_IN else theirs * (1 + 2 * SHARES[move])
            raised = (street, led, earlier, raises + 1)
            value = walk(tables, deal, scratch[1:], 1 - seat, theirs, total, raised, move, step, 0)
        elif opening:
            value = walk(tables, deal, scratch[1:], 1 - seat, theirs, theirs, history, move, 0, 0)
        elif street == 3 or theirs >= stack:
            value = 0.0 if winner == NEITHER else theirs if winner == learner else -theirs
        else:
            onward = (street + 1, 1 - seat if raises else NEITHER, min(earlier + raises, MOST_RAISES), 0)
            value = walk(tables, deal, scratch[1:], BIG_BLIND, theirs, theirs, onward, move, 0, 1)
        if seat != learner:
            return value
        values[move] = value
        mean += chances[move] * value
    for move in range(MOVES):
        regret[move] += weight * (values[move] - mean) * is_open[move]
    return mean


@njit
def train(tables, masks, facts, holdings, iterations, weight, seed):
    np.random.seed(seed)
    cards, scratch = np.zeros((2, 5), np.int64), np.zeros((MOST_TURNS, 3, MOVES))
    for iteration in range(iterations):
        board = np.random.randint(len(masks))
        dealt = masks[board]
        for seat in range(2):
            holding = np.random.randint(len(holdings))
            while holdings[holding] & dealt:
                holding = np.random.randint(len(holdings))
            dealt |= holdings[holding]
            cards[seat] = facts[board, holding]
        winner = NEITHER if cards[0, 4] == cards[1, 4] else int(cards[1, 4] > cards[0, 4])
        # Half of the deals have the default 100 big blinds, and the rest from 1.2 to 300.
        stack = 100.0 if np.random.random() < 0.5 else 1.2 * 250 ** np.random.random()
        deal = (stack, cards, winner, iteration % 2, weight)
        walk(tables, deal, scratch, BUTTON, 0.5, 1.0, (0, NEITHER, 0, 0), CALL, 0, 1)


def freeze(totals, visits, path):
    kept = visits.sum(axis=-1) >= FEWEST_VISITS
    situations, totals, visits = np.argwhere(kept.reshape(SITUATION_SHAPE)), totals[kept], visits[kept]
    chances = totals / np.maximum(totals.sum(axis=-1, keepdims=True), 1e-30)
    # After the flop, a bucket that was seldom met leans on its neighbours: the same strength, then the next ones.
    after_flop = situations[:, 0] > 0
    strength = np.arange(BUCKETS) // 4
    kinship = 0.1 ** np.abs(strength[:, None] - strength)
    nearby = kinship @ (chances[after_flop] * visits[after_flop][..., None])
    nearby /= nearby.sum(axis=-1, keepdims=True)
    trust = (visits / (visits + 10))[after_flop][..., None]
    chances[after_flop] = trust * chances[after_flop] + (1 - trust) * nearby
    chances[after_flop, BUCKETS_AFTER_FLOP:] = 0
    weights = np.where(chances < SMALLEST_CHANCE, 0, np.rint(chances * 50)).astype(np.uint8)
    weights[..., CALL] += weights.sum(axis=-1) == 0
    np.savez_compressed(path, situations=situations.astype(np.uint8), weights=weights.transpose(0, 2, 1).copy())
    print(f"{len(situations):,} situations, {path.stat().st_size:,} bytes in {path}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--iterations", type=int, default=15_000_000)
    parser.add_argument("--boards", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=Path(strategy.__file__).with_name(strategy.TABLE_FILE))
    arguments = parser.parse_args()

    random = np.random.default_rng(arguments.seed)
    masks, facts = sample_boards(arguments.boards, random)
    regrets, totals = np.zeros((2, prod(SITUATION_SHAPE), BUCKETS, MOVES))
    visits = np.zeros((prod(SITUATION_SHAPE), BUCKETS), np.int64)
    for number in range(1, ROUNDS + 1):
        iterations, seed = arguments.iterations // ROUNDS, random.integers(2**32)
        train((regrets, totals, visits), masks, facts, HOLDINGS.mask, iterations, float(number), seed)
        print(f"Round {number} of {ROUNDS}, {time.process_time():.0f} s of CPU", flush=True)
    freeze(totals, visits, arguments.output)


if __name__ == "__main__":
    main()
