"""An outlook says how things stand for the seat that is asked, in a few coarse facts. It reads no other hand."""

from itertools import accumulate, product

import numpy as np

from feltbench.games.deal.engine.state import SETS_TO_WIN
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import MOST_MOVES
from feltbench.games.deal.grading.rollouts.piles import lowest
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, layout, numbers

_SHAPES = [shape for shape in product(range(SETS_TO_WIN + 1), repeat=3) if sum(shape) <= SETS_TO_WIN]
SHAPE_COUNT = len(_SHAPES)
CASH_STEPS = 8
PLAN_STATES = 4
NO_PLAN, LATER, NEXT_TURN, NOW = range(PLAN_STATES)

_FACTS = {
    "always": 1,
    "cash": CASH_STEPS,
    "rival's cash": CASH_STEPS,
    "shape": SHAPE_COUNT,
    "rival's shape": SHAPE_COUNT,
    "plays left, by plan": 4 * PLAN_STATES,
    "cards that this turn's plays would leave": 9,
    "rival's hand": 5,
    "Just Say No held, by Deal Breakers at large": 3 * 3,
    "Just Say No at large": 4,
    "Deal Breaker held, by theft held": 2 * 2,
    "best rent, by rent and doubling held": 4 * 3,
    "plays left, by properties held": 4 * 4,
    "worth of properties": 5,
    "draw pile": 5,
    "seats": 4,
}
FACT_COUNT, FACT_VALUES = len(_FACTS), sum(_FACTS.values())
_FIRST_VALUE = numbers([0, *accumulate(_FACTS.values())])

MIND = layout(
    # `planned` has a bit for each colour of the quickest win in sight, and `rentable` for each that can be charged.
    "count seat rival plan planned rentable rent_ready kind trait_count",
    facts=(np.int64, FACT_COUNT),
    traits=(np.int64, 24),
    coins=(np.int64, t.DECK_SIZE),
    sums=(np.int64, t.DECK_SIZE),
    appeals=(np.int64, MOST_MOVES),
    plays=(t.PLAY, MOST_MOVES),
)
"""A mind is a menu of moves, with what the policy notes as it weighs them."""


def _nearest_three(shape: int) -> int:
    complete = min(shape & 15, SETS_TO_WIN)
    one_short = min(shape >> 4 & 15, SETS_TO_WIN - complete)
    return _SHAPES.index((complete, one_short, min(shape >> 8, SETS_TO_WIN - complete - one_short)))


_SHAPE_OF = np.array([_nearest_three(shape) for shape in range(1 << 12)], np.int8)
_CASH_STEP = numbers([0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 7])
_FITS = numbers(t.PROPERTY_CARDS & t.bits(t.SHOWS >> colour & 1) for colour in range(t.COLOUR_COUNT))


@compiled
def shape_of(shape: int) -> int:
    """Number what the three nearest sets lack. A higher number is nearer to a win."""
    return int(np.int64(_SHAPE_OF[shape & 0xFFF]))


@compiled
def cash_step(cash: int) -> int:
    return int(_CASH_STEP[min(cash, len(_CASH_STEP) - 1)])


@compiled
def held_for(seat: Record, colour: int) -> int:
    """Count the properties in the hand that can take a colour."""
    count, cards = 0, seat.held & _FITS[colour]
    while cards:
        count += seat.hand[lowest(cards)]
        cards &= cards - 1
    return count


@compiled
def _lacking(seat: Record, count: int) -> int:
    """Return a bit for each colour that lacks so many cards."""
    colours = 0
    for colour in range(t.COLOUR_COUNT):
        colours |= (t.SET_SIZE[colour] - seat.fullest[colour] == count) << colour
    return colours


