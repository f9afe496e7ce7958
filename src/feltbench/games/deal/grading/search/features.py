"""The network's inputs are the numbers of the features that a seat can see once its turn is over."""

from itertools import accumulate

from feltbench.games.deal.engine.state import PLAYS
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.outlook import (
    CASH_STEPS,
    FACT_COUNT,
    FACT_VALUES,
    SHAPE_COUNT,
    cash_step,
    look,
    shape_of,
)
from feltbench.games.deal.grading.rollouts.piles import lowest
from feltbench.games.deal.grading.rollouts.sets import is_complete
from feltbench.games.deal.grading.rollouts.table import COLOUR_COUNT, NONE, Record, compiled, numbers
from feltbench.games.deal.grading.search.wins import count_in, steps_to_win, supply_with_hand

MOST_FEATURES = 256
"""No position has this many features at once."""

_KEY_CARDS = numbers(
    map(
        t.CARD_NAMES.index,
        ("deal_breaker", "sly_deal", "forced_deal", "debt_collector", "birthday", "rent_any", "wild_any"),
    )
)
_RENT_CARD = numbers(
    next(card for card in range(t.CARD_COUNT) if t.ACTION_OF[card] == t.RENT and t.SHOWS[card] >> colour & 1)
    for colour in range(COLOUR_COUNT)
)
_ONES, _TWOS = (numbers(card for card in range(t.CARD_COUNT) if t.VALUE[card] == value) for value in (1, 2))

# Each name is the first of a run of features. These runs are there twice: for the seat, and for its chief rival.
_COLOUR, _NEED, _RENT, _WILD, _COMPLETE, _CASH, _COINS, _WORTH, _EXPOSURE, _DISTANCE, _HAND_SIZE, _SIDE = accumulate(
    [0, COLOUR_COUNT * 5 * 3, 4 * 4 * 2, 10 * 3, 2 * 2, COLOUR_COUNT * 3, 25, 3 * 3, 16, 14, 8 * 4 * 2, 8]
)
_FACTS, _RACE, _HELD, _UNSEEN, _CHARGE, _REFUSAL, _BREAKER, _BLANKS, _ORDER, _OTHERS, _DECK, _ROUND, PADDING = (
    accumulate(
        [
            *(2 * _SIDE, FACT_VALUES, 8 * 8, t.CARD_COUNT * 2, len(_KEY_CARDS) * 4, 12 * 2, 5 * 4 * 2, 3 * 4 * 4 * 2),
            *(3, 4 * 4, SHAPE_COUNT + CASH_STEPS, 6 * 3, 6),
        ]
    )
)
FEATURE_COUNT = PADDING + 1
"""The last feature has no weights. It pads a list to a multiple of four."""


@compiled
def _note(notes: Record, feature: int) -> None:
    notes.features[notes.count] = feature
    notes.count += 1


@compiled
def _note_colours(notes: Record, table: Record, first: int, seat: Record, other: Record, unseen: int) -> int:
    """Note how each colour stands. Return about how many more cards the seat needs for three sets."""
    supply = supply_with_hand(seat)
    least = second = third = 4
    for colour in range(COLOUR_COUNT):
        count, laid = count_in(supply, colour), seat.fullest[colour]
        lacks = max(t.SET_SIZE[colour] - count, 0)
        least, second, third = min(least, lacks), min(second, max(least, lacks)), min(third, max(second, lacks))
        if count or laid:
            _note(notes, first + _COLOUR + (colour * 5 + laid) * 3 + min(max(count - laid, 0), 2))
        if count and laid < t.SET_SIZE[colour]:
            outs = min(count_in(unseen, colour), 3)
            _note(notes, first + _NEED + (lacks * 4 + outs) * 2 + (other.loose >> colour & 1))
        if seat.rents[colour] > 2:
            _note(notes, first + _RENT + min(seat.rents[colour] - 3, 9) * 3 + table.unseen[_RENT_CARD[colour]])
    return min(max(least + second + third - (supply >> t.ANY_WILDS_AT), 0), 7)


