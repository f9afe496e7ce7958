"""This module writes blackjack as rows, one to a decision."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from feltbench.core import MatchRecord
from feltbench.core.records import Step
from feltbench.formats.casino.columns import Row, result_cells
from feltbench.games.betting import CENTS
from feltbench.games.blackjack.engine.hands import count, points, total


def _position_cells(step: Step) -> Row:
    seen = step.observation
    row = {"game_num": seen["round"], "balance_before": seen["balance"] / CENTS}
    if step.kind == "bet":
        return {**row, "bet_amount": float(step.move["amount"])}
    hand = seen["hands"][seen["active"]]
    value, soft = count(points(hand["cards"]))
    return {
        **row,
        "bet_amount": hand["bet"] / CENTS,
        "hand_cards": " ".join(hand["cards"]),
        "hand_value": value,
        "is_soft": soft,
        "dealer_upcard": seen["upcard"],
        "dealer_upcard_value": total([seen["upcard"]]),
    }


def _settlement_cells(settled: Mapping[str, Any], decisions: Counter[int]) -> Row:
    dealer = settled["dealer_total"]
    row = result_cells(settled["outcome"], settled["staked"], settled["payout"], settled["balance"])
    if dealer is not None:
        row |= {"dealer_final_value": dealer, "dealer_bust": dealer > 21}
    if len(settled["hands"]) > 1:
        detail = [
            {
                "cards": " ".join(hand["cards"]),
                "value": total(hand["cards"]),
                "bet": hand["bet"] / CENTS,
                "outcome": hand["outcome"],
                "payout": hand["payout"] / CENTS,
                "decisions": decisions[place],
            }
            for place, hand in enumerate(settled["hands"])
        ]
        row["hands_detail"] = json.dumps(detail, ensure_ascii=False)
    return row


def rows(record: MatchRecord) -> Iterator[Row]:
    decisions: Counter[int] = Counter()
    for step in record.steps:
        row = _position_cells(step)
        decisions[step.observation["active"]] += step.kind == "action"
        for event in step.events:
            if event.kind == "settle":
                row |= _settlement_cells(event.data, decisions)
                decisions.clear()
        yield row
