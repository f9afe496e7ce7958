"""A heads-up decision is rebuilt from what its player saw, along with the range that the house's play implies."""

from typing import NamedTuple

from feltbench.core import Move
from feltbench.games.holdem.engine.holdings import HOLDINGS, Floats, one_set
from feltbench.games.holdem.engine.observation import Observation, actions_of, observe_hand
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances
from feltbench.games.holdem.options import HoldemOptions


class Position(NamedTuple):
    seen: Observation
    hand: Hand
    weights: Floats
    """For each holding, this is the chance that the house would have played it so. It is 0 if a card is in view."""

    @classmethod
    def of(cls, options: HoldemOptions, seen: Observation) -> "Position":
        """Play the hand again, and narrow the house's range at each of its moves."""
        order, board = seen["order"], seen["board"]
        stacks = [behind + paid for behind, paid in zip(seen["stacks"], seen["paid"], strict=True)]
        blinds = [options.big_blind if seat == order[0] else options.small_blind for seat in range(2)]
        setup = Setup(seen["hand"], order, stacks, [options.ante] * 2, blinds, options.big_blind, options.min_bet)
        hand, _ = Hand.begin(setup, {seat: [] for seat in order})
        weights = HOLDINGS.apart_from(one_set(seen["cards"] + board)).astype(float)
        for action in actions_of(seen):
            total = action.to if action.action in ("bet", "raise") else None
            if action.seat != seen["seat"]:
                move: Move = {"action": "raise", "raise_amount": total} if total else {"action": action.action}
                moves, chances = move_chances(observe_hand(hand, action.seat, (), ()))
                weights *= chances[moves.index(move)].take(buckets(tuple(hand.board))) if move in moves else 0
            hand.play(action.action, total)
            if not hand.waiting:
                hand.deal_board(board[len(hand.board) :][: hand.cards_due])
        return cls(seen, hand, weights)
