"""A local best response (Lisý and Bowling, 2017) plays the house. Its winnings are a lower bound on exploitability.

It knows the house's strategy and follows its range. It checks or calls until the turn. From there it takes the move
that would be best if the hand were then checked down.
"""

import sys

import numpy as np

from benchmarks.holdem_luck import duel
from feltbench.core.cards import DECK
from feltbench.games.holdem import Holdem
from feltbench.games.holdem.engine.holdings import HOLDINGS, one_set
from feltbench.games.holdem.engine.observation import actions_of, observe_hand
from feltbench.games.holdem.engine.sizing import check_or_call, pot_raise
from feltbench.games.holdem.exam.position import Line, play
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances
from feltbench.games.holdem.options import HoldemOptions

DEALS = 4000
SHARES = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 1000)
OPTIONS = HoldemOptions(hands=1)
HOUSE = 1


def house_chances(hand, move):
    """Return, for each holding, the chance that the house makes this move now."""
    moves, chances = move_chances(observe_hand(hand, HOUSE, [0, 0], []))
    return chances[moves.index(move), buckets(tuple(hand.board))] if move in moves else 0


def follow(seen):
    """Return the hand so far, and the house's range in it."""
    line = Line(OPTIONS.stack, board=tuple(seen["board"]))
    hand = line.hand(seen["order"].index(seen["seat"]))
    weights = HOLDINGS.apart_from(one_set(seen["cards"] + seen["board"])).astype(float)
    for action in actions_of(seen):
        is_raise = action.action in ("bet", "raise")
        move = {"action": "raise", "raise_amount": action.to} if is_raise else {"action": action.action}
        if action.seat != seen["seat"]:
            weights *= house_chances(hand, move)
        play(hand, move, line.board)
        line = line.then(move)
    return line, weights / weights.sum()


def showdown_shares(cards, board):
    """Return the share of the pot that these cards win against each holding, over every river card."""
    boards = [board] if len(board) == 5 else [[*board, card] for card in DECK if card not in cards + board]
    won, met = np.zeros((2, len(HOLDINGS.mask)))
    for shared in map(one_set, boards):
        possible = HOLDINGS.apart_from(shared)
        mine, theirs = one_set(cards).join(shared).values(), HOLDINGS.join(shared).values()
        won += possible * ((mine > theirs) + (mine == theirs) / 2)
        met += possible
    return won / np.maximum(met, 1)


def local_best_response(turn):
    seen = turn.observation
    if len(seen["board"]) < 4:
        return check_or_call(seen)
    line, weights = follow(seen)
    shares, pot, owed = showdown_shares(seen["cards"], seen["board"]), seen["pot"], seen["to_call"]
    options = [(weights @ shares * (pot + owed) - owed, check_or_call(seen)), (0, {"action": "fold"})]
    for total in sorted({pot_raise(seen, share) for share in SHARES} if seen["raise_to"] else ()):
        move, added = {"action": "raise", "raise_amount": total}, total - seen["bets"][seen["seat"]]
        folds = house_chances(line.then(move).hand(seen["order"].index(seen["seat"])), {"action": "fold"})
        options.append((weights @ (folds * pot + (1 - folds) * (shares * (pot + 2 * added - owed) - added)), move))
    return max(options, key=lambda option: option[0])[1]


def main():
    deals = int(sys.argv[1]) if sys.argv[1:] else DEALS
    game = Holdem(OPTIONS)
    game.bots = {**game.bots, "response": local_best_response}
    print(f"A local best response's bb/100 with 95% intervals, over {deals:,} deals played from both seats")
    print(duel(game, "response", "house", deals))


if __name__ == "__main__":
    main()
