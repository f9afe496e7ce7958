"""This module finds what moves are worth against the house's range, if both seats then play as the house does.

A river is enumerated, and so is any call of an all-in. Other values are sampled in batches, and every move meets the
same deals. Within a batch, each unseen card comes once at each place on the board, and the house's holdings are spread
evenly over its range. Batches are independent, so their spread gives the standard error.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from feltbench.core import Move
from feltbench.games.holdem.engine.holdings import (
    HOLDINGS,
    HOLE_CARDS,
    STARTING_HAND,
    Floats,
    Ints,
    holding_number,
    one_set,
    strengths,
)
from feltbench.games.holdem.engine.observation import raises_of
from feltbench.games.holdem.engine.ranking import CARD_NUMBER
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.grading.position import Position
from feltbench.games.holdem.grading.rollouts import betting
from feltbench.games.holdem.grading.rollouts.betting import EXACT, NOBODY, Spot, Stakes, play_out, strategy
from feltbench.games.holdem.grading.rollouts.cards import ranking, read_deals, showdown_edge
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.options import HoldemOptions
from feltbench.games.holdem.solver.push_fold import matchups

_RIVER = 3
_BUTTON_DEALS = 48


def move_values(position: Position, moves: Sequence[Move], batches: int, random: np.random.Generator) -> Floats:
    """Return the chips that each move brings in beyond a fold, with a row for each batch, or one row if it is exact."""
    stakes, spot = spot_of(position)
    played = [number for number, move in enumerate(moves) if move["action"] != "fold"]
    starts = np.array([_after(position, stakes, spot, moves[number]) for number in played])
    if spot.level == stakes.stack:
        won = np.full((1, len(starts)), stakes.stack * _all_in_edge(position))
    elif spot.street == _RIVER:
        won = _on_the_river(position, stakes, starts)
    else:
        won = _sampled(position, stakes, starts, batches, random)
    values = np.zeros((len(won), len(moves)))
    values[:, played] = won + spot.paid
    return values


def button_value(options: HoldemOptions, stack: int, random: np.random.Generator) -> float:
    """Return an unbiased estimate of the chips that the button wins in a hand, where the house plays itself."""
    paid, level = (min(options.ante + blind, stack) for blind in (options.small_blind, options.big_blind))
    if paid == stack:
        return 0.0
    cards = random.random((_BUTTON_DEALS, 52)).argsort(axis=1)
    low, high = np.sort(cards[:, :4].reshape(-1, 2, 2)).T
    holdings = (high * (high - 1) // 2 + low).T.copy()
    dealt, showdowns = read_deals(ranking(), holdings, cards[:, 4:9].copy(), 0)
    # Each deal is played again with the cards swapped, which cancels most of its luck.
    dealt, showdowns = np.concatenate([dealt, dealt[:, ::-1]]), np.concatenate([showdowns, -showdowns])
    start = np.array([Spot(0, 0, paid, level, options.min_bet, 0, 0, NOBODY, 1)])
    stakes = Stakes(stack, options.big_blind, options.min_bet, 0)
    return float(play_out(strategy(), stakes, start, dealt, showdowns, _new_seed(random)).mean())


@cache
def warm_up() -> None:
    """Build the tables and load the compiled code, so that the first move is valued as quickly as any other."""
    showdown_edge(ranking(), 0, np.ones(len(HOLE_CARDS)), np.arange(2, 7)[None])
    matchups()
    # Each situation of the house is looked up when it is first met, which would slow the first few moves.
    for seed in range(8):
        button_value(HoldemOptions(), 10_000, np.random.default_rng(seed))


def spot_of(position: Position) -> tuple[Stakes, Spot]:
    """Return a position as the compiled code takes it, with the player in seat 0."""
    seen, hand, _ = position
    seat, setup, street = seen["seat"], hand.setup, max(len(seen["board"]) - 2, 0)
    stakes = Stakes(min(setup.stacks), setup.big_blind, setup.min_bet, int(setup.order[-1] != seat))
    earlier, raises = raises_of(seen)
    led = earlier and earlier[-1].street == list(STREETS.values())[street - 1]
    leader = int(earlier[-1].seat != seat) if led else NOBODY
    paid, level = hand.paid[seat], min(hand.paid[1 - seat], stakes.stack)
    opens = int(not hand.acted_at)
    return stakes, Spot(street, 0, paid, level, hand.full_raise, len(raises), len(earlier), leader, opens)


def _after(position: Position, stakes: Stakes, spot: Spot, move: Move) -> Spot:
    if "raise_amount" not in move:
        return betting.after_call(stakes, spot)
    added = move["raise_amount"] - position.seen["bets"][position.seen["seat"]]
    return betting.after_raise(spot, min(spot.paid + added, stakes.stack))


def _cards(position: Position) -> tuple[Ints, Ints]:
    """Return the numbers of the board's cards, and of the cards that the player has not seen."""
    board, own = ([CARD_NUMBER[card] for card in cards] for cards in (position.seen["board"], position.seen["cards"]))
    return np.array(board, np.int64), np.delete(np.arange(52), board + own)


