"""A game is written against these names. They are public, and the modules behind them are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from feltbench.core.cards import DECK, SUITS, card_face
from feltbench.core.chance import Chance, hash_int
from feltbench.core.display.choices import AskItems, AskNumber, AskStakes, Choice, Spot
from feltbench.core.display.exhibits import Cell, Exhibit, Grid, Listing, MixCell, MixGrid, Moment, Paths
from feltbench.core.display.picture import FACE_DOWN, Area, Face, Picture, Pile
from feltbench.core.display.view import View, Wording
from feltbench.core.errors import IllegalMove, InputError, brief
from feltbench.core.exam.advanced import AdvancedExam
from feltbench.core.exam.exam import Exam, ExamState
from feltbench.core.game import AnyGame, Bot, Game, Turn
from feltbench.core.grader import Appraisal, Grade, Grader
from feltbench.core.moves import Decision, Event, Move, MoveForm, Result
from feltbench.core.options import Options
from feltbench.core.parsing import Whole, read_number, read_whole, read_word
from feltbench.core.question import Answer, Question
from feltbench.core.records import MatchRecord, MatchSpec, Step
from feltbench.core.scoring import Habit, Leak, Leaks, MatchScore, Metric, Scale, Scoring, SeatScore, Shortfall, Stat
from feltbench.core.seeds import is_standard
from feltbench.core.speed.compiling import announce_compiling, compiled

if TYPE_CHECKING:
    from feltbench.match.conformance import check_game
else:
    # The check drives a game through the layer above this one, so it is loaded only when it is asked for.
    def __getattr__(name: str) -> Any:
        if name == "check_game":
            return import_module("feltbench.match.conformance").check_game
        raise AttributeError(f"module 'feltbench.core' has no attribute {name!r}")


__all__ = [
    "DECK",
    "FACE_DOWN",
    "SUITS",
    "AdvancedExam",
    "Answer",
    "AnyGame",
    "Appraisal",
    "Area",
    "AskItems",
    "AskNumber",
    "AskStakes",
    "Bot",
    "Cell",
    "Chance",
    "Choice",
    "Decision",
    "Event",
    "Exam",
    "ExamState",
    "Exhibit",
    "Face",
    "Game",
    "Grade",
    "Grader",
    "Grid",
    "Habit",
    "IllegalMove",
    "InputError",
    "Leak",
    "Leaks",
    "Listing",
    "MatchRecord",
    "MatchScore",
    "MatchSpec",
    "Metric",
    "MixCell",
    "MixGrid",
    "Moment",
    "Move",
    "MoveForm",
    "Options",
    "Paths",
    "Picture",
    "Pile",
    "Question",
    "Result",
    "Scale",
    "Scoring",
    "SeatScore",
    "Shortfall",
    "Spot",
    "Stat",
    "Step",
    "Turn",
    "View",
    "Whole",
    "Wording",
    "announce_compiling",
    "brief",
    "card_face",
    "check_game",
    "compiled",
    "hash_int",
    "is_standard",
    "read_number",
    "read_whole",
    "read_word",
]
