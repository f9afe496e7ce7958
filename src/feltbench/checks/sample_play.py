"""Bots stand in for a model here, to learn how many prompts it will get and what they look like."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

from feltbench.core.chance import hash_hex
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame, match_spec
from feltbench.match.selfplay import bot_entrant
from feltbench.match.stepper import Stepper

Style: TypeAlias = str | Callable[[Stepper], object]
"""A style is a bot's name, or a function that plays one move."""


def default_move(match: Stepper) -> None:
    """Play as a model does that gives no usable answer."""
    match.play(match.game.default_move(match.state))


def first_action(match: Stepper) -> None:
    """Play as a model does that takes the first action on offer, where that needs no fields."""
    with suppress(IllegalMove):
        match.play({"action": match.decision.actions[0]})
        return
    default_move(match)


def turns_of(game: AnyGame, number: int, style: Style, opponent: str) -> Iterator[Stepper]:
    """Play one match, and yield it at each turn of the seat that plays in this style."""
    seat, bot = number % game.seats, style if isinstance(style, str) else opponent
    bots = [bot_entrant(bot if place == seat else opponent, str(place)) for place in range(game.seats)]
    match = Stepper(game, match_spec(game, hash_hex(f"sample:{number // game.seats}"), 0, bots))
    while not match.is_over:
        if is_watched := match.decision.seat == seat:
            yield match
        if is_watched and callable(style):
            style(match)
        else:
            match.play(match.bot_move())
