"""A question's topic follows from its best answer. A player is never told it."""

from collections.abc import Sequence

from feltbench.core import Move

TOPICS = {
    **dict.fromkeys(("sly_deal", "forced_deal", "deal_breaker"), "stealing"),
    **dict.fromkeys(("rent", "birthday", "debt_collector"), "charging"),
    **dict.fromkeys(("pass_go", "house", "hotel"), "drawing and building"),
    "move": "moving a wild",
    "lay": "laying a property",
    "bank": "banking",
    "end_turn": "holding back",
    **dict.fromkeys(("just_say_no", "accept"), "Just Say No"),
    "pay": "paying a debt",
    "discard": "discarding",
}


def topic_of_plan(moves: Sequence[Move]) -> str:
    actions = {TOPICS[move["action"]] for move in moves}
    return next((topic for topic in ("stealing", "charging") if topic in actions), "laying and banking")
