"""Fits the weights of the quick policy that guides Deal's search, by seeded self-play.

    python -m scripts.train_deal_policy [--games N] [-o FILE]

It is an actor-critic policy gradient, from weights of zero. Every seat picks its moves by a softmax of their appeal.
The critic is a logistic guess at each seat's chance to win, which sees all hands; it serves only to cut the noise.
The network is fitted on games that this policy helps to play, so run scripts/train_deal_network.py afterwards.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numba import njit

from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import DECK, UNSEEN
from feltbench.games.deal.engine.state import OPENING_HAND
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.outlook import FACT_COUNT, FACT_VALUES, MIND, look
from feltbench.games.deal.grading.rollouts.piles import draw, roll, shuffle
from feltbench.games.deal.grading.rollouts.policy import LOGIT, appeal, consider, is_pointless, is_whole
from feltbench.games.deal.grading.rollouts.rules import next_turn, perform
from feltbench.games.deal.grading.rollouts.table import compiled
from feltbench.games.deal.grading.rollouts.traits import WEIGHT_COUNT
from feltbench.games.deal.grading.search.kernels import POLICY_FILE
from feltbench.games.deal.options import DealOptions

GAMES = 2_500_000
BATCH = 1000
SEATS = (2, 2, 2, 2, 3, 2, 2, 2, 4, 2, 2, 2, 3, 2, 2, 2, 2, 2, 2, 5)
MOST_TURNS = 60
RATE, CRITIC_RATE = 0.03, 0.002
LOOK_AHEAD = 0.85
"""The lambda by which a move's return blends the critic's guesses at later turns with the outcome."""
ENTROPY = 0.002
"""The bonus, in chance to win, that keeps the policy trying other moves. It falls steadily, as the rate does."""

_ROLE_TRAITS = FACT_VALUES + t.CARD_COUNT
_LONGEST = 400_000
_WIDTH = FACT_COUNT + 24


def undealt(seats):
    state = rules.new_game(DealOptions(seats=seats, max_turns=MOST_TURNS), "")
    for player in state.players:
        player.hand = (UNSEEN,) * OPENING_HAND
    state.deck = (UNSEEN,) * (len(DECK) - OPENING_HAND * seats)
    return t.table_of(state)


@compiled
def deal(table):
    table.lanes = 2 * table.seat_count
    shuffle(table, table.unseen)
    for number in range(table.seat_count):
        table.seats[number].hand_size = 0
        draw(table, table.seats[number], OPENING_HAND, table.seat_count + number)


@compiled
def note_turn(mind, table, critic, seen, chances):
    """The critic's traits and its guess, for each seat."""
    total = 0.0
    for own in range(table.seat_count):
        look(mind, table, own)
        first, count, strength = _ROLE_TRAITS * (own == table.active), FACT_COUNT, 0.0
        for fact in range(FACT_COUNT):
            seen[own, fact] = first + mind.facts[fact]
        for card in range(t.CARD_COUNT):
            for _ in range(table.seats[own].hand[card]):
                seen[own, count] = first + FACT_VALUES + card
                count += 1
        seen[own, -1] = count
        for number in range(count):
            strength += critic[seen[own, number]]
        chances[own] = np.exp(strength)
        total += chances[own]
    for own in range(table.seat_count):
        chances[own] /= total


