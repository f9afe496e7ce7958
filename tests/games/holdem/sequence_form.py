"""A small subgame's exact value by a linear program. It builds its own tree, hand against hand."""

from collections import defaultdict

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array, hstack

from feltbench.core.cards import DECK
from feltbench.games.holdem.engine.ranking import hand_value


def exact_value(board, first, second, pot, stack, bet, raise_by, locked=None):
    """The ranges map two cards to a weight. There is one size of bet and one of raise, beside all-in.

    `locked` maps the moves so far to a function of the hand, which gives each move's chance there. A check is "call",
    and a bet is the total that its maker has then put in.
    """
    payoffs, decisions = defaultdict(float), ({}, {})

    def street_over(hands, board, history, last, paid, chance):
        if len(board) == 5:
            mine, theirs = (hand_value([*hand, *board]) for hand in hands)
            payoffs[last] += chance * ((pot + 2 * paid) * (1 + np.sign(mine - theirs)) / 2 - paid)
            return
        cards = [card for card in DECK if card not in (*board, *hands[0], *hands[1])]
        for card in cards:
            act(hands, (*board, card), (*history, card), last, (paid, paid), 0, chance / len(cards))

    def act(hands, board, history, last, paid, player, chance):
        owed, level = paid[1 - player] - paid[player], paid[1 - player]
        size = max(owed, (raise_by if owed else bet) * (pot + 2 * level))
        moves = ["call", *["fold"] * (owed > 0), *{min(level + size, stack), stack} - {level}]
        fixed, before = (locked or {}).get(history), chance
        if not fixed:
            decisions[player][hands[player], history] = last[player], moves
        for move in moves:
            made = hands[player], history, move
            now = (last[0], made) if player else (made, last[1])
            if fixed:
                now, chance = last, before * fixed(hands[player]).get(move, 0)
            if move == "fold":
                payoffs[now] += chance * (pot + paid[1] if player else -paid[0])
            elif move == "call" and (owed or player):
                street_over(hands, board, (*history, move), now, level, chance)
            else:
                total = level if move == "call" else move
                act(
                    hands,
                    board,
                    (*history, move),
                    now,
                    (level, total) if player else (total, level),
                    1 - player,
                    chance,
                )

    deals = {(a, b): first[a] * second[b] for a in first for b in second if len({*a, *b, *board}) == 4 + len(board)}
    for hands, weight in deals.items():
        act(hands, tuple(board), (), (None, None), (0, 0), 0, weight / sum(deals.values()))

    (mine, my_flow), (theirs, their_flow) = map(_flows, decisions)
    table = dok_array((len(theirs), len(mine)))
    for (my_moves, their_moves), payoff in payoffs.items():
        table[theirs[their_moves], mine[my_moves]] = payoff
    bounds = their_flow.shape[0]
    solution = linprog(
        -np.eye(1, len(mine) + bounds, len(mine))[0],
        A_ub=hstack([-table, their_flow.T]),
        b_ub=np.zeros(len(theirs)),
        A_eq=hstack([my_flow, dok_array((my_flow.shape[0], bounds))]),
        b_eq=np.eye(1, my_flow.shape[0])[0],
        bounds=[(0, None)] * len(mine) + [(None, None)] * bounds,
    )
    return -solution.fun


def _flows(decisions):
    """A number for each sequence of a player's moves, and the rule that each decision's moves add up to its reach."""
    sequences = [None, *((*known, move) for known, (_, moves) in decisions.items() for move in moves)]
    numbers = {sequence: number for number, sequence in enumerate(sequences)}
    flow = dok_array((len(decisions) + 1, len(numbers)))
    flow[0, 0] = 1
    for row, (known, (before, moves)) in enumerate(decisions.items(), 1):
        flow[row, numbers[before]] = -1
        for move in moves:
            flow[row, numbers[(*known, move)]] = 1
    return numbers, flow
