"""This finds the chance of reaching a target, by dynamic programming over the best single bet of each spin."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import fsum
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from feltbench.core import Move
from feltbench.games.roulette.layout import ONE_OF_EACH_ODDS, PAYS, POCKETS, Place, returned
from feltbench.games.roulette.options import RouletteOptions

_ROUNDING = 1e-12


class Chances:
    """V(spins left, balance in dollars) is the chance of reaching the target with the best single bets from there."""

    def __init__(self, options: RouletteOptions) -> None:
        assert options.target is not None
        self._options = options
        self._target = options.target
        # The last column stands for every balance at or over the target.
        self._table = np.zeros((options.rounds + 1, self._target + 1))
        self._table[:, -1] = 1
        for left in range(1, options.rounds + 1):
            self._table[left, :-1] = self._one_spin_earlier(self._table[left - 1])

    def _one_spin_earlier(self, later: NDArray[np.float64]) -> NDArray[np.float64]:
        target = self._target
        best = later[:-1].copy()
        scratch = np.empty(target)
        for place in ONE_OF_EACH_ODDS:
            pays, wins = PAYS[place.type], len(place.numbers) / POCKETS
            won, lost = wins * later, (1 - wins) * later
            for stake in self._options.useful_stakes(pays, target):
                # From `short` up a win reaches the target; from `ample` up a smaller stake would do so too.
                short = max(stake, target - pays * stake)
                ample = target if stake == self._options.min_bet else target - pays * (stake - 1)
                if ample <= stake:
                    break
                value = scratch[stake:ample]
                np.add(lost[: short - stake], won[stake * (pays + 1) : target], out=value[: short - stake])
                np.add(lost[short - stake : ample - stake], wins, out=value[short - stake :])
                np.maximum(best[stake:ample], value, out=best[stake:ample])
        return best

    def at(self, left: int, balance: int) -> float:
        return float(self._table[left, min(balance, self._target)])

    def after(self, left: int, balance: int, bets: Iterable[Mapping[str, Any]]) -> float:
        """Return the mean of V over the 37 pockets once these bets are settled. `left` counts their spin."""
        bets = list(bets)
        if not bets:
            return self.at(left - 1, balance)
        kept = balance - sum(bet["amount"] for bet in bets)
        return fsum(self.at(left - 1, kept + returned(bets, pocket)) for pocket in range(POCKETS)) / POCKETS

    def best_move(self, left: int, balance: int) -> Move:
        """Return a move that is worth V. Of equal ones, prefer a pass, then short odds, then a small stake."""
        good_enough = self.at(left, balance) * (1 - _ROUNDING)
        if self.at(left - 1, balance) >= good_enough:
            return {"action": "pass"}
        for place in ONE_OF_EACH_ODDS:
            if (best := np.flatnonzero(self.single_bets(place, left, balance) >= good_enough)).size:
                return {"action": "bet", "bets": [{**place.entry, "amount": self._options.min_bet + int(best[0])}]}
        raise AssertionError("no move is worth what the table says")

    def single_bets(self, place: Place, left: int, balance: int) -> NDArray[np.float64]:
        """Return the value of each legal stake on one place, from the least up."""
        pays, wins = PAYS[place.type], len(place.numbers) / POCKETS
        stakes = np.arange(self._options.min_bet, min(self._options.max_bet, balance) + 1)
        later = self._table[left - 1]
        won = later[np.minimum(balance + pays * stakes, self._target)]
        values: NDArray[np.float64] = wins * won + (1 - wins) * later[balance - stakes]
        return values

    def at_random(self, left: int, balance: int) -> float:
        """Return the mean value of a pass and of every single bet, with each odds and stake equally likely."""
        bets = [self.single_bets(place, left, balance) for place in ONE_OF_EACH_ODDS]
        return float(np.concatenate([[self.at(left - 1, balance)], *bets]).mean())


_building = Lock()
_built = lru_cache(maxsize=4)(Chances)


def chances(options: RouletteOptions) -> Chances:
    """Return the table, which is built only once although matches are scored on several threads."""
    with _building:
        return _built(options)
