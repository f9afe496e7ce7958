"""What a person chooses before sitting down: a game, its options, a name and opponents."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from feltbench.config.plan import numbered_apart
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.core.registry import game_names, game_type, load_game
from feltbench.players.spec import PlayerSpec, checked_name, parse_player


class GameChoice(BaseModel):
    game: str
    options: dict[str, Any] = {}


class Seating(GameChoice):
    name: str = ""
    opponents: list[str] = []
    """Each is the name of a player that the server was given, or a player as `-p` takes it."""


def _option(name: str, field: FieldInfo) -> dict[str, Any]:
    default = field.get_default(call_default_factory=True)
    return {
        "name": name,
        "description": (field.description or "").replace("`", ""),
        "default": default if isinstance(default, str | int | float) else None,
        "choices": get_args(field.annotation) if get_origin(field.annotation) is Literal else None,
    }


class Lobby:
    def __init__(self, players: Sequence[PlayerSpec]) -> None:
        self._players = {player.name: player for player in players if player.kind != "human"}

    def offer(self) -> dict[str, Any]:
        games = [
            {
                "name": name,
                "title": game_type(name).title,
                "options": [_option(*field) for field in game_type(name).options_type.model_fields.items()],
            }
            for name in game_names()
        ]
        return {"games": games}

    def seats(self, choice: GameChoice) -> dict[str, Any]:
        """How many opponents these options call for, and who is on offer. Raises `InputError` for a bad option."""
        game = load_game(choice.game, choice.options)
        given = [name for name, player in self._players.items() if player.kind != "bot" or player.bot in game.bots]
        offered = dict.fromkeys([*(f"bot:{bot}" for bot in game.bots), *given])
        return {"opponents": game.seats - 1, "offered": list(offered), "rules": game.view.rules()}

    def seat(self, seating: Seating) -> tuple[AnyGame, list[PlayerSpec]]:
        """The game, and its players with the person first."""
        game = load_game(seating.game, seating.options)
        person = PlayerSpec(checked_name(seating.name.strip() or "human"), "human", "human")
        opponents = [self._players.get(text) or parse_player(text) for text in seating.opponents]
        if any(opponent.kind == "human" for opponent in opponents):
            raise InputError("A table seats one person. Choose a bot or a model for each other seat.")
        return game, numbered_apart([person, *opponents])
