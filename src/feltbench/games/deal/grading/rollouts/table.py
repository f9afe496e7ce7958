"""A game in progress as one NumPy record, with cards, colours and actions as numbers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from feltbench.games.deal.engine import cards
from feltbench.games.deal.engine.cards import CARDS, COLOURS, DECK, PROPERTIES, RENTS, UNSEEN
from feltbench.games.deal.engine.sets import Held
from feltbench.games.deal.engine.state import Play, Player, State

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
Record: TypeAlias = Any
"""One element of a structured array, whose fields are attributes."""

NONE = -1
MOST_SEATS = 5
CARD_NAMES = tuple(CARDS)
COLOUR_NAMES = tuple(COLOURS)
PHASES = ("play", "respond", "pay", "discard", "over")
ACTIONS = (
    *("bank", "lay", "house", "hotel", "pass_go", "move", "end_turn", "just_say_no", "accept", "pay", "discard"),
    *("rent", "birthday", "debt_collector", "sly_deal", "forced_deal", "deal_breaker"),
)
PLAYING, RESPONDING, PAYING, DISCARDING, OVER = range(len(PHASES))
BANK, LAY, HOUSE, HOTEL, PASS_GO, MOVE, END_TURN, SAY_NO, ACCEPT, PAY, DISCARD = range(11)
RENT, BIRTHDAY, DEBT_COLLECTOR, SLY_DEAL, FORCED_DEAL, DEAL_BREAKER = range(11, len(ACTIONS))

CARD_COUNT, COLOUR_COUNT, DECK_SIZE = len(CARDS), len(COLOURS), len(DECK)
ANY_WILD, ANY_RENT, DOUBLE_CARD = map(CARD_NAMES.index, (cards.ANY_WILD, cards.ANY_RENT, "double_rent"))
HOUSE_CARD, HOTEL_CARD, NO_CARD = map(CARD_NAMES.index, ("house", "hotel", "just_say_no"))
SLY_CARD, FORCED_CARD, BREAKER_CARD = map(CARD_NAMES.index, ("sly_deal", "forced_deal", "deal_breaker"))
HOUSE_RENT, HOTEL_RENT = cards.BUILDING_RENT["house"], cards.BUILDING_RENT["hotel"]
MOST_VALUE = max(cards.VALUE.values())


def compiled(function: FunctionT) -> FunctionT:
    """Compiled into whatever compiled code calls it. It allocates nothing, so Numba need not count references."""
    return register_jitable(_nrt=False, error_model="numpy")(function)


def numbers(values: Iterable[Any]) -> NDArray[np.int64]:
    """A table of constants for compiled code."""
    return np.array(list(values), np.int64)


def _action_of(card: str) -> int:
    return LAY if card in PROPERTIES else RENT if card in RENTS else ACTIONS.index(card) if card in ACTIONS else BANK


VALUE = numbers(card.value for card in CARDS.values())
COPIES = numbers(card.copies for card in CARDS.values())
ACTION_OF = numbers(map(_action_of, CARDS))
SHOWS = numbers(sum(1 << COLOUR_NAMES.index(colour) for colour in card.colours) for card in CARDS.values())
"""By card, a bit for each of its colours."""
IS_WILD = numbers(name in PROPERTIES and name not in COLOURS for name in CARDS)
SET_SIZE = numbers(cards.SET_SIZE.values())
RENT_OF = numbers((0, *colour.rents, 0, 0)[:5] for colour in COLOURS.values())
TAKES_BUILDINGS = numbers(colour not in cards.NO_BUILDINGS for colour in COLOURS)
FIXED_DEBT = numbers(cards.FIXED_DEBTS.get(action, 0) for action in ACTIONS)

_INT = np.int64
_MOST_SETS = sum(CARDS[card].copies for card in PROPERTIES) + 1


def layout(whole_numbers: str, **others: Any) -> np.dtype[np.void]:
    """A record of the whole numbers that are named, and of other fields, each given as a type or a type and length."""
    return np.dtype([*((name, _INT) for name in whole_numbers.split()), *others.items()], align=True)


SET = layout("colour size any_wilds house hotel", cards=(_INT, 4))
PLAY = layout("action card at colour target own own_at theirs theirs_at double")
SEAT = layout(
    # `held` has a bit for each card in the hand. From `complete` on, and by colour, `sets.recount` fills them in.
    "hand_size held cash set_count complete shape worth wilds loose",
    hand=(_INT, CARD_COUNT),
    bank=(_INT, CARD_COUNT),
    fullest=(_INT, COLOUR_COUNT),
    rents=(_INT, COLOUR_COUNT),
    alike=(_INT, COLOUR_COUNT),
    sets=(SET, _MOST_SETS),
)
TABLE = layout(
    "seat_count max_turns max_moves turn active phase plays_left moves_left winner "
    "target targets_left debt refusals basket_size deck_size deck_left lanes dice",
    demand=(PLAY, (1,)),
    move=(PLAY, (1,)),
    # The cards that are paid or discarded, and the set of each.
    basket=(_INT, DECK_SIZE),
    basket_at=(_INT, DECK_SIZE),
    deck=(_INT, DECK_SIZE),
    cursors=(_INT, 2 * MOST_SEATS),
    discards=(_INT, CARD_COUNT),
    unseen=(_INT, CARD_COUNT),
    seats=(SEAT, MOST_SEATS),
)

_NUMBER = {name: number for number, name in enumerate(CARD_NAMES)} | {"": NONE}


def _counts(names: Iterable[str]) -> NDArray[np.int64]:
    return np.bincount(numbers(_NUMBER[name] for name in names if name != UNSEEN), minlength=CARD_COUNT)


def _play_fields(play: Play) -> tuple[int, ...]:
    """A play as a `PLAY` record holds it."""
    colour = COLOUR_NAMES.index(play.colour) if play.colour else NONE
    target = NONE if play.target is None else play.target
    held = (_NUMBER[play.own.card], play.own.at, _NUMBER[play.theirs.card], play.theirs.at)
    return (ACTIONS.index(play.action), _NUMBER[play.card], play.at, colour, target, *held, play.double)


def write_move(table: Record, play: Play) -> None:
    """Into the table's `move` and its basket."""
    table["move"][0], table["basket_size"] = _play_fields(play), len(play.cards)
    for number, (card, at) in enumerate(play.cards):
        table["basket"][number], table["basket_at"][number] = _NUMBER[card], at