@compiled
def _note_side(notes: Record, table: Record, first: int, seat: Record, other: Record, unseen: int) -> int:
    distance = _note_colours(notes, table, first, seat, other, unseen)
    for at in range(seat.set_count):
        group = seat.sets[at]
        complete = is_complete(group)
        if complete:
            _note(notes, first + _COMPLETE + group.colour * 3 + group.house + group.hotel)
        for place in range(group.size):
            if t.IS_WILD[group.cards[place]]:
                _note(notes, first + _WILD + 2 * (group.cards[place] == t.ANY_WILD) + complete)
    ones = twos = threat = 0
    for card in _ONES:
        ones += seat.bank[card]
    for card in _TWOS:
        twos += seat.bank[card]
    for colour in range(COLOUR_COUNT):
        threat = max(threat, other.rents[colour])
    can_win = not distance and steps_to_win(seat, PLAYS, table.max_moves) != NONE
    _note(notes, first + _CASH + min(seat.cash, 16) + min(max(seat.cash - 16, 0) // 3, 8))
    _note(notes, first + _COINS + min(ones, 2) * 3 + min(twos, 2))
    _note(notes, first + _WORTH + min(seat.worth // 3, 15))
    _note(notes, first + _EXPOSURE + min(max(threat - seat.cash + 6, 0), 13))
    _note(notes, first + _DISTANCE + (distance * 4 + min(seat.complete, 3)) * 2 + can_win)
    _note(notes, first + _HAND_SIZE + min(seat.hand_size, 7))
    return distance


@compiled
def _note_hand(notes: Record, mind: Record, seat: Record) -> None:
    cards = seat.held
    while cards:
        card = lowest(cards)
        for copy in range(seat.hand[card]):
            _note(notes, _HELD + card * 2 + min(copy, 1))
        cards &= cards - 1
    supply, charge, colours = supply_with_hand(seat), 0, mind.rentable
    while colours:
        colour = lowest(colours)
        if count_in(supply, colour):
            size = min(count_in(supply, colour) + (supply >> t.ANY_WILDS_AT), t.SET_SIZE[colour])
            charge = max(charge, t.RENT_OF[colour, size], seat.rents[colour])
        colours &= colours - 1
    _note(notes, _CHARGE + min(charge, 11) * 2 + (seat.hand[t.DOUBLE_CARD] > 0))


@compiled
def note_features(notes: Record, mind: Record, table: Record) -> None:
    """List the features of the active seat's position. The table must hide the other hands, as `hide_hands` does."""
    look(mind, table, table.active)
    seat, rival, unseen = table.seats[table.active], table.seats[mind.rival], 0
    notes.count = 0
    for card in range(t.CARD_COUNT):
        unseen += t.SUPPLY[card] * table.unseen[card]
    for fact in range(FACT_COUNT):
        _note(notes, _FACTS + mind.facts[fact])
    own_distance = _note_side(notes, table, 0, seat, rival, unseen)
    _note(notes, _RACE + own_distance * 8 + _note_side(notes, table, _SIDE, rival, seat, unseen))
    _note_hand(notes, mind, seat)
    for number in range(len(_KEY_CARDS)):
        _note(notes, _UNSEEN + number * 4 + table.unseen[_KEY_CARDS[number]])
    refusal = min((rival.hand_size + 1) // 2, 4) * 4 + table.unseen[t.NO_CARD]
    _note(notes, _REFUSAL + refusal * 2)
    if table.cleared >> mind.rival & 1:
        _note(notes, _REFUSAL + refusal * 2 + 1)
    breakers = min(table.unseen[t.BREAKER_CARD], 1)
    prizes = ((2 if seat.hand[t.BREAKER_CARD] else breakers) * 4 + min(seat.complete, 3)) * 4 + min(rival.complete, 3)
    _note(notes, _BREAKER + prizes * 2 + (seat.hand[t.NO_CARD] > 0))
    for _ in range(table.blanks // 2):
        _note(notes, _BLANKS + min(own_distance // 2, 2))
    _note(notes, _ORDER + (table.seat_count - 2) * 4 + (mind.rival - table.active) % table.seat_count - 1)
    for other in range(table.seat_count):
        if other != table.active and other != mind.rival:
            _note(notes, _OTHERS + shape_of(table.seats[other].shape))
            _note(notes, _OTHERS + SHAPE_COUNT + cash_step(table.seats[other].cash))
    _note(notes, _DECK + min(table.deck_left // 8, 5) * 3 + table.discards[t.BREAKER_CARD])
    _note(notes, _ROUND + min((table.turn - 1) // table.seat_count, 5))
    while notes.count & 3:
        _note(notes, PADDING)
