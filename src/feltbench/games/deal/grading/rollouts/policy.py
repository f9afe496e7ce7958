"""The quick policy makes the move whose weights have the highest sum. It plays rollouts, and guides the search.

The weights are whole numbers, so every platform plays alike. scripts/train_deal_policy.py fits them by self-play.
"""

from typing import Any

from feltbench.games.deal.engine.state import HAND_LIMIT
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves, offer
from feltbench.games.deal.grading.rollouts.outlook import FACT_COUNT, FACT_VALUES, look
from feltbench.games.deal.grading.rollouts.piles import lowest
from feltbench.games.deal.grading.rollouts.rules import asked, to_basket
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, numbers
from feltbench.games.deal.grading.rollouts.traits import describe

LOGIT = 1000
"""The weights are in thousandths of a logit."""
POINTLESS = -1000 * LOGIT

_POINTS = numbers([100 if count >= size else 70 * count**2 // size**2 for count in range(6)] for size in t.SET_SIZE)
_BANKABLE = numbers(sorted((card for card in range(t.CARD_COUNT) if t.ACTION_OF[card] != t.LAY), key=t.VALUE.item))


@compiled
def is_pointless(mind: Record, table: Record, play: Record) -> bool:
    """Rule out paying a spared card, and a free move that brings no set nearer and raises no rent to be charged."""
    if play.action != t.MOVE:
        return bool(play.action == t.PAY and table.spared >> play.card & 1)
    seat = table.seats[mind.seat]
    left, size = seat.sets[play.own_at], 0 if play.at == NONE else seat.sets[play.at].size
    if play.own == t.ANY_WILD and not size:
        return True
    gained = _POINTS[play.colour, size + 1] - _POINTS[play.colour, size]
    if gained > _POINTS[left.colour, left.size] - _POINTS[left.colour, left.size - 1]:
        return False
    can_charge = table.plays_left > 0 and table.moves_left > 1 and mind.rentable >> play.colour & 1 == 1
    return not (can_charge and t.RENT_OF[play.colour, min(size + 1, 4)] > mind.rent_ready)


@compiled
def _in_basket(table: Record, card: int, at: int) -> int:
    count = 0
    for number in range(table.basket_size):
        count += table.basket[number] == card and table.basket_at[number] == at
    return count


@compiled
def _still_owed(table: Record) -> int:
    owed: int = table.debt
    for number in range(table.basket_size):
        owed -= t.VALUE[table.basket[number]]
    return owed


@compiled
def _cards_to_pay(mind: Record, table: Record) -> None:
    seat = table.seats[mind.seat]
    for at in range(seat.set_count):
        group = seat.sets[at]
        for place in range(group.size):
            card, earlier = group.cards[place], 0
            for other in range(place):
                earlier += group.cards[other] == card
            if card != t.ANY_WILD and earlier == _in_basket(table, card, at):
                offer(mind, t.PAY, card, at, NONE)
        for building in range(group.house + group.hotel):
            card = t.HOTEL_CARD if building else t.HOUSE_CARD
            if not _in_basket(table, card, at):
                offer(mind, t.PAY, card, at, NONE)


@compiled
def _pay_from_bank(mind: Record, table: Record, owed: int) -> None:
    """Pay the least that covers it, with large cards before small ones."""
    seat, sums, count = table.seats[table.target], mind.sums, 0
    sums[0] = 1
    for card in _BANKABLE:
        for _ in range(seat.bank[card]):
            # A bit for each sum that the cards so far can make.
            sums[count + 1] = sums[count] | sums[count] << t.VALUE[card]
            mind.coins[count] = card
            count += 1
    # Only the largest rents, doubled twice, can need more than the bits hold. Those take cards until they are covered.
    is_exact = owed + t.MOST_VALUE < 64
    due = owed + lowest(sums[count] >> owed) if is_exact else owed
    for number in range(count - 1, -1, -1):
        card = mind.coins[number]
        rest = due - t.VALUE[card]
        if due > 0 and (not is_exact or (rest >= 0 and sums[number] >> rest & 1)):
            to_basket(table, card, NONE)
            due = rest


@compiled
def consider(mind: Record, table: Record) -> None:
    """List what the seat might do. It pays from its sets only what its bank cannot, and picks such cards one by one."""
    mind.seat, mind.count = asked(table), 0
    seat = table.seats[mind.seat]
    if table.phase == t.PAYING and table.debt <= seat.cash:
        offer(mind, t.PAY, NONE, NONE, NONE)
        return
    if table.phase == t.PLAYING and not table.plays_left:
        # Most turns end here, and need no outlook.
        list_moves(mind, table)
        number = 1
        while number < mind.count and is_pointless(mind, table, mind.plays[number]):
            number += 1
        if number == mind.count:
            mind.count = 1
            return
    look(mind, table, mind.seat)
    if table.phase == t.PAYING:
        _cards_to_pay(mind, table)
    elif table.phase == t.DISCARDING:
        held = seat.held
        while held:
            card = lowest(held)
            if seat.hand[card] > _in_basket(table, card, NONE):
                offer(mind, t.DISCARD, card, NONE, NONE)
            held &= held - 1
    else:
        list_moves(mind, table)


@compiled
def appeal(mind: Record, table: Record, play: Record, weights: Any) -> int:
    """Return the sum of a move's weights."""
    describe(mind, table, play)
    total, first = 0, mind.kind * FACT_VALUES
    for fact in range(FACT_COUNT):
        total += weights[first + mind.facts[fact]]
    for trait in range(mind.trait_count):
        total += weights[mind.traits[trait]]
    return total


@compiled
def is_whole(mind: Record, table: Record, play: Record) -> bool:
    """Say whether a pick makes a whole move. A card to pay or discard goes into the basket, which may need more."""
    if play.action != t.PAY and play.action != t.DISCARD:
        return True
    if play.card != NONE:
        to_basket(table, play.card, play.at)
    if play.action == t.DISCARD:
        return bool(table.seats[table.active].hand_size - table.basket_size == HAND_LIMIT)
    owed = _still_owed(table)
    if owed > table.seats[table.target].cash:
        return False
    if owed > 0:
        _pay_from_bank(mind, table, owed)
    return True


@compiled
def choose(mind: Record, table: Record, weights: Any) -> Record:
    """Return the policy's move. The cards of a payment or a discard are left in the basket."""
    while True:
        consider(mind, table)
        best = mind.appeals[0] = 0
        for number in range(mind.count if mind.count > 1 else 0):
            play = mind.plays[number]
            mind.appeals[number] = POINTLESS if is_pointless(mind, table, play) else appeal(mind, table, play, weights)
            if mind.appeals[number] > mind.appeals[best]:
                best = number
        if is_whole(mind, table, mind.plays[best]):
            return mind.plays[best]
