"""The luck of the cards is, at every deal, each pot times the change in each seat's chance of winning it at a showdown.

The equity before a deal is the mean of the equity after it, so each term has mean zero however the hand is played.
Equities are sampled apart from the real cards, which adds a little noise and no bias.
"""

from collections.abc import Sequence

import numpy as np

from feltbench.core import Event, hash_int
from feltbench.games.holdem.engine.holdings import Values, flush_table, unsuited_table
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.pots import Pot, side_pots
from feltbench.games.holdem.engine.ranking import UNKNOWN, card_mask

_RUNOUTS = 600
_NO_DICE = np.empty((0, 0))


def sampler(seed: str, hand: int) -> np.random.Generator:
    """Return a hand's dice. No name goes into them, so a deal played one way has the same luck in every seating."""
    return np.random.Generator(np.random.PCG64(hash_int(f"{seed}:luck:{hand}")))


def card_luck(events: Sequence[Event], seed: str) -> list[float]:
    """Return the chips that the cards of one hand gave each seat. Two boards count for half each."""
    luck = _luck_on_one_board(events, seed)
    if not (rerun := next((event for event in events if event.kind == "rerun"), None)):
        return luck
    cards = iter(rerun.data["cards"])
    again = [
        Event("board", {"cards": [next(cards) for _ in event.data["cards"]]}) if event.kind == "board" else event
        for event in events
    ]
    return [(first + second) / 2 for first, second in zip(luck, _luck_on_one_board(again, seed), strict=True)]


def _luck_on_one_board(events: Sequence[Event], seed: str) -> list[float]:
    luck = [0.0] * len(events[0].data["stacks"])
    holes = [event for event in events if event.kind == "hole"]
    all_known = not any(UNKNOWN in event.data["cards"] for event in holes)
    if not all_known and not _is_shown_before_the_river(events):
        return luck
    ledger = Ledger(events[0])
    showdowns = _Showdowns(ledger, seed)
    for event in events[1:]:
        if event.kind == "board" and UNKNOWN in event.data["cards"]:
            break
        if event.kind == "board" and (all_known or _all_in_face_up(ledger)):
            pots = _pots_at_stake(ledger)
            showdowns.add_winnings(luck, pots, -1)
            ledger.follow(event)
            showdowns.add_winnings(luck, pots, 1)
            continue
        ledger.follow(event)
        if event is holes[-1] and all_known:
            showdowns.add_winnings(luck, [Pot(ledger.pot, tuple(ledger.live))], 1)
            for seat in ledger.live:
                luck[seat] -= ledger.pot / len(ledger.live)
    return luck


def _is_shown_before_the_river(events: Sequence[Event]) -> bool:
    kinds = [event.kind for event in events]
    return "show" in kinds and "board" in kinds[kinds.index("show") :]


def _pots_at_stake(ledger: Ledger) -> list[Pot]:
    """Return the pots that the next cards bear on: those in the middle, and one for the bets likely to follow."""
    pots = side_pots(ledger.paid, ledger.live, ledger.dead)
    betting = tuple([seat for seat in ledger.live if ledger.stacks[seat]])
    if len(betting) > 1:
        rounds_left = 3 - max(len(ledger.board) - 2, 0)
        behind = sorted([ledger.stacks[seat] for seat in betting])[-2]
        pots.append(Pot(min(ledger.pot * rounds_left // 2, behind), betting))
    return pots


def _all_in_face_up(ledger: Ledger) -> bool:
    """Where some cards stay unknown, the known ones are mostly those that did well. Only an all-in is free of that."""
    known = not any(UNKNOWN in ledger.holes[seat] for seat in ledger.live)
    return known and sum(ledger.stacks[seat] > 0 for seat in ledger.live) < 2


class _Showdowns:
    """These are ways that the board may end. One sample serves a whole street, so that most of its noise cancels."""

    def __init__(self, ledger: Ledger, seed: str) -> None:
        self._ledger, self._dice = ledger, sampler(seed, ledger.setup.number)
        self._values: dict[int, Values] = {}
        self._shares: dict[tuple[int, tuple[int, ...]], list[float]] = {}

    def add_winnings(self, totals: list[float], pots: Sequence[Pot], sign: int) -> None:
        """Add or take off what each seat would win on average, if the pots went to a showdown."""
        for amount, seats in pots:
            if (key := (len(self._ledger.board), seats)) not in self._shares:
                self._shares[key] = self._find_shares(*key)
            for seat, share in zip(seats, self._shares[key], strict=True):
                totals[seat] += sign * amount * share

    def _find_shares(self, dealt: int, seats: tuple[int, ...]) -> list[float]:
        # Numba is imported only once there is luck to measure.
        from feltbench.games.holdem.grading.rollouts.equity import add_pot_shares, runout_values

        ledger = self._ledger
        if dealt not in self._values:
            holes = np.array([card_mask(card for card in hole if card != UNKNOWN) for hole in ledger.holes.values()])
            dice = self._dice.random((5 - dealt, _RUNOUTS)) if dealt < 4 else _NO_DICE
            self._values[dealt] = runout_values(unsuited_table(7), flush_table(), holes, card_mask(ledger.board), dice)
        rows = np.array([ledger.setup.order.index(seat) for seat in seats])
        add_pot_shares(self._values[dealt], rows, shares := np.zeros(len(seats)))
        return list(map(float, shares))
