"""What a person chooses before sitting down: a game or an exam, a name and opponents, or something unfinished."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from feltbench.config.plan import numbered_apart
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.exam.exam import STANDARD_PAPER
from feltbench.core.game import Game
from feltbench.core.registry import game_names, game_of, game_type, load_exam, load_game
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSpec, parse_player
from feltbench.store.reader import RunReader, read_if_begun
from feltbench.web.exam.sitting import ExamSitting
from feltbench.web.table.names import person_named
from feltbench.web.table.sitting import MatchSitting, Room
from feltbench.web.unfinished import describe_match, papers_in, seated_again, unfinished_exams, unfinished_matches

MOST_QUESTIONS = 200


class GameChoice(BaseModel):
    game: str
    options: dict[str, Any] = {}


class Seating(GameChoice):
    name: str = ""
    opponents: list[str] = []
    """Each is the name of a player that the server was given, or a player as `-p` takes it."""


class ExamChoice(BaseModel):
    game: str
    name: str = ""
    paper: str = STANDARD_PAPER
    questions: int = Field(10, ge=1, le=MOST_QUESTIONS)


class MatchChoice(BaseModel):
    match: str
    typed: dict[str, str] = {}
    """By player key, each model that the server does not know, as `-p` takes it."""


def _option(name: str, field: FieldInfo) -> dict[str, Any]:
    default = field.get_default(call_default_factory=True)
    return {
        "name": name,
        "description": (field.description or "").replace("`", ""),
        "default": default if isinstance(default, str | int | float) else None,
        "choices": get_args(field.annotation) if get_origin(field.annotation) is Literal else None,
    }


class Lobby:
    """The methods that read the run are called off the event loop."""

    def __init__(self, room: Room, players: Sequence[PlayerSpec]) -> None:
        self._room = room
        self._players = {player.name: player for player in players if player.kind != "human"}
        self._known = {player.entrant().key: player for player in self._players.values()}
        """By key: those, and everyone who has been seated since the server started."""

    def offer(self) -> dict[str, Any]:
        games = [
            {
                "name": name,
                "title": game_type(name).title,
                "options": [_option(*field) for field in game_type(name).options_type.model_fields.items()],
                "has_exam": game_type(name).exam is not Game.exam,
            }
            for name in game_names()
        ]
        with read_if_begun(self._room.folder) as reader:
            unfinished = self._unfinished(reader) if reader else []
            papers = list(papers_in(reader))
        return {"games": games, "papers": papers, "most_questions": MOST_QUESTIONS, "unfinished": unfinished}

    def _unfinished(self, reader: RunReader) -> list[dict[str, Any]]:
        exams = [
            {
                "game": exam.name,
                "title": exam.title,
                "paper": exam.options.paper,
                "name": printable(person.name),
                "answered": answered,
                "questions": min(MOST_QUESTIONS, planned - answered),
            }
            for exam, person, answered, planned in unfinished_exams(reader)
        ]
        return [*(describe_match(reader, spec, self._known) for spec in unfinished_matches(reader).values()), *exams]

    def seats(self, choice: GameChoice) -> dict[str, Any]:
        """How many opponents these options call for, and who is on offer. Raises `InputError` for a bad option."""
        game = load_game(choice.game, choice.options)
        given = [name for name, player in self._players.items() if player.kind != "bot" or player.bot in game.bots]
        offered = dict.fromkeys([*(f"bot:{bot}" for bot in game.bots), *given])
        return {"opponents": game.seats - 1, "offered": list(offered), "rules": game.view.guide()}

    def _person(self, name: str, opponents: Sequence[PlayerSpec] = ()) -> PlayerSpec:
        with read_if_begun(self._room.folder) as reader:
            stored = reader.players() if reader else []
        return person_named(name, [*stored, *(player.entrant() for player in [*self._players.values(), *opponents])])

    def remember(self, players: Sequence[PlayerSpec]) -> None:
        """Once they are seated, so that a mistyped model is not kept."""
        self._known = self._known | {player.entrant().key: player for player in players}

    def match(self, seating: Seating) -> MatchSitting:
        game = load_game(seating.game, seating.options)
        opponents = [self._players.get(text) or parse_player(text) for text in seating.opponents]
        if any(opponent.kind == "human" for opponent in opponents):
            raise InputError("A table seats one person. Choose a bot or a model for each other seat.")
        players = numbered_apart([self._person(seating.name, opponents), *opponents])
        return MatchSitting(self._room, game, players)

    def unfinished_match(self, choice: MatchChoice) -> MatchSitting:
        with read_if_begun(self._room.folder) as reader:
            spec = unfinished_matches(reader).get(choice.match) if reader else None
        if spec is None:
            raise InputError("That match is not waiting to be played. It may have been finished since.")
        players = [self._known.get(each.key) or seated_again(each, choice.typed.get(each.key)) for each in spec.players]
        return MatchSitting(self._room, game_of(spec), players, spec)

    def exam(self, choice: ExamChoice) -> ExamSitting:
        with read_if_begun(self._room.folder) as reader:
            papers = papers_in(reader)
        if choice.paper not in papers:
            raise unknown_name("paper", choice.paper, papers)
        exam, person = load_exam(choice.game, choice.paper), self._person(choice.name)
        return ExamSitting(self._room, exam, papers[choice.paper], person, choice.questions)
