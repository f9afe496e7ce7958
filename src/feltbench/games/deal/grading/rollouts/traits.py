"""The policy notices a move's kind and a few traits. Each is the place of a weight.

A kind has a weight for each value of each fact of the outlook, which is how the policy knows when to hold a card.
"""

from itertools import accumulate

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.outlook import (
    CASH_STEPS,
    FACT_VALUES,
    PLAN_STATES,
    SHAPE_COUNT,
    cash_step,
    held_for,
    shape_of,
)
from feltbench.games.deal.grading.rollouts.rules import debt_of
from feltbench.games.deal.grading.rollouts.sets import SHAPE_PART, rent_of
from feltbench.games.deal.grading.rollouts.table import CARD_COUNT, COLOUR_COUNT, NONE, Record, compiled, numbers


def _class_of(card: int) -> str:
    name = t.CARD_NAMES[card]
    if name[0].isdigit():
        return "small money" if t.VALUE[card] < 3 else "large money"
    if t.ACTION_OF[card] == t.LAY:
        return "wild" if t.IS_WILD[card] else "property"
    return "rent" if t.SHOWS[card] and card != t.ANY_RENT else name


_CLASSES = list(dict.fromkeys(map(_class_of, range(CARD_COUNT))))
_CLASS = numbers(_CLASSES.index(_class_of(card)) for card in range(CARD_COUNT))
_WILDNESS = numbers(t.IS_WILD[card] + (card == t.ANY_WILD) for card in range(CARD_COUNT))

# The first kind of each family. A plain action has two: one for where it completes a set, or is doubled.
_PLAIN, _BANKING, _DISCARDING, _LAYING, _REFUSING, KIND_COUNT = accumulate(
    [0, 2 * len(t.ACTIONS), len(_CLASSES), len(_CLASSES), 3 * 4, 2 * 4]
)
# A shift is what one seat's sets gain and lose: their shape before and after, and each card with its colour's count.
_BY_COUNT = COLOUR_COUNT * 5
_GAINED, _LOST, _CARD_LOST, _CARD_GAINED, _SHIFT = accumulate([SHAPE_COUNT**2, _BY_COUNT, _BY_COUNT, 3, 3])
(
    _OWN_SHIFT,
    _THEIR_SHIFT,
    _SHIFT_AVERTED,
    _THEIR_SHIFT_AVERTED,
    _SHIFT_PAID,
    _THEIR_SHIFT_PAID,
    _BANKED,
    _DISCARDED,
    _CHARGE,
    _CHARGE_BITE,
    _CHARGE_GROWTH,
    _CHARGE_REFUSED,
    _FOLLOW_UP,
    _RENT_RAISED,
    _CONTESTED,
    _IN_PLAN,
    _COVER,
    _LEADER,
    WEIGHT_COUNT,
) = accumulate(
    [
        KIND_COUNT * FACT_VALUES,
        *[_SHIFT] * 6,
        *(CARD_COUNT * CASH_STEPS, CARD_COUNT * 4),
        *(CASH_STEPS**2, 6 * 5 * 4, 4 * 4 * 2, 2 * CASH_STEPS**2),
        *(4 * 4 * 4, 4 * 8 * 2, 4 * 4, KIND_COUNT * PLAN_STATES, 6 * 6 * 2, len(t.ACTIONS)),
    ]
)


@compiled
def _note(mind: Record, trait: int) -> None:
    mind.traits[mind.trait_count] = trait
    mind.trait_count += 1


