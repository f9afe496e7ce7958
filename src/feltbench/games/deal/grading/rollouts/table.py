"""A table is a game in progress as one NumPy record, with cards, colours and actions as numbers."""

from array import array
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from feltbench.games.deal.engine import cards
from feltbench.games.deal.engine.cards import CARDS, COLOURS, DECK, PROPERTIES, RENTS, UNSEEN
from feltbench.games.deal.engine.sets import Held, PropertySet
from feltbench.games.deal.engine.state import Play, Player, State

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
Record: TypeAlias = Any
"""A record is one element of a structured array, whose fields are attributes."""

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


def bits(flags: NDArray[Any]) -> int:
    """Return a number with a bit for each true flag."""
    return sum(1 << int(place) for place in np.flatnonzero(flags))


def compiled(function: FunctionT) -> FunctionT:
    """Compile a function into any compiled code that calls it. It must not allocate, as no references are counted."""
    return register_jitable(_nrt=False, error_model="numpy")(function)


def inlined(function: FunctionT) -> FunctionT:
    """Paste a function into its callers. Numba optimises anew all that a function calls, so layers slow compiling."""
    return njit(inline="always")(function)  # type: ignore[return-value]


def numbers(values: Iterable[Any]) -> NDArray[np.int64]:
    """Make a table of constants for compiled code."""
    return np.array(list(values), np.int64)


def _action_of(card: str) -> int:
    return LAY if card in PROPERTIES else RENT if card in RENTS else ACTIONS.index(card) if card in ACTIONS else BANK


VALUE = numbers(card.value for card in CARDS.values())
COPIES = numbers(card.copies for card in CARDS.values())
ACTION_OF = numbers(map(_action_of, CARDS))
SHOWS = numbers(sum(1 << COLOUR_NAMES.index(colour) for colour in card.colours) for card in CARDS.values())
"""Each card has a bit here for each of its colours."""
IS_WILD = numbers(name in PROPERTIES and name not in COLOURS for name in CARDS)
PROPERTY_CARDS, RENT_CARDS = bits(ACTION_OF == LAY), bits(ACTION_OF == RENT)
SET_SIZE = numbers(cards.SET_SIZE.values())
RENT_OF = numbers((0, *colour.rents, 0, 0)[:5] for colour in COLOURS.values())
ANY_WILDS_AT = 4 * COLOUR_COUNT
SUPPLY = numbers(
    1 << ANY_WILDS_AT
    if name == cards.ANY_WILD
    else sum(1 << 4 * COLOUR_NAMES.index(colour) for colour in card.colours if name in PROPERTIES)
    for name, card in CARDS.items()
)
"""A sum of these counts, in four bits a colour, the cards that can take it, and then the any-colour wilds."""
TAKES_BUILDINGS = numbers(colour not in cards.NO_BUILDINGS for colour in COLOURS)
FIXED_DEBT = numbers(cards.FIXED_DEBTS.get(action, 0) for action in ACTIONS)

# The search copies a table for each position that it meets, so counts are kept in single bytes.
_BYTE = np.int8
_MOST_SETS = sum(CARDS[card].copies for card in PROPERTIES) + 1


def layout(whole_numbers: str, **others: Any) -> np.dtype[np.void]:
    """Lay out a record of the named whole numbers, and of other fields, each given as a type or a type and length."""
    return np.dtype([*((name, np.int64) for name in whole_numbers.split()), *others.items()], align=True)


SET = layout("", colour=_BYTE, size=_BYTE, any_wilds=_BYTE, house=_BYTE, hotel=_BYTE, cards=(_BYTE, 4))
PLAY = layout("action card at colour target own own_at theirs theirs_at double")
SEAT = layout(
    # `held` has a bit for each card in the hand. From `complete` on, and by colour, `sets.recount` fills them in.
    "hand_size held cash set_count complete shape worth wilds loose supply",
    hand=(_BYTE, CARD_COUNT),
    bank=(_BYTE, CARD_COUNT),
    fullest=(_BYTE, COLOUR_COUNT),
    rents=(_BYTE, COLOUR_COUNT),
    alike=(_BYTE, COLOUR_COUNT),
    sets=(SET, _MOST_SETS),
)
TABLE = layout(
    # `blanks` counts the cards that the active seat has drawn in a search, and so cannot know. `cleared` has a bit for
    # each seat that has shown, in this turn, that it holds no Just Say No. `spared` has a bit for each card that the
    # quick policy pays only if it must.
    "seat_count max_turns max_moves turn active phase plays_left moves_left winner "
    "target targets_left debt refusals basket_size deck_size deck_left lanes dice blanks cleared spared",
    demand=(PLAY, (1,)),
    move=(PLAY, (1,)),
    # The cards that are paid or discarded, and the set of each.
    basket=(_BYTE, DECK_SIZE),
    basket_at=(_BYTE, DECK_SIZE),
    deck=(_BYTE, DECK_SIZE),
    cursors=(_BYTE, 2 * MOST_SEATS),
    discards=(_BYTE, CARD_COUNT),
    unseen=(_BYTE, CARD_COUNT),
    seats=(SEAT, MOST_SEATS),
)

