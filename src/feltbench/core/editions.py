"""A run keeps the prompts and the bots' dice that it started with, so that it resumes and later players join its board.

To change either, add an edition, and give the old behaviour to those before it.
"""

FIRST_EDITION = 1
"""Prompts ask for `reasoning` and show playable examples. A bot's dice follow the match's step number."""

CURRENT_EDITION = 2
"""Prompts ask for an `explanation` and show forms. A bot's dice follow `Game.decision_key`."""


def explanation_field(edition: int) -> str:
    """Some providers refuse a request for `reasoning`, as one for the model's own thinking."""
    return "reasoning" if edition == FIRST_EDITION else "explanation"
