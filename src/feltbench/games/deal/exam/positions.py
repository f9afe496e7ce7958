"""Both exams take their positions from games of the quick policy, a strong player. Importing this imports Numba."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from feltbench.core import AnyGame, Chance, Decision
from feltbench.games.deal.bots.candidates import standard
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.search.turns import quick_move

_LONGEST_GAME = 40


class Position(NamedTuple):
    """This is a position of the first seat, as that seat sees it, with the seed and the plays that led to it."""

    state: State
    seed: str
    plays: tuple[Play, ...]


def games(game: AnyGame, chance: Chance) -> Iterator[list[Position]]:
    """Play games for ever, and yield the first seat's positions in each, in a random order."""
    silent = rules.Log()
    while True:
        seed, found = chance.new_seed(), []
        state = rules.new_game(game.options, seed)
        rules.deal(state, silent)
        plays: list[Play] = []
        while state.phase != "over" and state.turn <= _LONGEST_GAME:
            if state.asked == 0:
                found.append(Position(as_seen(state), seed, tuple(plays)))
            plays.append(standard(state, quick_move(state)))
            rules.perform(state, plays[-1], silent)
        yield chance.shuffled(found)


def posed(game: AnyGame, position: Position) -> tuple[Decision, Any]:
    """Play the game again, this time with its history, and return the decision and the observation."""
    state = game.start(position.seed)[0]
    for play in position.plays:
        game.apply(state, as_move(state, play))
    decision = game.pending(state)
    assert decision is not None
    return decision, game.observe(state, 0)