_NUMBER = {name: number for number, name in enumerate(CARD_NAMES)} | {"": NONE, UNSEEN: NONE}


def _counts(names: Iterable[str]) -> NDArray[np.int8]:
    # An unseen card is counted in one more place at the end, which is then dropped.
    counts = bytearray(CARD_COUNT + 1)
    for name in names:
        counts[_NUMBER[name]] += 1
    return np.frombuffer(counts, _BYTE, CARD_COUNT)


def _play_fields(play: Play) -> tuple[int, ...]:
    """Return a play as a `PLAY` record holds it."""
    colour = COLOUR_NAMES.index(play.colour) if play.colour else NONE
    target = NONE if play.target is None else play.target
    held = (_NUMBER[play.own.card], play.own.at, _NUMBER[play.theirs.card], play.theirs.at)
    return (ACTIONS.index(play.action), _NUMBER[play.card], play.at, colour, target, *held, play.double)


def write_move(table: Record, play: Play) -> None:
    """Write a play into the table's `move` and its basket."""
    table["move"][0], table["basket_size"] = _play_fields(play), len(play.cards)
    for number, (card, at) in enumerate(play.cards):
        table["basket"][number], table["basket_at"][number] = _NUMBER[card], at


def play_of(fields: Record) -> Play:
    """Return the play that a `PLAY` record holds."""
    action, card, at, colour, target, own, own_at, theirs, theirs_at, double = fields.item()
    names, colours = (*CARD_NAMES, ""), (*COLOUR_NAMES, "")
    held = (Held(names[own], own_at), Held(names[theirs], theirs_at))
    return Play(ACTIONS[action], names[card], at, colours[colour], None if target == NONE else target, *held, double)


def read_move(table: Record) -> Play:
    """Return the table's `move`, with its basket."""
    play = play_of(table["move"][0])
    basket = zip(table["basket"][: table["basket_size"]].tolist(), table["basket_at"].tolist(), strict=False)
    cards = tuple(Held(CARD_NAMES[card], at) for card, at in basket)
    return Play(play.action, cards=cards) if cards else play


@lru_cache(maxsize=4096)
def _set_bytes(group: PropertySet) -> bytes:
    colour, names, buildings = group
    built, padded = ("house" in buildings, "hotel" in buildings), [*(_NUMBER[name] for name in names), 0, 0, 0][:4]
    return np.array(
        (COLOUR_NAMES.index(colour), len(names), names.count(cards.ANY_WILD), *built, padded), SET
    ).tobytes()


def _fill_seat(seat: Record, player: Player) -> None:
    seat["hand"], seat["bank"] = _counts(player.hand), _counts(player.bank)
    seat["hand_size"], seat["cash"], seat["set_count"] = len(player.hand), cards.cash(player.bank), len(player.sets)
    seat["held"] = sum(1 << _NUMBER[card] for card in set(player.hand) - {UNSEEN})
    sets = b"".join(map(_set_bytes, player.sets))
    seat["sets"].view(_BYTE)[: len(sets)] = np.frombuffer(sets, _BYTE)


def table_of(state: State) -> NDArray[np.void]:
    """Return an array of one table, yet to be recounted. `UNSEEN` cards count only in a hand's size or the deck's."""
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
    table["deck"][: len(state.deck)] = array("b", map(_NUMBER.__getitem__, state.deck))
    table["discards"] = _counts(state.discards)
    table["unseen"] = COPIES - _counts(state.cards())
    if state.demand:
        play, targets, table["debt"], table["refusals"] = state.demand
        table["demand"][0], table["target"], table["targets_left"] = _play_fields(play), targets[0], len(targets)
    for number, player in enumerate(state.players):
        _fill_seat(table["seats"][number], player)
    return tables


def _names(counts: NDArray[np.int8]) -> tuple[str, ...]:
    return tuple(name for name, count in zip(CARD_NAMES, counts.tolist(), strict=True) for _ in range(count))


def player_of(seat: Record) -> Player:
    """Return the player that a `SEAT` record holds. The cards of its hand that are not known are `UNSEEN`."""
    sets = tuple(
        PropertySet(
            COLOUR_NAMES[colour],
            tuple(CARD_NAMES[card] for card in members[:size]),
            ("house",) * house + ("hotel",) * hotel,
        )
        for colour, size, _, house, hotel, members in seat["sets"][: seat["set_count"]].tolist()
    )
    hand = _names(seat["hand"])
    return Player(hand + (UNSEEN,) * (seat["hand_size"] - len(hand)), _names(seat["bank"]), sets)
