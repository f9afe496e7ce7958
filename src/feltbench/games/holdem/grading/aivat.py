"""AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling, 2018) for a hand against the house.

The house's strategy is known, so its cards need not be looked at: the result is averaged over its range, every holding
weighted by the chance that it would have played this way. Then, at each deal and each move of the house, the value of
what happened is taken off and the mean value of what might have happened is put back. Such a term has mean zero for
any value function and any rival. A good value function only makes it cancel more luck.

Equities come from samples that are drawn before the outcome is looked at, and serve every outcome alike.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from feltbench.core import Event, Step
from feltbench.games.holdem.engine.holdings import (
    HOLDINGS,
    SINGLES,
    Cards,
    Flags,
    Ints,
    holding_number,
    one_set,
    weight_by_card,
)
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.observation import Observation
from feltbench.games.holdem.engine.rules import STREETS, Action
from feltbench.games.holdem.grading import value_function
from feltbench.games.holdem.grading.luck import random_sets, unseen
from feltbench.games.holdem.grading.value_function import Outlook
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances

_OTHER_FLOPS = 48
_SAMPLES_PER_DEAL = 128
_SAMPLES_PER_MOVE = 800
_SAMPLES_AT_THE_END = 3000


class Reckoning:
    """One hand, in chips for the house's rival. `steps` are the house's own, in that hand."""

    def __init__(self, events: Sequence[Event], steps: Sequence[Step], house: int, random: np.random.Generator) -> None:
        self._ledger = ledger = Ledger(events[0])
        self._house, self._random = house, random
        self._stack = min(ledger.setup.stacks)
        hole = next(event.data["cards"] for event in events if event.kind == "hole" and event.data["seat"] != house)
        self._hole, self._board = one_set(hole), one_set([])
        self._range = HOLDINGS.apart_from(self._hole).astype(float)
        self.luck = value_function.hole_card_features(holding_number(hole), min(ledger.setup.big_blind, self._stack))
        """Each feature of the value function, summed over what happened less what might have happened."""
        moves = iter(steps)
        for event in events[1:]:
            # After an all-in, the result is averaged over the boards to come as well.
            if event.kind in ("show", "win"):
                break
            if event.kind == "board":
                self._deal(event.data["cards"])
            elif event.kind == "action" and event.data["seat"] == house:
                self._move(next(moves))
            ledger.follow(event)
        self.result = min(ledger.paid) * self._final_edge()
        """Averaged over the house's range."""

    def earned(self) -> float:
        return self.result - float(self.luck @ value_function.weights())

    def _deal(self, cards: list[str]) -> None:
        known = self._hole.join(self._board)
        # A card that the house is likely to hold is less likely to come.
        if len(cards) == 1:
            others = unseen(known)
            chances = self._range.sum() - weight_by_card(self._range)[SINGLES.apart_from(known)]
        else:
            others = random_sets(unseen(known), 3, _OTHER_FLOPS, self._random)
            held = HOLDINGS.pick(self._sample_range(_OTHER_FLOPS))
            chances = 1.0 * (np.bitwise_count(others.join(held).mask) == 5)
        real = one_set(cards)
        deals = Cards(np.append(others.mask, real.mask)[:, None], np.append(others.key, real.key)[:, None])
        dealt = len(self._ledger.board) + len(cards)
        signs, possible = self._showdowns(self._board.join(deals), dealt, self._sample_range(_SAMPLES_PER_DEAL))
        edges = signs.sum(axis=1) / np.maximum(possible.sum(axis=1), 1)
        matched = min(self._ledger.paid)
        outlook = Outlook(dealt, matched, 0, self._stack - matched, round_closed=False)
        self.luck += value_function.features(outlook, edges, np.append(-chances / chances.sum(), 1))
        self._board = self._board.join(real)
        self._range *= HOLDINGS.apart_from(real)

    def _move(self, step: Step) -> None:
        seen = cast(Observation, step.observation)
        moves, by_bucket = move_chances(seen)
        chances = by_bucket.take(buckets(tuple(seen["board"])), axis=1)
        made = moves.index(step.move)
        surprises = (np.arange(len(moves)) == made) - chances @ self._range / self._range.sum()
        holdings = self._sample_range(_SAMPLES_PER_MOVE)
        signs, possible = self._showdowns(self._board, len(seen["board"]), holdings)
        sampled = chances.take(holdings, axis=1)
        edges = sampled @ signs / np.maximum(sampled @ possible, 1e-9)
        for number in np.flatnonzero(surprises):
            if moves[number]["action"] == "fold":
                self.luck[value_function.SHOWDOWN] += surprises[number] * seen["paid"][self._house]
            else:
                outlook = self._outlook_after(seen, moves[number].get("raise_amount", 0))
                self.luck += value_function.features(
                    outlook, edges[number : number + 1], surprises[number : number + 1]
                )
        self._range *= chances[made]

    def _outlook_after(self, seen: Observation, raise_to: int) -> Outlook:
        paid = seen["paid"][self._house]
        matched = min(paid + seen["to_call"], self._stack)
        bet = min(paid - seen["bets"][self._house] + raise_to, self._stack) - matched if raise_to else 0
        opens_round = not seen["actions"] or Action._make(seen["actions"][-1]).street != STREETS[len(seen["board"])]
        return Outlook(len(seen["board"]), matched, bet, self._stack - matched - bet, not raise_to and not opens_round)

    def _final_edge(self) -> float:
        live, dealt = self._ledger.live, len(self._ledger.board)
        if len(live) == 1:
            return -1.0 if live == [self._house] else 1.0
        if dealt == 5:
            signs, _ = self._showdowns(self._board, dealt, np.arange(len(self._range)))
            return float(signs @ self._range / self._range.sum())
        signs, possible = self._showdowns(self._board, dealt, self._sample_range(_SAMPLES_AT_THE_END))
        return float(signs.sum() / possible.sum())

    def _sample_range(self, count: int) -> Ints:
        running = self._range.cumsum()
        holdings: Ints = running.searchsorted(np.sort(self._random.random(count)) * running[-1], "right")
        return holdings

    def _showdowns(self, boards: Cards, dealt: int, holdings: Ints) -> tuple[Ints, Flags]:
        """With a random end to the board for each holding: 1, 0 or -1 for the rival, and whether it is possible."""
        if dealt < 5:
            deck = unseen(self._hole.join(self._board))
            boards = boards.join(random_sets(deck, 5 - dealt, len(holdings), self._random))
        theirs = boards.join(HOLDINGS.pick(holdings))
        possible = np.bitwise_count(theirs.mask) == 7
        return np.sign(boards.join(self._hole).values().astype(np.int64) - theirs.values()) * possible, possible
