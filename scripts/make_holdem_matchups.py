"""Counts how often each starting hand beats each other one, over every deal: python -m scripts.make_holdem_matchups"""

from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from numba import njit

from feltbench.core.cards import DECK
from feltbench.games.holdem.engine.holdings import HOLDINGS, HOLE_CARDS, STARTING_HAND, one_set
from feltbench.games.holdem.solver import push_fold


def boards_up_to_suits():
    """Each board whose suits are in a set order, with the number of boards that it stands for."""
    found = Counter()
    for cards in combinations(range(52), 5):
        suits = [0, 0, 0, 0]
        for card in cards:
            suits[card // 13] |= 1 << card % 13
        found[tuple(sorted(suits))] += 1
    for suits, times in found.items():
        yield [card for number, card in enumerate(DECK) if suits[number // 13] >> number % 13 & 1], times


@njit
def add_wins(wins, strengths, cards, hands, times):
    """The holdings come from the weakest to the strongest."""
    weaker, with_card, other = np.zeros(169, np.int32), np.zeros((52, 169), np.int32), 0
    for place in range(len(hands)):
        while strengths[other] < strengths[place]:
            weaker[hands[other]] += times
            with_card[cards[other, 0], hands[other]] += times
            with_card[cards[other, 1], hands[other]] += times
            other += 1
        row, first, second = wins[hands[place]], with_card[cards[place, 0]], with_card[cards[place, 1]]
        for rival in range(169):
            row[rival] += weaker[rival] - first[rival] - second[rival]


def main():
    wins = np.zeros((169, 169), np.int32)
    for board, times in boards_up_to_suits():
        shared = one_set(board)
        holdings = np.flatnonzero(HOLDINGS.apart_from(shared))
        strengths = HOLDINGS.pick(holdings).join(shared).values()
        order = strengths.argsort(kind="stable")
        add_wins(wins, strengths[order], HOLE_CARDS[holdings[order]], STARTING_HAND[holdings[order]], times)
    np.save(Path(push_fold.__file__).with_name(push_fold.WINS_FILE), wins)


if __name__ == "__main__":
    main()