@compiled
def _plan(mind: Record, table: Record, colours_held: int) -> None:
    """Look for a win with the cards in hand: a Deal Breaker, then the colours that lack least. It is a rough guess."""
    seat, rival = table.seats[mind.seat], table.seats[mind.rival]
    wanted, plays, planned, unused = SETS_TO_WIN - seat.complete, 0, 0, seat.held
    breakers, thefts = seat.hand[t.BREAKER_CARD], seat.hand[t.SLY_CARD] + seat.hand[t.FORCED_CARD]
    prizes = _lacking(rival, 0) & ~_lacking(seat, 0) if breakers else 0
    while prizes and plays < min(breakers, wanted):
        planned, plays, prizes = planned | 1 << lowest(prizes), plays + 1, prizes & prizes - 1
    wanted -= plays
    for lacking in range(1, 4):
        colours = _lacking(seat, lacking) & (colours_held | rival.loose * (thefts > 0)) & ~planned
        while colours and wanted > 0:
            colour, lacks, left = lowest(colours), lacking, unused
            while left & _FITS[colour] and lacks > 0:
                card = lowest(left & _FITS[colour])
                lacks, left = lacks - seat.hand[card], left & ~(1 << card)
            steals = lacks == 1 and thefts > 0 and rival.loose >> colour & 1 == 1
            if lacks <= 0 or steals:
                unused, thefts, planned = left, thefts - steals, planned | 1 << colour
                wanted, plays = wanted - 1, plays + lacking
            colours &= colours - 1
    mind.planned = planned
    if wanted > 0:
        mind.plan = LATER if wanted == 1 else NO_PLAN
    else:
        mind.plan = NOW if mind.seat == table.active and plays <= table.plays_left else NEXT_TURN


@compiled
def _rival(table: Record, own: int) -> int:
    """Return the other side of the action in hand, or else the opponent who is nearest to a win."""
    if table.phase == t.RESPONDING or table.phase == t.PAYING:
        return int(table.target + table.active - own)
    found = NONE
    for other in range(table.seat_count):
        if other != own and (found == NONE or shape_of(table.seats[other].shape) > shape_of(table.seats[found].shape)):
            found = other
    return found


@compiled
def at_large(table: Record, seat: Record, card: int) -> int:
    """Count the copies that an opponent may hold or draw."""
    count = t.COPIES[card] - table.discards[card] - seat.hand[card]
    for other in range(table.seat_count):
        count -= table.seats[other].bank[card]
    return int(count)


@compiled
def look(mind: Record, table: Record, own: int) -> None:
    """Note the facts of `_FACTS`, each as a number that no other fact uses."""
    mind.seat, mind.rival = own, _rival(table, own)
    seat, rival, facts = table.seats[own], table.seats[mind.rival], mind.facts
    properties = colours_held = rentable = best_rent = rent_ready = 0
    cards = seat.held & (t.PROPERTY_CARDS | t.RENT_CARDS)
    while cards:
        card = lowest(cards)
        if t.ACTION_OF[card] == t.LAY:
            properties, colours_held = properties + seat.hand[card], colours_held | t.SHOWS[card]
        else:
            rentable |= t.SHOWS[card]
        cards &= cards - 1
    for colour in range(t.COLOUR_COUNT):
        best_rent = max(best_rent, seat.rents[colour])
        rent_ready = max(rent_ready, seat.rents[colour] * (rentable >> colour & 1))
    mind.rentable, mind.rent_ready = rentable, rent_ready
    _plan(mind, table, colours_held)
    plays = table.plays_left if own == table.active else 0
    facts[0], facts[1], facts[2] = 0, cash_step(seat.cash), cash_step(rival.cash)
    facts[3], facts[4] = shape_of(seat.shape), shape_of(rival.shape)
    facts[5] = plays * PLAN_STATES + mind.plan
    facts[6] = min(max(seat.hand_size - plays, 0), 8)
    facts[7] = min((rival.hand_size + 1) // 2, 4)
    facts[8] = min(seat.hand[t.NO_CARD], 2) * 3 + at_large(table, seat, t.BREAKER_CARD)
    facts[9] = at_large(table, seat, t.NO_CARD)
    facts[10] = 2 * (seat.hand[t.BREAKER_CARD] > 0) + (seat.hand[t.SLY_CARD] + seat.hand[t.FORCED_CARD] > 0)
    facts[11] = min(best_rent // 2, 3) * 3 + (rent_ready > 0) * (1 + (seat.hand[t.DOUBLE_CARD] > 0))
    facts[12] = plays * 4 + min(properties, 3)
    facts[13] = min((seat.worth + 4) // 5, 4)
    facts[14] = min(table.deck_left // 20, 4)
    facts[15] = table.seat_count - 2
    for fact in range(FACT_COUNT):
        facts[fact] += _FIRST_VALUE[fact]