@compiled
def _shift(mind: Record, first: int, seat: Record, lost: int, lost_at: int, gained: int, colour: int) -> bool:
    """Note that a seat loses a card and gains one, either of which may be `NONE`. Say whether a set is completed."""
    shape, completes, left = seat.shape, False, NONE
    if lost != NONE:
        group = seat.sets[lost_at]
        count = seat.fullest[group.colour]
        if group.size >= count:
            shape += SHAPE_PART[group.colour, count - 1] - SHAPE_PART[group.colour, count]
            left = group.colour
        _note(mind, first + _LOST + group.colour * 5 + (group.size if group.size >= count else 0))
        _note(mind, first + _CARD_LOST + _WILDNESS[lost])
    if gained != NONE:
        count = seat.fullest[colour] - (left == colour)
        shape += SHAPE_PART[colour, count + 1] - SHAPE_PART[colour, count]
        completes = count + 1 == t.SET_SIZE[colour]
        _note(mind, first + _GAINED + colour * 5 + count)
        _note(mind, first + _CARD_GAINED + _WILDNESS[gained])
    _note(mind, first + shape_of(seat.shape) * SHAPE_COUNT + shape_of(shape))
    return completes


@compiled
def _gain(mind: Record, table: Record, card: int, colour: int) -> None:
    """Note what else speaks for a card of a colour: cards in hand to follow it, a better rent, a rival's wants."""
    seat, size = table.seats[mind.seat], t.SET_SIZE[colour]
    count = seat.fullest[colour]
    lacks, plays = max(size - count - 1, 0), table.plays_left
    _note(mind, _FOLLOW_UP + (lacks * 4 + min(held_for(seat, colour) - (card != NONE), 3)) * 4 + plays)
    _note(mind, _CONTESTED + lacks * 4 + min(size - table.seats[mind.rival].fullest[colour], 3))
    if mind.rentable >> colour & 1:
        rise = max(t.RENT_OF[colour, min(count + 1, size)] - mind.rent_ready, 0)
        _note(mind, _RENT_RAISED + (plays * 8 + min(rise, 7)) * 2 + (seat.hand[t.DOUBLE_CARD] > 0))
    if mind.planned >> colour & 1:
        _note(mind, _IN_PLAN + mind.kind * PLAN_STATES + mind.plan)


@compiled
def _theft(mind: Record, table: Record, play: Record, target: int, taking: int, losing: int) -> bool:
    """Note the two sides of a theft in the shifts `taking` and `losing`. Say whether the taker completes a set."""
    taker, victim = table.seats[table.active], table.seats[target]
    if play.action == t.DEAL_BREAKER:
        colour = victim.sets[play.at].colour
        shape = taker.shape + 1 - SHAPE_PART[colour, taker.fullest[colour]]
        _note(mind, taking + shape_of(taker.shape) * SHAPE_COUNT + shape_of(shape))
        _note(mind, losing + shape_of(victim.shape) * SHAPE_COUNT + shape_of(victim.shape - 1))
        _note(mind, taking + _GAINED + colour * 5 + 4)
        return bool(shape & 15 > taker.complete)
    given = taker.sets[play.own_at].colour if play.own != NONE else NONE
    _shift(mind, losing, victim, play.theirs, play.theirs_at, play.own, given)
    return _shift(mind, taking, taker, play.own, play.own_at, play.theirs, victim.sets[play.theirs_at].colour)


