"""This module has the layout's 36 columns, and the cells that every game fills and reads in the same way."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple, TypeAlias

from feltbench.core.calls import Attempt, Message, Reply
from feltbench.core.errors import InputError, brief
from feltbench.games.betting import CENTS

Row: TypeAlias = dict[str, Any]

COLUMNS = {
    "sim_id": "int64",
    **dict.fromkeys(("game_type", "mode", "row_type"), "string"),
    **dict.fromkeys(("step", "game_num"), "int64"),
    "participant_id": "binary",
    **dict.fromkeys(("model_id", "model_name"), "string"),
    "decision_id": "binary",
    **dict.fromkeys(("decision_type", "action"), "string"),
    **dict.fromkeys(("latency_ms", "bet_amount"), "float64"),
    **dict.fromkeys(("bet_type", "bet_value"), "string"),
    "balance_before": "float64",
    "hand_cards": "string",
    "hand_value": "int64",
    "is_soft": "bool",
    "dealer_upcard": "string",
    "dealer_upcard_value": "int64",
    **dict.fromkeys(("valid_actions", "outcome"), "string"),
    **dict.fromkeys(("bet_total", "payout", "profit", "balance_after"), "float64"),
    "spin_result": "int64",
    "spin_color": "string",
    "dealer_final_value": "int64",
    "dealer_bust": "bool",
    **dict.fromkeys(("hands_detail", "prompt", "response", "thinking_content"), "string"),
}
BLANK_ROW: Row = {name: "" if kind == "string" else None for name, kind in COLUMNS.items()}
MODES = {"blackjack": "heads_up", "roulette": "classic"}
OPTIONS_KEY = b"feltbench.options"
"""The layout has no column for the rules, so an export keeps them in the file's own metadata."""

_MOST_DOLLARS = 1e15


class Round(NamedTuple):
    """A round of an imported match has its decisions in order, and one row that holds its outcome."""

    number: int
    decisions: Sequence[Row]
    ending: Row

    def fault(self, problem: str) -> InputError:
        return InputError(f"round {self.number}: {problem}")

    def cents(self, row: Row, column: str, signed: bool = False) -> int:
        dollars = row[column]
        if dollars is None:
            raise self.fault(f"{column} is empty at step {row['step']}")
        if not isfinite(dollars) or abs(dollars) > _MOST_DOLLARS or (dollars < 0 and not signed):
            raise self.fault(f"{column} is {brief(dollars)} at step {row['step']}")
        return round(float(dollars) * CENTS)

    def settlement(self) -> tuple[int, int]:
        """Return the cents staked and paid back. Where `payout` and `profit` disagree, `profit` is believed."""
        staked = self.cents(self.ending, "bet_total")
        if self.ending["profit"] is None:
            return staked, self.cents(self.ending, "payout")
        return staked, staked + self.cents(self.ending, "profit", signed=True)


def result_cells(outcome: str, staked: int, payout: int, balance: int) -> Row:
    return {
        "outcome": outcome,
        "bet_total": staked / CENTS,
        "payout": payout / CENTS,
        "profit": (payout - staked) / CENTS,
        "balance_after": balance / CENTS,
    }


def reply_cells(attempts: Sequence[Attempt]) -> Row:
    """Return the last exchange of a decision, whose prompt holds any earlier ones, and the time that all took."""
    last = attempts[-1]
    latencies = [attempt.reply.latency_ms for attempt in attempts if attempt.reply.latency_ms is not None]
    return {
        "prompt": "\n\n".join(
            f"[reply]\n{said.text}" if said.role == "assistant" else said.text for said in last.messages
        ),
        "response": last.reply.text,
        "thinking_content": last.reply.thinking,
        "latency_ms": sum(latencies) if latencies else None,
    }


def attempts_of(row: Mapping[str, Any]) -> tuple[Attempt, ...]:
    latency = row["latency_ms"]
    if latency is not None and not (isfinite(latency) and latency >= 0):
        latency = None
    if not (row["prompt"] or row["response"] or row["thinking_content"] or latency):
        return ()
    reply = Reply(row["response"], row["thinking_content"], latency_ms=latency)
    return (Attempt((Message("user", row["prompt"]),), reply),)
