"""The luck of the cards: at every deal, each pot times the change in each seat's chance of winning it at a showdown.

The equity before a deal is the mean of the equity after it, so each term has mean zero however the hand is played.
Equities are sampled apart from the real cards, which adds a little noise and no bias.
"""

from collections.abc import Sequence

import numpy as np

from feltbench.core import Event, hash_int
from feltbench.games.holdem.engine.holdings import SINGLES, Cards, Floats, Values, one_set
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.pots import Pot, side_pots
from feltbench.games.holdem.engine.ranking import UNKNOWN

_RUNOUTS = 600


def sampler(seed: str, hand: int) -> np.random.Generator:
    """No name goes into it, so a deal that is played the same way gets the same luck in every seating."""
    return np.random.Generator(np.random.PCG64(hash_int(f"{seed}:luck:{hand}")))


def unseen(seen: Cards) -> Cards:
    return SINGLES.pick(np.flatnonzero(SINGLES.apart_from(seen)))


def random_sets(deck: Cards, size: int, count: int, random: np.random.Generator) -> Cards:
    """Cards are drawn with replacement, so the caller drops the sets that came out smaller than `size`."""
    picks = deck.pick((random.random((size, count)) * len(deck.mask)).astype(np.int64))
    return Cards(np.bitwise_or.reduce(picks.mask), picks.key.sum(axis=0))


def card_luck(events: Sequence[Event], random: np.random.Generator) -> Floats:
    """The chips that the cards of one hand gave each seat."""
    ledger = Ledger(events[0])
    showdowns = _Showdowns(ledger, random)
    luck = np.zeros(len(ledger.stacks))
    holes = [event for event in events if event.kind == "hole"]
    all_known = not any(UNKNOWN in event.data["cards"] for event in holes)
    for event in events[1:]:
        if event.kind == "board" and UNKNOWN in event.data["cards"]:
            break
        if event.kind == "board" and (all_known or _all_in_face_up(ledger)):
            pots = _pots_at_stake(ledger)
            luck -= showdowns.winnings(pots)
            ledger.follow(event)
            luck += showdowns.winnings(pots)
            continue
        ledger.follow(event)
        if event is holes[-1] and all_known:
            luck += showdowns.winnings([Pot(ledger.pot, tuple(ledger.live))])
            luck[ledger.live] -= ledger.pot / len(ledger.live)
    return luck


def _pots_at_stake(ledger: Ledger) -> list[Pot]:
    """The pots that the next cards bear on: those in the middle, and one for the bets that are likely to follow."""
    pots = side_pots(ledger.paid, ledger.live, ledger.dead)
    betting = tuple(seat for seat in ledger.live if ledger.stacks[seat])
    if len(betting) > 1:
        rounds_left = 3 - max(len(ledger.board) - 2, 0)
        behind = sorted(ledger.stacks[seat] for seat in betting)[-2]
        pots.append(Pot(min(ledger.pot * rounds_left // 2, behind), betting))
    return pots


def _all_in_face_up(ledger: Ledger) -> bool:
    """Where some cards stay unknown, the known ones are mostly those that did well. Only an all-in is free of that."""
    known = not any(UNKNOWN in ledger.holes[seat] for seat in ledger.live)
    return known and sum(ledger.stacks[seat] > 0 for seat in ledger.live) < 2


class _Showdowns:
    """Ways that the board may end. One sample serves a whole street, so that most of its noise cancels."""

    def __init__(self, ledger: Ledger, random: np.random.Generator) -> None:
        self.ledger = ledger
        self.random = random
        self.values: dict[int, dict[int, Values]] = {}
        self.shares: dict[tuple[int, tuple[int, ...]], Floats] = {}

    def winnings(self, pots: Sequence[Pot]) -> Floats:
        """What each seat would win on average, if the pots went to a showdown."""
        winnings = np.zeros(len(self.ledger.stacks))
        for amount, seats in pots:
            winnings[list(seats)] += amount * self._shares(seats)
        return winnings

    def _shares(self, seats: tuple[int, ...]) -> Floats:
        dealt = len(self.ledger.board)
        if dealt not in self.values:
            self.values[dealt] = self._sample()
        if (dealt, seats) not in self.shares:
            values = np.array([self.values[dealt][seat] for seat in seats])
            best = values == values.max(axis=0)
            self.shares[dealt, seats] = best @ (1 / best.sum(axis=0)) / best.shape[1]
        return self.shares[dealt, seats]

    def _sample(self) -> dict[int, Values]:
        ledger = self.ledger
        boards = one_set(ledger.board)
        if due := 5 - len(ledger.board):
            dealt = [card for hole in ledger.holes.values() for card in hole if card != UNKNOWN]
            deck = unseen(one_set(dealt + ledger.board))
            boards = boards.join(deck if due == 1 else random_sets(deck, due, _RUNOUTS, self.random))
            boards = boards.pick(np.flatnonzero(np.bitwise_count(boards.mask) == 5))
        holes = [one_set(ledger.holes[seat]) for seat in ledger.live]
        by_seat = Cards(np.array([hole.mask for hole in holes]), np.array([hole.key for hole in holes]))
        return dict(zip(ledger.live, boards.join(by_seat).values(), strict=True))