@compiled
def _charge(mind: Record, table: Record, play: Record) -> None:
    payer, debt = table.seats[mind.rival if play.target == NONE else play.target], debt_of(table, play)
    bite = min(max(debt - payer.cash, 0), payer.worth)
    _note(mind, _CHARGE + cash_step(min(debt, payer.cash)) * CASH_STEPS + cash_step(bite))
    _note(mind, _CHARGE_BITE + (min((bite + 1) // 2, 5) * 5 + min(payer.worth // 5, 4)) * 4 + min(payer.complete, 3))
    if play.action == t.RENT:
        seat = table.seats[mind.seat]
        group = seat.sets[play.at]
        lacks = t.SET_SIZE[group.colour] - group.size
        grows = held_for(seat, group.colour) if lacks else seat.hand[t.HOUSE_CARD]
        _note(mind, _CHARGE_GROWTH + (lacks * 4 + table.plays_left) * 2 + (grows > 0))


@compiled
def _refusal(mind: Record, table: Record) -> None:
    play, counters = table.demand[0], table.refusals & 1
    mind.kind = _REFUSING + 4 * counters + max(play.action - t.DEBT_COLLECTOR, 0)
    if table.debt:
        payer = table.seats[table.target]
        bite = min(max(table.debt - payer.cash, 0), payer.worth)
        paid = counters * CASH_STEPS + cash_step(min(table.debt, payer.cash))
        _note(mind, _CHARGE_REFUSED + paid * CASH_STEPS + cash_step(bite))
    else:
        _theft(mind, table, play, table.target, _THEIR_SHIFT_AVERTED, _SHIFT_AVERTED)


@compiled
def _paying(mind: Record, table: Record, play: Record) -> None:
    payer, receiver = table.seats[table.target], table.seats[table.active]
    short, again = table.debt - payer.cash, 0
    for number in range(table.basket_size):
        short -= t.VALUE[table.basket[number]]
        again |= table.basket_at[number] == play.at
    _note(mind, _COVER + (min(short, 6) - 1) * 12 + t.VALUE[play.card] * 2 + again)
    if t.ACTION_OF[play.card] == t.LAY:
        _shift(mind, _SHIFT_PAID, payer, play.card, play.at, NONE, NONE)
        mind.kind += _shift(mind, _THEIR_SHIFT_PAID, receiver, NONE, NONE, play.card, payer.sets[play.at].colour)


@compiled
def _use_of(seat: Record, card: int) -> int:
    """Say, from 0 to 3, how far the seat has come in the colours that a card shows."""
    most, colours = 0, t.SHOWS[card]
    for at in range(seat.set_count):
        if colours >> seat.sets[at].colour & 1:
            most = max(most, min(3, 1 + rent_of(seat.sets[at]) // 2))
    return most


@compiled
def describe(mind: Record, table: Record, play: Record) -> None:
    """A play that pays or discards stands for adding its card to the basket."""
    seat, action = table.seats[mind.seat], play.action
    mind.kind, mind.trait_count = _PLAIN + 2 * action, 0
    if action == t.BANK:
        mind.kind = _BANKING + _CLASS[play.card]
        by_use = t.ACTION_OF[play.card] == t.RENT
        _note(mind, _BANKED + play.card * CASH_STEPS + (_use_of(seat, play.card) if by_use else cash_step(seat.cash)))
    elif action == t.LAY:
        count = seat.fullest[play.colour]
        stage = max(count + 3 - t.SET_SIZE[play.colour], 0)
        mind.kind = _LAYING + 4 * _WILDNESS[play.card] + stage
        _shift(mind, _OWN_SHIFT, seat, NONE, NONE, play.card, play.colour)
        _gain(mind, table, play.card, play.colour)
    elif action == t.MOVE:
        mind.kind += _shift(mind, _OWN_SHIFT, seat, play.own, play.own_at, play.own, play.colour)
        _gain(mind, table, NONE, play.colour)
    elif action >= t.SLY_DEAL:
        mind.kind += _theft(mind, table, play, play.target, _OWN_SHIFT, _THEIR_SHIFT)
        taken = table.seats[play.target].sets[play.at if action == t.DEAL_BREAKER else play.theirs_at]
        _gain(mind, table, NONE, taken.colour)
    elif action >= t.RENT:
        mind.kind += play.double > 0
        _charge(mind, table, play)
    elif action == t.SAY_NO:
        _refusal(mind, table)
    elif action == t.PAY:
        _paying(mind, table, play)
    elif action == t.DISCARD:
        mind.kind = _DISCARDING + _CLASS[play.card]
        _note(mind, _DISCARDED + play.card * 4 + _use_of(seat, play.card))
    if play.target == mind.rival and table.seat_count > 2:
        _note(mind, _LEADER + action)
