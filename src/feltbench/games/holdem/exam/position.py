"""A question's position is a heads-up hand, played by the game's own rules up to the decision that is asked."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from feltbench.core import Answer, Decision, Move
from feltbench.games.holdem.engine.observation import Observation, observe_hand
from feltbench.games.holdem.engine.ranking import UNKNOWN
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.solver.ranges import read_range
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Betting

SMALL_BLIND, BIG_BLIND = 50, 100
FIRST, BUTTON = 0, 1
"""The players act in this order after the flop."""


class Terms(TypedDict):
    """These state a subgame as its street began. Sizes are percentages of the pot."""

    ranges: list[str]
    """There is one for each seat."""
    pot: int
    stack: int
    bets: list[int]
    raises: list[int]


class Position(Observation):
    ante: int
    river: Terms | None
    """This is None in push or fold."""
    menu: list[int]
    """A raise may be to these totals, short of all-in."""


def betting_of(terms: Mapping[str, Any]) -> Betting:
    bets, raises = (tuple(size / 100 for size in terms[sizes]) for sizes in ("bets", "raises"))
    return Betting(terms["pot"], terms["stack"], bets, raises)


def subgame_at(board: Sequence[str], terms: Terms) -> Subgame:
    """Build the subgame of terms that have the first player in seat 0."""
    return Subgame(board, [read_range(text) for text in terms["ranges"]], betting_of(terms))


def all_in_total(position: Mapping[str, Any]) -> int:
    """Return what the bet of the player who is asked becomes if it goes all-in."""
    return int(position["stacks"][0] + position["bets"][0])


class Line(NamedTuple):
    """A line is a hand's play so far, whatever the two players hold."""

    stack: int
    ante: int = 0
    board: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()

    def then(self, *moves: Move) -> "Line":
        return self._replace(moves=(*self.moves, *moves))

    def hand(self, asked: int = FIRST, cards: Sequence[str] = ()) -> Hand:
        """Return the hand after these moves, with the player who is asked in seat 0."""
        order = [0, 1] if asked == FIRST else [1, 0]
        blinds = [BIG_BLIND if seat == order[FIRST] else SMALL_BLIND for seat in (0, 1)]
        setup = Setup(1, order, [self.stack] * 2, [self.ante] * 2, blinds, BIG_BLIND, BIG_BLIND)
        hand, _ = Hand.begin(setup, {0: [*cards], 1: [UNKNOWN] * 2})
        for move in self.moves:
            play(hand, move, self.board)
        return hand


def play(hand: Hand, move: Move, board: Sequence[str]) -> None:
    """Make a move, and deal from `board` if it ends a round of betting and there is more to come."""
    hand.play(move["action"], move.get("raise_amount"))
    if not hand.waiting and not hand.betting_is_over:
        hand.deal_board([*board[len(hand.board) :][: hand.cards_due]])


def pose(hand: Hand, answers: Sequence[Answer], river: Terms | None = None) -> tuple[Decision, Mapping[str, object]]:
    menu = [answer.move["raise_amount"] for answer in answers if answer.move["action"] == "raise"]
    actions = tuple(dict.fromkeys(answer.move["action"] for answer in answers))
    seen = observe_hand(hand, 0, [0, 0], [])
    position = Position(**seen, ante=hand.setup.antes[0], river=river, menu=menu)
    return Decision(0, hand.street, actions, {"raise_amount": (menu[0], menu[-1])} if menu else {}), position