def play_of(fields: Record) -> Play:
    """The play that a `PLAY` record holds."""
    action, card, at, colour, target, own, own_at, theirs, theirs_at, double = fields.item()
    names, colours = (*CARD_NAMES, ""), (*COLOUR_NAMES, "")
    held = (Held(names[own], own_at), Held(names[theirs], theirs_at))
    return Play(ACTIONS[action], names[card], at, colours[colour], None if target == NONE else target, *held, double)


def read_move(table: Record) -> Play:
    """The table's `move`, with its basket."""
    play = play_of(table["move"][0])
    basket = zip(table["basket"][: table["basket_size"]], table["basket_at"].tolist(), strict=False)
    cards = tuple(Held(CARD_NAMES[card], at) for card, at in basket)
    return Play(play.action, cards=cards) if cards else play


def _fill_seat(seat: Record, player: Player) -> None:
    seat["hand"], seat["bank"] = _counts(player.hand), _counts(player.bank)
    seat["hand_size"], seat["cash"], seat["set_count"] = len(player.hand), cards.cash(player.bank), len(player.sets)
    seat["held"] = sum(1 << _NUMBER[card] for card in set(player.hand) - {UNSEEN})
    for at, (colour, names, buildings) in enumerate(player.sets):
        built = ("house" in buildings, "hotel" in buildings)
        padded = [*(_NUMBER[name] for name in names), 0, 0, 0][:4]
        seat["sets"][at] = (COLOUR_NAMES.index(colour), len(names), names.count(cards.ANY_WILD), *built, padded)


def table_of(state: State) -> NDArray[np.void]:
    """An array of one table, yet to be recounted. `UNSEEN` cards count in the size of a hand or the deck alone."""
    tables = np.zeros(1, TABLE)
    table, options = tables[0], state.options
    table["seat_count"], table["max_turns"], table["max_moves"] = (
        len(state.players),
        options.max_turns,
        options.max_moves,
    )
    table["turn"], table["active"], table["phase"] = state.turn, state.active, PHASES.index(state.phase)
    table["plays_left"], table["moves_left"] = state.plays_left, state.moves_left
    table["winner"] = NONE if state.winner is None else state.winner
    table["deck_size"], table["deck_left"], table["lanes"] = len(state.deck), len(state.deck), 1
    table["deck"][: len(state.deck)] = [_NUMBER.get(card, NONE) for card in state.deck]
    table["discards"] = _counts(state.discards)
    table["unseen"] = COPIES - _counts(state.cards())
    if state.demand:
        play, targets, table["debt"], table["refusals"] = state.demand
        table["demand"][0], table["target"], table["targets_left"] = _play_fields(play), targets[0], len(targets)
    for number, player in enumerate(state.players):
        _fill_seat(table["seats"][number], player)
    return tables
