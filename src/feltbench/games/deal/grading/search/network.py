"""A small network gives a seat's chance to win once its turn is over. scripts/train_deal_network.py fits it."""

from math import exp

import numpy as np

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.table import Record, compiled, layout
from feltbench.games.deal.grading.rollouts.traits import WEIGHT_COUNT
from feltbench.games.deal.grading.search.features import FEATURE_COUNT, MOST_FEATURES, note_features

WIDE, NARROW = 96, 32
ROUNDS = 6

FITTED = layout(
    "",
    first=(np.float32, (FEATURE_COUNT, WIDE)),
    second=(np.float32, (WIDE, NARROW)),
    bias=(np.float32, NARROW),
    last=(np.float32, NARROW),
    keeping=(np.float32, (ROUNDS, t.CARD_COUNT)),
    policy=(np.int32, WEIGHT_COUNT),
)
"""This record holds all that was fitted by self-play: the network's layers, the weights of the quick policy, and
`keeping`, which says how likely each card is to be still in a hand after so many turns, beside the likeliest."""
NOTES = layout("count", wide=(np.float32, WIDE), narrow=(np.float32, NARROW), features=(np.int64, MOST_FEATURES))


@compiled
def chance_to_win(notes: Record, mind: Record, table: Record, fitted: Record) -> float:
    """Value the position of the active seat, whose turn is over.

    Every sum is made in a fixed order, so that all platforms agree. Rows are added four at a time for speed.
    """
    if table.turn == table.max_turns:
        return float(1 / table.seat_count)
    note_features(notes, mind, table)
    wide, narrow, first, second = notes.wide, notes.narrow, fitted.first, fitted.second
    for unit in range(WIDE):
        wide[unit] = 0
    for at in range(0, notes.count, 4):
        a, b = first[notes.features[at]], first[notes.features[at + 1]]
        c, d = first[notes.features[at + 2]], first[notes.features[at + 3]]
        for unit in range(WIDE):
            wide[unit] += (a[unit] + b[unit]) + (c[unit] + d[unit])
    for unit in range(WIDE):
        wide[unit] = wide[unit] if wide[unit] > 0 else np.float32(0)
    for unit in range(NARROW):
        narrow[unit] = fitted.bias[unit]
    for at in range(0, WIDE, 4):
        a, b, c, d = second[at], second[at + 1], second[at + 2], second[at + 3]
        w, x, y, z = wide[at], wide[at + 1], wide[at + 2], wide[at + 3]
        for unit in range(NARROW):
            narrow[unit] += (w * a[unit] + x * b[unit]) + (y * c[unit] + z * d[unit])
    logit = 0.0
    for unit in range(NARROW):
        logit += max(narrow[unit], np.float32(0)) * fitted.last[unit]
    return 1 / (1 + exp(-logit))
