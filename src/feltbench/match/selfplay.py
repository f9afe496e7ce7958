"""Bots play matches in memory here, for checks, estimates, exams' positions and benchmarks."""

from collections.abc import Callable, Sequence
from typing import Any

from feltbench.core.errors import CheckFailed
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.moves import Decision
from feltbench.core.question import Question
from feltbench.core.records import Entrant, MatchRecord
from feltbench.match.stepper import Stepper

_MOST_STEPS = 1_000_000


def bot_entrant(bot: str, name: str | None = None) -> Entrant:
    return Entrant(name or f"bot:{bot}", f"bot:{bot}", "bot")


def play_bots(
    game: AnyGame,
    seed: str,
    bots: Sequence[str],
    before_move: Callable[[Any, Decision], None] | None = None,
    question: Question | None = None,
) -> MatchRecord:
    """Play one match, or one question of an exam, with the bot of each name in its seat."""
    match = Stepper(game, match_spec(game, seed, 0, [bot_entrant(bot) for bot in bots], question=question))
    while not match.is_over:
        if match.number == _MOST_STEPS:
            raise CheckFailed(f"{game.name}: the match did not end within {_MOST_STEPS:,} decisions.")
        if before_move:
            before_move(match.state, match.decision)
        match.play(match.bot_move())
    return match.record()
