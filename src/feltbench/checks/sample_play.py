"""Matches among bots that stand in for a model's, to learn how many prompts it will get and what they look like."""

from collections.abc import Iterator

from feltbench.core.chance import hash_hex
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.selfplay import bot_entrant
from feltbench.core.stepper import Stepper


def turns_of(game: AnyGame, number: int, bot: str | None, opponent: str) -> Iterator[Stepper]:
    """One match, held at each turn of the seat that is watched. With no `bot`, that seat plays the default move."""
    seat = number % game.seats
    bots = [bot_entrant(bot or opponent if place == seat else opponent, str(place)) for place in range(game.seats)]
    match = Stepper(game, match_spec(game, hash_hex(f"sample:{number // game.seats}"), 0, bots))
    while not match.is_over:
        if is_watched := match.decision.seat == seat:
            yield match
        match.play(game.default_move(match.state) if is_watched and bot is None else match.bot_move())
