"""What a game is written against. The names here are public; the modules behind them are not."""

from feltbench.core.chance import Chance
from feltbench.core.check import check_game
from feltbench.core.choices import AskItems, AskNumber, AskStakes, Choice, Spot
from feltbench.core.errors import IllegalMove
from feltbench.core.exam import Exam
from feltbench.core.exhibits import Cell, Exhibit, Grid, Listing, MixCell, MixGrid, Moment, Paths
from feltbench.core.game import Game, Turn
from feltbench.core.options import Options
from feltbench.core.parsing import Whole
from feltbench.core.picture import Area, Face, Picture, Pile
from feltbench.core.play import Decision, Event, Move, MoveForm, Result
from feltbench.core.questions import Answer, Question
from feltbench.core.records import MatchRecord
from feltbench.core.scoring import Grade, Habit, MatchScore, Metric, Review, Scale, Scoring, SeatScore, Stat
from feltbench.core.view import View, Wording

__all__ = [
    "Answer",
    "Area",
    "AskItems",
    "AskNumber",
    "AskStakes",
    "Cell",
    "Chance",
    "Choice",
    "Decision",
    "Event",
    "Exam",
    "Exhibit",
    "Face",
    "Game",
    "Grade",
    "Grid",
    "Habit",
    "IllegalMove",
    "Listing",
    "MatchRecord",
    "MatchScore",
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
    "Review",
    "Scale",
    "Scoring",
    "SeatScore",
    "Spot",
    "Stat",
    "Turn",
    "View",
    "Whole",
    "Wording",
    "check_game",
]