def _with_board(board: Ints, runouts: Ints) -> Ints:
    return np.hstack([np.broadcast_to(board, (len(runouts), len(board))), runouts])


def _new_seed(random: np.random.Generator) -> int:
    return int(random.integers(1 << 42))


def _all_in_edge(position: Position) -> float:
    holding, weights = holding_number(position.seen["cards"]), position.weights
    board, unseen = _cards(position)
    if not len(board):
        # Before the flop the house plays all suits alike, so the table of starting hands is exact.
        return float(weights @ matchups()[1][STARTING_HAND[holding], STARTING_HAND] / weights.sum())
    runouts = np.array(list(combinations(unseen.tolist(), 5 - len(board))), np.int64)
    return showdown_edge(ranking(), holding, weights, _with_board(board, runouts))


def _on_the_river(position: Position, stakes: Stakes, starts: Ints) -> Floats:
    """Return exact values. Holdings with the same bucket and the same showdown are played out as one."""
    seen, weights = position.seen, position.weights
    holding, bucket_of = holding_number(seen["cards"]), buckets(tuple(seen["board"]))
    values = HOLDINGS.join(one_set(seen["board"])).values().astype(np.int64)
    by_group = np.bincount(3 * bucket_of + np.sign(values[holding] - values) + 1, weights)
    groups = np.flatnonzero(by_group)
    dealt = np.zeros((len(groups), 2, 4), np.int64)
    dealt[:, 0, _RIVER], dealt[:, 1, _RIVER] = bucket_of[holding], groups // 3
    won = play_out(strategy(), stakes, starts, dealt, groups % 3 - 1, EXACT)
    return np.average(won, 0, by_group[groups])[None]


def _sampled(position: Position, stakes: Stakes, starts: Ints, batches: int, random: np.random.Generator) -> Floats:
    seen, weights = position.seen, position.weights
    board, unseen = _cards(position)
    size, due = len(unseen), 5 - len(board)
    decks = random.permuted(np.tile(unseen, (batches, 1)), axis=1)
    runouts = decks[:, (np.arange(size)[:, None] + np.arange(due)) % size].reshape(-1, due)
    by_strength = np.lexsort((strengths(tuple(seen["board"])), buckets(tuple(seen["board"])) % 4 * bool(len(board))))
    running = weights[by_strength].cumsum()
    points = (np.arange(size) + random.random((batches, size))) * (running[-1] / size)
    rivals = by_strength[running.searchsorted(points.ravel())]
    # A deal that uses a card twice is dropped. That befalls every holding equally often, so the range is kept.
    clashes = (runouts[:, :, None] == HOLE_CARDS[rivals][:, None]).any(axis=(1, 2))
    kept = np.flatnonzero(~clashes)
    kept = kept[runouts[kept, 0].argsort(kind="stable")]
    holdings = np.stack([np.full(len(kept), holding_number(seen["cards"])), rivals[kept]], axis=1)
    dealt, showdowns = read_deals(ranking(), holdings, _with_board(board, runouts[kept]), max(len(board) - 2, 0))
    won = np.zeros((batches * size, len(starts)))
    won[kept] = play_out(strategy(), stakes, starts, dealt, showdowns, _new_seed(random))
    means: Floats = won.reshape(batches, size, -1).sum(axis=1) / (~clashes).reshape(batches, size).sum(axis=1)[:, None]
    return means
