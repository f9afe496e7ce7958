"""A seat's properties are kept in the order and by the rules of `engine.sets`."""

from feltbench.games.deal.grading.rollouts.piles import to_bank
from feltbench.games.deal.grading.rollouts.table import (
    ANY_WILD,
    COLOUR_COUNT,
    HOTEL_CARD,
    HOTEL_RENT,
    HOUSE_CARD,
    HOUSE_RENT,
    IS_WILD,
    NONE,
    RENT_OF,
    SET_SIZE,
    SHOWS,
    SUPPLY,
    VALUE,
    Record,
    compiled,
    numbers,
)

SHAPE_PART = numbers([0, *(1 << 4 * max(0, size - count) for count in range(1, 6))] for size in SET_SIZE)
"""A seat's `shape` sums these, by colour and count. It has four bits each for colours that lack 0, 1, 2... cards."""


@compiled
def is_complete(group: Record) -> bool:
    return bool(group.size == SET_SIZE[group.colour] and group.any_wilds < group.size)


@compiled
def rent_of(group: Record) -> int:
    if group.any_wilds == group.size:
        return 0
    return int(RENT_OF[group.colour, group.size] + HOUSE_RENT * group.house + HOTEL_RENT * group.hotel)


@compiled
def has_room(group: Record, card: int) -> bool:
    return bool(group.size < SET_SIZE[group.colour] or (group.any_wilds == group.size and card != ANY_WILD))


@compiled
def recount(seat: Record) -> None:
    """Update all that follows from the sets. `loose` gets the colours that cards outside complete sets show."""
    for colour in range(COLOUR_COUNT):
        seat.fullest[colour] = seat.rents[colour] = seat.alike[colour] = 0
    shape = worth = wilds = loose = supply = 0
    for at in range(seat.set_count):
        group = seat.sets[at]
        colour, complete = group.colour, is_complete(group)
        count = group.size if complete else min(group.size, SET_SIZE[colour] - 1)
        if count > seat.fullest[colour]:
            shape += SHAPE_PART[colour, count] - SHAPE_PART[colour, seat.fullest[colour]]
            seat.fullest[colour] = count
        seat.rents[colour] = max(seat.rents[colour], rent_of(group))
        seat.alike[colour] += 1
        worth += VALUE[HOUSE_CARD] * group.house + VALUE[HOTEL_CARD] * group.hotel
        for place in range(group.size):
            card = group.cards[place]
            worth += VALUE[card]
            wilds += IS_WILD[card]
            supply += SUPPLY[card]
            loose |= 0 if complete else SHOWS[card]
    seat.shape, seat.complete, seat.worth, seat.wilds, seat.loose = shape, shape & 15, worth, wilds, loose
    seat.supply = supply


@compiled
def home(seat: Record, card: int, colour: int) -> int:
    """Return the fullest set that has room for a property, or `NONE` if it starts one."""
    found, most = NONE, 0
    for at in range(seat.set_count):
        group = seat.sets[at]
        if group.colour == colour and has_room(group, card):
            rank = 2 * group.size + (group.any_wilds < group.size)
            if rank > most:
                found, most = at, rank
    return found


@compiled
def take_out(group: Record, card: int) -> None:
    """Take out a property or a building. The seat must then be settled."""
    if card == HOUSE_CARD:
        group.house = 0
    elif card == HOTEL_CARD:
        group.hotel = 0
    else:
        place = 0
        while group.cards[place] != card:
            place += 1
        group.size -= 1
        group.any_wilds -= card == ANY_WILD
        for later in range(place, group.size):
            group.cards[later] = group.cards[later + 1]


@compiled
def _append(seat: Record, card: int, colour: int, at: int) -> None:
    if at == NONE:
        at = seat.set_count
        seat.set_count += 1
        group = seat.sets[at]
        group.colour = colour
        group.size = group.any_wilds = group.house = group.hotel = 0
    group = seat.sets[at]
    group.cards[group.size] = card
    group.size += 1
    group.any_wilds += card == ANY_WILD


@compiled
def put(seat: Record, card: int, colour: int, at: int) -> None:
    """Put a property into a set. The seat must then be recounted."""
    if at != NONE and seat.sets[at].size == SET_SIZE[colour]:
        # The set is all any-colour wilds. This card completes it, and one of the wilds is the surplus.
        take_out(seat.sets[at], ANY_WILD)
        _append(seat, card, colour, at)
        card, at = ANY_WILD, home(seat, ANY_WILD, colour)
    _append(seat, card, colour, at)


@compiled
def settle(seat: Record) -> None:
    """Bank the buildings that fall once cards have been taken out, and close up the sets."""
    kept = 0
    for at in range(seat.set_count):
        group = seat.sets[at]
        if group.house + group.hotel and not (group.house and is_complete(group)):
            to_bank(seat, HOUSE_CARD, group.house)
            to_bank(seat, HOTEL_CARD, group.hotel)
            group.house = group.hotel = 0
        if group.size:
            if kept < at:
                seat.sets[kept] = group
            kept += 1
    seat.set_count = kept
    recount(seat)


@compiled
def is_first_copy(group: Record, place: int) -> bool:
    earlier = 0
    while group.cards[earlier] != group.cards[place]:
        earlier += 1
    return earlier == place
