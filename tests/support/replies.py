"""Drive a game by reply text, as a model would."""

import json
from pathlib import Path

from feltbench.core import IllegalMove
from feltbench.core.calls import Reply
from feltbench.match.replies.meaning import move_meant
from feltbench.match.replies.stated import NoMove


def say(game, state, text):
    """The events that the reply leads to. Raises NoMove or IllegalMove."""
    return game.apply(state, move_meant(game, state, Reply(text), game.view))[1]


def move_from(game, state, text):
    """The move that the reply is played as, or None."""
    try:
        return game.apply(state, move_meant(game, state, Reply(text), game.view))[0]
    except (NoMove, IllegalMove):
        return None


def reply_cases(decision):
    lines = (Path(__file__).parents[1] / "data" / "replies.jsonl").read_text(encoding="utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case["decision"] == decision]
