"""This module hides the hands that a seat cannot see, and deals them again as a strong player would have kept them."""

from typing import Any

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.piles import draw, roll, to_hand
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled
from feltbench.games.deal.grading.search.network import ROUNDS

MOST_REFUSALS = int(t.COPIES[t.NO_CARD])
_SCALE = 1 << 12


@compiled
def hide_hands(table: Record) -> None:
    """Forget every hand but the active seat's, and count the cards that it cannot see."""
    for card in range(t.CARD_COUNT):
        table.unseen[card] = 0
    for place in range(table.deck_size):
        if table.deck[place] != NONE:
            table.unseen[table.deck[place]] += 1
    for number in range(table.seat_count):
        if number != table.active:
            seat = table.seats[number]
            seat.held = 0
            for card in range(t.CARD_COUNT):
                table.unseen[card] += seat.hand[card]
                seat.hand[card] = 0


@compiled
def turns_ended(table: Record, seat: int) -> int:
    """Count the turns that a seat has finished, up to the last row of `keeping`."""
    return int(min((table.turn - 2 - seat) // table.seat_count + 1, ROUNDS - 1)) if table.turn else 0


@compiled
def note_refusals(odds: Any, table: Record, seat: int, fitted: Record) -> None:
    """Set `odds[n]` to the chance that a hidden hand holds at least n Just Say No cards."""
    keeping = fitted.keeping[turns_ended(table, seat)]
    others = squares = 0.0
    for card in range(t.CARD_COUNT):
        if card != t.NO_CARD:
            others += table.unseen[card] * keeping[card]
            squares += table.unseen[card] * keeping[card] * keeping[card]
    typical = squares / others if others else 0.0
    for count in range(len(odds)):
        odds[count] = count == 0
    for dealt in range(table.seats[seat].hand_size):
        for count in range(min(table.unseen[t.NO_CARD] - 1, dealt), -1, -1):
            weight = (table.unseen[t.NO_CARD] - count) * keeping[t.NO_CARD]
            moved = odds[count] * weight / (weight + max(others - (dealt - count) * typical, 0.0))
            odds[count] -= moved
            odds[count + 1] += moved
    for count in range(len(odds) - 2, -1, -1):
        odds[count] += odds[count + 1]


@compiled
def _shuffle_unseen(table: Record) -> None:
    """Shuffle the whole deck and leave a gap for each seen card, so that like positions meet the same cards."""
    size = table.deck_left = 0
    for card in range(t.CARD_COUNT):
        table.deck_left += table.unseen[card]
        for copy in range(t.COPIES[card]):
            place = roll(table, size + 1)
            table.deck[size] = table.deck[place]
            table.deck[place] = card if copy < table.unseen[card] else NONE
            size += 1
    table.deck_size, table.lanes = size, 2 * table.seat_count
    for lane in range(table.lanes):
        table.cursors[lane] = lane * size // table.lanes


@compiled
def _deal_hand(table: Record, number: int, fitted: Record) -> None:
    seat, keeping = table.seats[number], fitted.keeping[turns_ended(table, number)]
    size, seat.hand_size = seat.hand_size, 0
    # A seat that is in the middle of its turn may still hold what it has just drawn.
    fresh = min(table.plays_left, 2) if number == table.active else 0
    while seat.hand_size < size:
        place, hurdle = roll(table, table.deck_size), roll(table, _SCALE)
        card = table.deck[place]
        if card == NONE:
            continue
        weight = 0.0 if card == t.NO_CARD and table.cleared >> number & 1 else keeping[card]
        if seat.hand_size < fresh or hurdle <= weight * _SCALE:
            to_hand(seat, card)
            table.deck[place] = NONE
            table.deck_left -= 1


@compiled
def deal_unseen(table: Record, own: int, fitted: Record) -> None:
    """Deal the unseen cards to the draw pile, to every hand but `own`, and in place of the active seat's blanks."""
    _shuffle_unseen(table)
    dice = table.dice
    for number in range(table.seat_count):
        if number != own:
            table.dice = dice + number
            _deal_hand(table, number, fitted)
    table.dice = dice - 1
    table.seats[table.active].hand_size -= table.blanks
    draw(table, table.seats[table.active], table.blanks, table.seat_count + table.active)
    table.blanks = 0
