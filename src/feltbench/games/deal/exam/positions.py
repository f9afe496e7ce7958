"""Both exams take their positions from games of the quick policy, a strong player. Importing this imports Numba."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from feltbench.core import AnyGame, Chance, Decision
from feltbench.games.deal.bots.candidates import standard
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.legal_moves import as_move, can_move
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.search.turns import quick_game


class Position(NamedTuple):
    """This is a position at which the first seat is asked, with the seed and the plays that led to it."""

    state: State
    seed: str
    plays: tuple[Play, ...]


def games(game: AnyGame, chance: Chance, until_free_move: bool = False) -> Iterator[list[Position]]:
    """Play games for ever, and yield the first seat's positions in each, in a random order.

    With `until_free_move`, a game is left once that seat has a property that it can move.
    """
    silent = rules.Log()
    while True:
        seed, found = chance.new_seed(), []
        state = rules.new_game(game.options, seed)
        rules.deal(state, silent)
        plays: list[Play] = []
        coming = quick_game(state)
        while (play := next(coming, None)) and not (until_free_move and state.active == 0 and can_move(state)):
            if state.asked == 0:
                found.append(Position(state.copy(), seed, tuple(plays)))
            plays.append(standard(state, play))
            rules.perform(state, plays[-1], silent)
            # The judge may pay the same cards in another order, and that changes the order of the receiver's sets.
            if plays[-1] != play:
                coming = quick_game(state)
        yield chance.shuffled(found)


def posed(game: AnyGame, position: Position) -> tuple[Decision, Any]:
    """Play the game again, this time with its history, and return the decision and the observation."""
    state = game.start(position.seed)[0]
    for play in position.plays:
        game.apply(state, as_move(state, play))
    decision = game.pending(state)
    assert decision is not None
    return decision, game.observe(state, 0)
