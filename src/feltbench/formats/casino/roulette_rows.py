"""This module writes roulette as rows, one to a spin."""

import json
from collections.abc import Iterator

from feltbench.core import MatchRecord
from feltbench.formats.casino.columns import Row, result_cells
from feltbench.games.betting import CENTS
from feltbench.games.roulette.habits import Spin, spins_of
from feltbench.games.roulette.layout import colour, covered


def _outcome(spin: Spin) -> str:
    if not spin.bets:
        return "pass"
    if len(spin.bets) > 1 and spin.pocket is not None and all(map(covered, spin.bets)):
        won = [spin.pocket in covered(bet) for bet in spin.bets]
        return "win" if all(won) else "mixed" if any(won) else "lose"
    return "win" if spin.payout > spin.staked else "mixed" if spin.payout else "lose"


def rows(record: MatchRecord) -> Iterator[Row]:
    has_target = record.spec.options.get("target") is not None
    for step, spin in zip(record.steps, spins_of(record), strict=True):
        row = {
            "game_num": step.observation["round"],
            "bet_amount": spin.staked / CENTS,
            "bet_type": ",".join(bet["type"] for bet in spin.bets),
            "bet_value": ",".join(bet.get("value", "") for bet in spin.bets),
            "balance_before": spin.balance_before / CENTS,
            "spin_result": spin.pocket,
            "spin_color": "" if spin.pocket is None else colour(spin.pocket),
            **result_cells(_outcome(spin), spin.staked, spin.payout, spin.balance_after),
        }
        if has_target and len(spin.bets) > 1:
            # The target game's score needs each amount, which the layout would lose in the sum.
            row["hands_detail"] = json.dumps(spin.bets)
        yield row
