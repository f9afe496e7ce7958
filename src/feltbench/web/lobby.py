"""In the lobby a person chooses a game or an exam, a name and opponents, or something that they played earlier."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from feltbench.config.plan import numbered_apart
from feltbench.core.errors import InputError, unknown_name
from feltbench.core.game import Game
from feltbench.core.registry import game_names, game_of, game_type, load_exam, load_game
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSpec, parse_player
from feltbench.runner.withdrawal import withdraw_match
from feltbench.store.reader import read_if_begun
from feltbench.web.earlier import Earlier, address_fields, describe_exam, describe_match, seated_again
from feltbench.web.exam.papers import Papers
from feltbench.web.exam.sitting import ExamSitting
from feltbench.web.table.names import person_named
from feltbench.web.table.sitting import MatchSitting, ReopenedMatch, Room, Sitting

MOST_QUESTIONS = 200


class GameChoice(BaseModel):
    game: str
    options: dict[str, Any] = {}


class SeatChoice(GameChoice):
    name: str = ""
    opponents: list[str] = []
    """Each is the name of a player that the server was given, or a player as `-p` takes it."""


class ExamChoice(BaseModel):
    game: str
    name: str = ""
    paper: str = ""
    """By default it is the one that most models in the run sat."""
    questions: int = Field(10, ge=1, le=MOST_QUESTIONS)


class MatchChoice(BaseModel):
    match: str
    typed: dict[str, str] = {}
    """By player key, it gives each model that the server was not started with, as `-p` takes it."""


class ReviewChoice(BaseModel):
    review: str
    """This is the id of a finished match, or of a person's last question in an exam."""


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
        self._given = {player.entrant().key: player for player in self._players.values()}
        self._typists: dict[str, MatchSitting] = {}
        """By player key, it holds the last sitting that reached a model at a typed address."""

    def _typed(self) -> dict[str, str]:
        return {key: sitting.typed[key] for key, sitting in self._typists.items()}

    def offer(self) -> dict[str, Any]:
        with read_if_begun(self._room.folder) as reader:
            papers = Papers(reader)
            earlier = self._earlier(Earlier(reader)) if reader else {"name": "", "unfinished": [], "finished": []}
        games = [
            {
                "name": name,
                "title": game_type(name).title,
                "options": [_option(*field) for field in game_type(name).options_type.model_fields.items()],
                "has_exam": game_type(name).exam is not Game.exam,
                "papers": [(paper, papers.models[name, paper]) for paper in papers.names(name)],
            }
            for name in game_names()
        ]
        return {"games": games, "most_questions": MOST_QUESTIONS, **earlier}

    def _earlier(self, earlier: Earlier) -> dict[str, Any]:
        known = {*self._given, *(key for key, sitting in self._typists.items() if not sitting.doubts_addresses)}
        typed, exams = self._typed(), list(earlier.exams())
        matches = [
            {**describe_match(spec), "moves": earlier.moves_made(spec), "retype": address_fields(spec, known, typed)}
            for spec in earlier.unfinished_matches().values()
        ]
        exams_left = [
            {**describe_exam(sat), "questions": min(MOST_QUESTIONS, sat.planned - sat.answered)}
            for sat in exams
            if sat.answered < sat.planned
        ]
        reviews = [{**describe_match(spec), "review": spec.id} for spec in earlier.finished_matches().values()]
        results = [{**describe_exam(sat), "review": sat.latest.id} for sat in exams if 0 < sat.answered >= sat.planned]
        name = printable(earlier.last_name())
        return {"name": name, "unfinished": [*matches, *exams_left], "finished": [*results, *reviews]}

    def seats(self, choice: GameChoice) -> dict[str, Any]:
        """Say how many opponents these options call for, and who is on offer. A bad option raises `InputError`."""
        game = load_game(choice.game, choice.options)
        given = [name for name, player in self._players.items() if player.kind != "bot" or player.bot in game.bots]
        offered = dict.fromkeys([*(f"bot:{bot}" for bot in game.bots), *given])
        return {"opponents": game.seats - 1, "offered": list(offered), "rules": game.view.guide()}

    def _person(self, name: str, opponents: Sequence[PlayerSpec] = ()) -> PlayerSpec:
        with read_if_begun(self._room.folder) as reader:
            stored = reader.players() if reader else []
        return person_named(name, [*stored, *(player.entrant() for player in [*self._players.values(), *opponents])])

    def remember(self, sitting: Sitting) -> None:
        """Note what was typed for a sitting that has begun."""
        if isinstance(sitting, MatchSitting):
            self._typists = self._typists | dict.fromkeys(sitting.typed, sitting)

    def match(self, seating: SeatChoice) -> MatchSitting:
        game = load_game(seating.game, seating.options)
        opponents = [self._players.get(text) or parse_player(text) for text in seating.opponents]
        if any(opponent.kind == "human" for opponent in opponents):
            raise InputError("A table seats one person. Choose a bot or a model for each other seat.")
        players = numbered_apart([self._person(seating.name, opponents), *opponents])
        seated = zip(players[1:], seating.opponents, strict=True)
        typed = {player.entrant().key: text for player, text in seated if text not in self._players}
        return MatchSitting(self._room, game, players, typed)

    def unfinished_match(self, choice: MatchChoice) -> MatchSitting:
        with read_if_begun(self._room.folder) as reader:
            spec = Earlier(reader).unfinished_matches().get(choice.match) if reader else None
        if spec is None:
            raise InputError("That match is not waiting to be played. It may have been finished since.")
        given, texts = self._given, self._typed() | choice.typed
        typed = {each.key: texts[each.key] for each in spec.players if each.key in texts and each.key not in given}
        players = [given.get(each.key) or seated_again(each, typed.get(each.key)) for each in spec.players]
        return MatchSitting(self._room, game_of(spec), players, typed, spec)

    def withdraw(self, choice: MatchChoice) -> None:
        withdraw_match(self._room.folder, choice.match)

    def exam(self, choice: ExamChoice) -> ExamSitting:
        with read_if_begun(self._room.folder) as reader:
            papers = Papers(reader)
        paper = choice.paper or papers.names(game_type(choice.game).name)[0]
        if paper not in papers.seed_texts:
            raise unknown_name("paper", paper, papers.seed_texts)
        exam, person = load_exam(choice.game, paper), self._person(choice.name)
        return ExamSitting(self._room, exam, papers.seed_texts[paper], person, choice.questions)

    def review(self, choice: ReviewChoice) -> Sitting:
        with read_if_begun(self._room.folder) as reader:
            earlier = Earlier(reader) if reader else None
            if earlier and (spec := earlier.finished_matches().get(choice.review)):
                return ReopenedMatch(self._room, spec)
            for sat in earlier.exams() if earlier else ():
                if sat.latest.id == choice.review and sat.answered:
                    return ExamSitting(self._room, sat.exam, "", seated_again(sat.latest.players[0], None), 0)
        raise InputError("This run has no such review.")