@njit(fastmath=True)
def play_games(starts, tables, minds, first_game, weights, critic, entropy, slope):
    """Adds a batch's gradient to `slope`, and teaches the critic. Returns the turns played and the mean entropy."""
    mind = minds[0]
    seen = np.zeros((MOST_TURNS + 2, t.MOST_SEATS, _WIDTH), np.int64)
    chances, returns = np.zeros((MOST_TURNS + 2, t.MOST_SEATS)), np.zeros((MOST_TURNS + 2, t.MOST_SEATS))
    # For each move that was weighed: its weights' places; its seat, turn and their count; its odds; if it was made.
    places, about = np.empty((_LONGEST // 10, _WIDTH), np.int32), np.empty((_LONGEST // 10, 3), np.int64)
    odds, made, bonus = np.empty(_LONGEST // 10), np.empty(_LONGEST // 10), np.empty(_LONGEST // 10)
    options = np.empty(len(mind.plays), np.int64)
    turns, decisions, disorder = 0, 0, 0.0
    for game in range(first_game, first_game + BATCH):
        tables[0] = starts[game % len(starts)]
        table, rows, noted = tables[0], 0, 0
        table.dice = game << 20
        deal(table)
        next_turn(table)
        while table.phase != t.OVER and rows < len(odds) - len(options):
            if table.turn > noted:
                noted += 1
                note_turn(mind, table, critic, seen[noted], chances[noted])
                continue
            consider(mind, table)
            count = 0
            for number in range(mind.count):
                if not is_pointless(mind, table, mind.plays[number]):
                    options[count] = number
                    count += 1
            picked = 0
            if count > 1:
                for row in range(rows, rows + count):
                    bonus[row] = appeal(mind, table, mind.plays[options[row - rows]], weights) / LOGIT
                    for fact in range(FACT_COUNT):
                        places[row, fact] = mind.kind * FACT_VALUES + mind.facts[fact]
                    for trait in range(mind.trait_count):
                        places[row, FACT_COUNT + trait] = mind.traits[trait]
                    about[row, 0], about[row, 1], about[row, 2] = mind.seat, noted, FACT_COUNT + mind.trait_count
                top, total, mean = bonus[rows : rows + count].max(), 0.0, 0.0
                for row in range(rows, rows + count):
                    odds[row] = np.exp(bonus[row] - top)
                    total += odds[row]
                left = roll(table, 1 << 30) / (1 << 30)
                for row in range(rows, rows + count):
                    odds[row] /= total
                    mean += odds[row] * bonus[row]
                    if left >= 0:
                        picked, left = row - rows, left - odds[row]
                for row in range(rows, rows + count):
                    made[row], bonus[row] = row - rows == picked, odds[row] * (mean - bonus[row])
                rows, decisions, disorder = rows + count, decisions + 1, disorder + top + np.log(total) - mean
            play = mind.plays[options[picked]]
            if is_whole(mind, table, play):
                perform(table, play)
        turns += noted
        for own in range(table.seat_count):
            later = 1 / table.seat_count if table.winner == t.NONE else 1.0 * (table.winner == own)
            for turn in range(noted, 0, -1):
                returns[turn, own] = later
                for number in range(seen[turn, own, -1]):
                    critic[seen[turn, own, number]] += CRITIC_RATE * (later - chances[turn, own])
                later = LOOK_AHEAD * later + (1 - LOOK_AHEAD) * chances[turn, own]
        for row in range(rows):
            own, turn = about[row, 0], about[row, 1]
            push = (returns[turn, own] - chances[turn, own]) * (made[row] - odds[row]) + entropy * bonus[row]
            if abs(push) > 1e-5:
                for number in range(about[row, 2]):
                    slope[places[row, number]] += push
    return turns / BATCH, disorder / decisions


def train(games):
    """Yields the weights as they grow. The steps are Adam's."""
    starts = np.concatenate([undealt(seats) for seats in SEATS])
    weights, critic = np.zeros(WEIGHT_COUNT), np.zeros(2 * _ROLE_TRAITS)
    mean, square = np.zeros(WEIGHT_COUNT), np.zeros(WEIGHT_COUNT)
    for step, first in enumerate(range(0, games, BATCH), start=1):
        left, slope = 1 - first / (games * 6 // 5), np.zeros(WEIGHT_COUNT)
        whole = np.round(LOGIT * weights).astype(np.int32)
        turns, entropy = play_games(
            starts, np.zeros(1, t.TABLE), np.zeros(1, MIND), first, whole, critic, ENTROPY * left, slope
        )
        mean, square = 0.9 * mean + 0.1 * slope, 0.995 * square + 0.005 * slope**2
        weights += RATE * left * mean / (np.sqrt(square / (1 - 0.995**step)) + 0.3)
        if step % 250 == 0 or first + BATCH >= games:
            print(f"{first + BATCH:,} games, {time.process_time():.0f} s: {turns:.1f} turns, entropy {entropy:.2f}")
            yield whole


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("-o", "--output", type=Path, default=POLICY_FILE)
    arguments = parser.parse_args()
    for weights in train(arguments.games):
        np.save(arguments.output, weights)


if __name__ == "__main__":
    main()
