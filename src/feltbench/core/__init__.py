"""What a game is written against. The names here are public; the modules behind them are not."""

from feltbench.core.chance import Chance
from feltbench.core.check import check_game
from feltbench.core.choices import AskItems, AskNumber, AskStakes, Choice, Spot
from feltbench.core.errors import IllegalMove
from feltbench.core.game import Game, Turn
from feltbench.core.options import Options
from feltbench.core.parsing import Whole
from feltbench.core.picture import Area, Face, Picture, Pile
from feltbench.core.play import Decision, Event, Move, MoveForm, Result
from feltbench.core.records import MatchRecord
from feltbench.core.scoring import Grade, MatchScore, Metric, Scale, Scoring, SeatScore, Stat
from feltbench.core.view import View

__all__ = [
    "Area",
    "AskItems",
    "AskNumber",
    "AskStakes",
    "Chance",
    "Choice",
    "Decision",
    "Event",
    "Face",
    "Game",
    "Grade",
    "IllegalMove",
    "MatchRecord",
    "MatchScore",
    "Metric",
    "Move",
    "MoveForm",
    "Options",
    "Picture",
    "Pile",
    "Result",
    "Scale",
    "Scoring",
    "SeatScore",
    "Spot",
    "Stat",
    "Turn",
    "View",
    "Whole",
    "check_game",
]
