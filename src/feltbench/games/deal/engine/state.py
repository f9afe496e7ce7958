"""A game in progress, and a move once it has been understood."""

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
    """A legal move. An action uses only the fields that it needs."""

    action: str
    card: str = ""
    """The card that leaves the hand."""
    at: int = NEW_SET
    """The set that is joined, built on, charged for or taken."""
    colour: str = ""
    target: int | None = None
    own: Held = NO_CARD
    """The player's property that is moved or given."""
    theirs: Held = NO_CARD
    double: int = 0
    cards: tuple[Held, ...] = ()
    """Those that are paid or discarded."""


class Demand(NamedTuple):
    """An action against other players. They are dealt with one at a time, in the order of play."""

    play: Play
    targets: tuple[int, ...]
    debt: int = 0
    refusals: int = 0
    """The Just Say No cards played so far over the first target."""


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
        """The seat whose turn it is."""
        return (self.turn - 1) % len(self.players)

    @property
    def asked(self) -> int:
        """The seat that decides next."""
        if self.demand is None or self.demand.refusals % 2:
            return self.active
        return self.demand.targets[0]

    @property
    def opponents(self) -> tuple[int, ...]:
        """The active seat's, in the order of play."""
        seats = len(self.players)
        return tuple([(self.turn + step) % seats for step in range(seats - 1)])

    @property
    def debt(self) -> int:
        return self.demand.debt if self.demand else 0

    def cards(self) -> list[str]:
        """Every card, wherever it lies."""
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
