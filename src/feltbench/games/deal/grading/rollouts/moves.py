"""This module writes the legal moves into a menu. Payments and discards are made a card at a time."""

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.piles import lowest
from feltbench.games.deal.grading.rollouts.sets import has_room, is_complete, is_first_copy, rent_of
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled

MOST_MOVES = 2048
"""No position has half as many moves: the most come from rents for each of 39 sets, or swaps among 39 properties."""


@compiled
def offer(menu: Record, action: int, card: int, at: int, target: int) -> Record:
    play = menu.plays[menu.count]
    menu.count += 1
    play.action, play.card, play.at, play.target, play.double = action, card, at, target, 0
    play.colour = play.own = play.own_at = play.theirs = play.theirs_at = NONE
    return play


@compiled
def _placing(menu: Record, card: int, colour: int, at: int, leaving: int) -> None:
    if leaving == NONE:
        offer(menu, t.LAY, card, at, NONE).colour = colour
    else:
        play = offer(menu, t.MOVE, NONE, at, NONE)
        play.colour, play.own, play.own_at = colour, card, leaving


@compiled
def _placings(menu: Record, seat: Record, card: int, leaving: int) -> None:
    """A property may join any set of its colours that has room. Only a surplus card starts another."""
    colours = unplaced = t.SHOWS[card]
    if leaving != NONE:
        unplaced &= ~(1 << seat.sets[leaving].colour)
    for at in range(seat.set_count):
        group = seat.sets[at]
        if colours >> group.colour & 1 and at != leaving and has_room(group, card):
            _placing(menu, card, group.colour, at, leaving)
            unplaced &= ~(1 << group.colour)
    while unplaced:
        _placing(menu, card, lowest(unplaced), NONE, leaving)
        unplaced &= unplaced - 1


@compiled
def _free_moves(menu: Record, seat: Record) -> None:
    for at in range(seat.set_count):
        group = seat.sets[at]
        for place in range(group.size):
            card = group.cards[place]
            if (t.IS_WILD[card] or seat.alike[group.colour] > 1) and is_first_copy(group, place):
                _placings(menu, seat, card, at)


@compiled
def can_move(table: Record) -> bool:
    seat = table.seats[table.active]
    if not table.moves_left or seat.wilds:
        return bool(table.moves_left)
    for at in range(seat.set_count):
        group = seat.sets[at]
        if seat.alike[group.colour] > 1 and not is_complete(group):
            return True
    return False


@compiled
def _rents(menu: Record, table: Record, card: int, target: int) -> None:
    seat = table.seats[table.active]
    for at in range(seat.set_count):
        if t.SHOWS[card] >> seat.sets[at].colour & 1 and rent_of(seat.sets[at]):
            for double in range(min(seat.hand[t.DOUBLE_CARD], table.plays_left - 1) + 1):
                offer(menu, t.RENT, card, at, target).double = double


@compiled
def _swaps(menu: Record, seat: Record, target: int, theirs: int, theirs_at: int) -> None:
    for at in range(seat.set_count):
        group = seat.sets[at]
        for place in range(0 if is_complete(group) else group.size):
            if is_first_copy(group, place):
                play = offer(menu, t.FORCED_DEAL, t.FORCED_CARD, NONE, target)
                play.own, play.own_at, play.theirs, play.theirs_at = group.cards[place], at, theirs, theirs_at


@compiled
def _thefts(menu: Record, table: Record, card: int, target: int) -> None:
    victim = table.seats[target]
    for at in range(victim.set_count):
        group = victim.sets[at]
        if is_complete(group):
            if card == t.BREAKER_CARD:
                offer(menu, t.DEAL_BREAKER, card, at, target)
            continue
        for place in range(group.size):
            if card == t.SLY_CARD and is_first_copy(group, place):
                play = offer(menu, t.SLY_DEAL, card, NONE, target)
                play.theirs, play.theirs_at = group.cards[place], at
            elif card == t.FORCED_CARD and is_first_copy(group, place):
                _swaps(menu, table.seats[table.active], target, group.cards[place], at)


@compiled
def _buildings(menu: Record, seat: Record, card: int) -> None:
    for at in range(seat.set_count):
        group = seat.sets[at]
        is_next = group.house + group.hotel == (card == t.HOTEL_CARD)
        if is_next and is_complete(group) and t.TAKES_BUILDINGS[group.colour]:
            offer(menu, t.ACTION_OF[card], card, at, NONE)


@compiled
def _uses(menu: Record, table: Record, card: int) -> None:
    seat, action = table.seats[table.active], t.ACTION_OF[card]
    if action == t.LAY:
        _placings(menu, seat, card, NONE)
        return
    offer(menu, t.BANK, card, NONE, NONE)
    if action == t.PASS_GO or action == t.BIRTHDAY:
        offer(menu, action, card, NONE, NONE)
    elif action == t.HOUSE or action == t.HOTEL:
        _buildings(menu, seat, card)
    elif action == t.RENT and card != t.ANY_RENT:
        _rents(menu, table, card, NONE)
    elif action >= t.RENT:
        for target in range(table.seat_count):
            if target == table.active:
                continue
            if action == t.RENT:
                _rents(menu, table, card, target)
            elif action == t.DEBT_COLLECTOR:
                offer(menu, action, card, NONE, target)
            else:
                _thefts(menu, table, card, target)


@compiled
def list_moves(menu: Record, table: Record) -> None:
    """List the moves on a turn, or in answer to an action. Doing nothing comes first."""
    menu.count = 0
    if table.phase == t.RESPONDING:
        offer(menu, t.ACCEPT, NONE, NONE, NONE)
        offer(menu, t.SAY_NO, t.NO_CARD, NONE, NONE)
        return
    offer(menu, t.END_TURN, NONE, NONE, NONE)
    seat = table.seats[table.active]
    held = seat.held if table.plays_left else 0
    while held:
        _uses(menu, table, lowest(held))
        held &= held - 1
    if table.moves_left:
        _free_moves(menu, seat)
