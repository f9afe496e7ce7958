"""These records hold a game in progress, and a move once it has been understood."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from feltbench.games.deal.engine.sets import NEW_SET, Held, Sets
from feltbench.games.deal.options import DealOptions

OPENING_HAND = 5
HAND_LIMIT = 7
PLAYS = 3
SETS_TO_WIN = 3

Phase: TypeAlias = Literal["play", "respond", "pay", "discard", "over"]

NO_CARD = Held("")


class Play(NamedTuple):
    """A play is a legal move. An action uses only the fields that it needs."""

    action: str
    card: str = ""
    """This is the card that leaves the hand."""
    at: int = NEW_SET
    """This is the set that is joined, built on, charged for or taken."""
    colour: str = ""
    target: int | None = None
    own: Held = NO_CARD
    """This is the player's property that is moved or given."""
    theirs: Held = NO_CARD
    double: int = 0
    cards: tuple[Held, ...] = ()
    """These cards are paid or discarded."""


class Demand(NamedTuple):
    """A demand is an action against other players. They are dealt with one at a time, in the order of play."""

    play: Play
    targets: tuple[int, ...]
    debt: int = 0
    refusals: int = 0
    """This counts the Just Say No cards played so far over the first target."""


@dataclass(slots=True)
class Player:
    hand: tuple[str, ...] = ()
    bank: tuple[str, ...] = ()
    sets: Sets = ()


@dataclass(slots=True)
class State:
    options: DealOptions
    seed: str
    players: list[Player]
    deck: tuple[str, ...]
    discards: tuple[str, ...] = ()
    reshuffles: int = 0
    turn: int = 0
    phase: Phase = "play"
    plays_left: int = 0
    moves_left: int = 0
    demand: Demand | None = None
    winner: int | None = None
    history: tuple[str, ...] = ()

    @property
    def active(self) -> int:
        """Return the seat whose turn it is."""
        return (self.turn - 1) % len(self.players)

    @property
    def asked(self) -> int:
        """Return the seat that decides next."""
        if self.demand is None or self.demand.refusals % 2:
            return self.active
        return self.demand.targets[0]

    @property
    def opponents(self) -> tuple[int, ...]:
        """Return the active seat's opponents, in the order of play."""
        seats = len(self.players)
        return tuple([(self.turn + step) % seats for step in range(seats - 1)])

    @property
    def debt(self) -> int:
        return self.demand.debt if self.demand else 0

    def cards(self) -> list[str]:
        """Return every card, wherever it lies."""
        cards = [*self.deck, *self.discards]
        for player in self.players:
            cards += player.hand + player.bank
            for group in player.sets:
                cards += group.cards + group.buildings
        return cards

    def copy(self) -> "State":
        # Written out because the house bot copies many states for each decision.
        return State(
            self.options,
            self.seed,
            [Player(player.hand, player.bank, player.sets) for player in self.players],
            self.deck,
            self.discards,
            self.reshuffles,
            self.turn,
            self.phase,
            self.plays_left,
            self.moves_left,
            self.demand,
            self.winner,
            self.history,
        )
