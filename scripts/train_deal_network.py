"""Fits the network that values Deal's positions at the end of a turn, by seeded self-play.

    python -m scripts.train_deal_network [--scale X] [-o FILE]

The method is TD(lambda), from random weights, on games of the player that plays the grader's rollouts. No other bot
has a part. The script also counts which cards that player keeps in its hand. New weights change `bot:expert`, the
grades and the exams: raise the grader's version, the expert's and both exams' `rules_version` with them, and make the
standard papers again.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numba import njit
from scipy.special import expit

from feltbench.games.deal.engine.state import HAND_LIMIT
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves
from feltbench.games.deal.grading.rollouts.piles import draw, roll
from feltbench.games.deal.grading.rollouts.rules import act, next_turn
from feltbench.games.deal.grading.rollouts.table import compiled
from feltbench.games.deal.grading.search.features import FEATURE_COUNT, PADDING
from feltbench.games.deal.grading.search.hands import deal_unseen, hide_hands, turns_ended
from feltbench.games.deal.grading.search.kernels import NETWORK_FILE, POLICY_FILE
from feltbench.games.deal.grading.search.network import FITTED, NARROW, ROUNDS, WIDE, chance_to_win
from feltbench.games.deal.grading.search.player import play_turn
from feltbench.games.deal.grading.search.tree import TREE
from scripts.train_deal_policy import MOST_TURNS, SEATS, undealt

STAGES = ((600, 20, 2e-3, 2e-4), (200, 40, 4e-4, 0.0))
"""Each stage has its rounds, the lessons that are drawn in a round, and its first and last learning rate."""
POSITIONS, LESSON, MEMORY = 20_000, 1000, 25
"""A round plays so many positions. A lesson is a batch drawn from those of the last `MEMORY` rounds."""
LOOK_AHEAD = 0.6
STRAY_TURNS = 7
"""One turn in so many strays from good play, so that the network also learns what bad moves cost."""
_ROW = 128
_LAYERS = ("first", "second", "bias", "last")


@compiled
def stray(mind, table):
    """Make a random legal move. Ending the turn only gives up its plays."""
    list_moves(mind, table)
    play = mind.plays[roll(table, mind.count)]
    if play.action == t.END_TURN:
        table.plays_left = 0
    else:
        act(table, play)


@compiled
def end_turn_astray(tree, table, kind):
    """Move a property at random, or draw two cards that the seat does not get to see, as in a search."""
    seat, seen = table.seats[table.active], tree.tables[0]
    if kind == 2:
        table.phase = t.PLAYING
        stray(tree.mind[0], table)
        table.phase = t.DISCARDING
    tree.tables[0] = table
    hide_hands(seen)
    if kind == 3 and seat.hand_size + 2 <= HAND_LIMIT:
        draw(table, seat, 2, table.active)
        seen.blanks = 2
        seen.seats[table.active].hand_size += 2


@njit(error_model="numpy")
def play_games(starts, tables, trees, fits, game, rows, targets, places):
    """Fill `rows` with positions and `targets` with their lambda returns. Return the number of the next game.

    `places` counts where each card lies, in the mover's hand or in the draw pile, at the ends of turns.
    """
    tree, fitted, count = trees[0], fits[0], 0
    seen, values = np.empty((MOST_TURNS + 1, _ROW), np.int16), np.empty(MOST_TURNS + 1)
    strayed = np.zeros(MOST_TURNS + 2, np.bool_)
    while count < len(rows):
        game += 1
        tables[0] = starts[game % len(starts)]
        table, ended = tables[0], 0
        table.dice = game << 20
        deal_unseen(table, t.NONE, fitted)
        next_turn(table)
        while table.phase != t.OVER:
            kind = roll(table, 4 * STRAY_TURNS)
            strayed[table.turn] = kind < 4
            for _ in range(kind + 1 if kind < 2 else 0):
                if table.phase == t.PLAYING:
                    stray(tree.mind[0], table)
            play_turn(tree, table, fitted)
            if table.phase == t.OVER or table.turn == MOST_TURNS:
                break
            end_turn_astray(tree, table, kind)
            ended, notes = table.turn, tree.notes[0]
            values[ended] = chance_to_win(notes, tree.mind[0], tree.tables[0], fitted)
            for at in range(_ROW):
                seen[ended, at] = notes.features[at] if at < notes.count else PADDING
            mover = table.active
            next_turn(table)
            for card in range(t.CARD_COUNT if kind >= 4 else 0):
                places[0, turns_ended(table, mover), card] += table.seats[mover].hand[card]
                places[1, turns_ended(table, mover), card] += tree.tables[0].unseen[card]
        for own in range(table.seat_count):
            later, is_sound = 1 / table.seat_count if table.winner == t.NONE else 1.0 * (table.winner == own), True
            for turn in range(table.turn, 0, -1):
                if turn <= ended and (turn - 1) % table.seat_count == own:
                    # What came after a stray turn says nothing of the position before it.
                    if is_sound and count < len(rows):
                        for at in range(_ROW):
                            rows[count, at] = seen[turn, at]
                        targets[count] = later
                        count += 1
                    later = values[turn] + is_sound * LOOK_AHEAD * (later - values[turn])
                    is_sound = True
                is_sound &= not strayed[turn]
    return game


@njit
def carry(rows, first, wide, is_backward):
    """Add each row's weights into `wide`; or, going backward, add `wide` into each of the row's weights."""
    for row in range(len(rows)):
        for feature in rows[row]:
            if feature == PADDING:
                break
            source, sink = (wide[row], first[feature]) if is_backward else (first[feature], wide[row])
            for unit in range(WIDE):
                sink[unit] += source[unit]


def slopes(net, rows, targets):
    """Return the gradient of the cross entropy for each layer, and the mean squared error."""
    wide = np.zeros((len(rows), WIDE), np.float32)
    carry(rows, net["first"], wide, False)
    wide = np.maximum(wide, 0)
    narrow = np.maximum(wide @ net["second"] + net["bias"], 0)
    miss = expit(narrow @ net["last"]) - targets
    at_narrow = np.outer(miss, net["last"]) * (narrow > 0)
    first = np.zeros_like(net["first"])
    carry(rows, first, at_narrow @ net["second"].T * (wide > 0), True)
    return (first, wide.T @ at_narrow, at_narrow.sum(0), miss @ narrow), float(miss @ miss) / len(miss)


def keeping(places):
    """Turn counts of where cards lie into weights for dealing a hand one card at a time."""
    weights = -np.log1p(-(places[0] + 1) / (places[0] + places[1] + 2))
    return weights / weights.max(axis=1, keepdims=True)


def first_guess(chance):
    fits = np.zeros(1, FITTED)
    fits["policy"], fits["keeping"] = np.load(POLICY_FILE), 1
    fits["first"][0, :PADDING] = chance.normal(0, 0.02, (FEATURE_COUNT - 1, WIDE))
    fits["second"] = chance.normal(0, (2 / WIDE) ** 0.5, (WIDE, NARROW))
    fits["last"] = chance.normal(0, NARROW**-0.5, NARROW)
    return fits


def train(scale):
    """Yield the fitted record after each stage. The steps are AdamW's."""
    chance = np.random.default_rng(0)
    fits, trees, tables = first_guess(chance), np.zeros(1, TREE), np.zeros(1, t.TABLE)
    net, starts = fits[0], np.concatenate([undealt(seats) for seats in SEATS])
    rows, targets = np.empty((MEMORY * POSITIONS, _ROW), np.int16), np.empty(MEMORY * POSITIONS, np.float32)
    means, squares = ([np.zeros_like(net[name]) for name in _LAYERS] for _ in range(2))
    game, played, step, places = 0, 0, 0, np.zeros((2, ROUNDS, t.CARD_COUNT))
    for rounds, lessons, first_rate, last_rate in STAGES:
        for number, rate in enumerate(np.linspace(first_rate, last_rate, round(rounds * scale)).tolist(), start=1):
            fresh = slice(played % MEMORY * POSITIONS, (played % MEMORY + 1) * POSITIONS)
            places *= 0.98
            game, played = (
                play_games(starts, tables, trees, fits, game, rows[fresh], targets[fresh], places),
                played + 1,
            )
            net["keeping"] = keeping(places)
            errors = []
            for _ in range(lessons):
                picked, step = chance.integers(min(played, MEMORY) * POSITIONS, size=LESSON), step + 1
                gradients, error = slopes(net, rows[picked], targets[picked])
                errors.append(error)
                for name, slope, mean, square in zip(_LAYERS, gradients, means, squares, strict=True):
                    # The tiny terms keep unused weights from sinking into subnormal numbers, which are slow.
                    mean += 0.1 * (slope + 1e-12 - mean)
                    square += max(0.002, 1 / step) * (slope * slope + 1e-12 - square)
                    net[name] -= rate * (mean / (np.sqrt(square) + 0.01) + 0.05 * net[name])
            if number % 50 == 0:
                print(f"{game:,} games, {time.process_time():.0f} s: error {np.mean(errors) ** 0.5:.4f}")
        yield net


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="how long to train, beside the shipped network")
    parser.add_argument("-o", "--output", type=Path, default=NETWORK_FILE)
    arguments = parser.parse_args()
    for net in train(arguments.scale):
        np.savez_compressed(arguments.output, **{name: net[name].astype(np.float16) for name in (*_LAYERS, "keeping")})


if __name__ == "__main__":
    main()
