"""These are the options that a user may set."""

from pydantic import Field

from feltbench.core import Options

MOST_TURNS, MOST_FREE_MOVES = 10_000, 100


class DealOptions(Options):
    seats: int = Field(2, ge=2, le=5, description="Players at the table.")
    max_turns: int = Field(
        200, ge=1, le=MOST_TURNS, description="Turns, of all players together, before a game is drawn."
    )
    max_moves: int = Field(
        5, ge=0, le=MOST_FREE_MOVES, description="Free moves of a property between sets in one turn."
    )
    list_moves: bool = Field(False, description="List the legal moves in each request.")
    full_history: bool = Field(
        False, description="Give every public event so far in each request, not only the latest."
    )
