"""This is `engine.rules` again, for speed. That is the truth, and a differential test holds this to it."""

from feltbench.games.deal.engine.state import HAND_LIMIT, OPENING_HAND, PLAYS, SETS_TO_WIN
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import can_move
from feltbench.games.deal.grading.rollouts.piles import draw, from_hand, to_bank
from feltbench.games.deal.grading.rollouts.sets import home, put, recount, rent_of, settle, take_out
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled


@compiled
def asked(table: Record) -> int:
    """Return the seat that decides next."""
    is_target = (table.phase == t.RESPONDING or table.phase == t.PAYING) and not table.refusals & 1
    return int(table.target if is_target else table.active)


@compiled
def _after(table: Record, seat: int) -> int:
    return seat + 1 if seat + 1 < table.seat_count else 0


@compiled
def to_basket(table: Record, card: int, at: int) -> None:
    """Add a card to the payment or discard that is being made up."""
    table.basket[table.basket_size], table.basket_at[table.basket_size] = card, at
    table.basket_size += 1


@compiled
def next_turn(table: Record) -> None:
    if table.turn == table.max_turns:
        table.phase = t.OVER
        return
    table.turn += 1
    table.active = _after(table, table.active)
    table.phase, table.plays_left, table.moves_left = t.PLAYING, PLAYS, table.max_moves
    table.cleared = 0
    seat = table.seats[table.active]
    if seat.complete < SETS_TO_WIN:
        draw(table, seat, 2 if seat.hand_size else OPENING_HAND, table.active)


@compiled
def _spend(table: Record, card: int) -> None:
    from_hand(table.seats[table.active], card)
    table.plays_left -= 1


@compiled
def debt_of(table: Record, play: Record) -> int:
    """Return what a play charges each of its targets."""
    if play.action == t.RENT:
        return int(rent_of(table.seats[table.active].sets[play.at]) << play.double)
    return int(t.FIXED_DEBT[play.action])


@compiled
def _demand(table: Record, play: Record) -> None:
    for _ in range(play.double):
        _spend(table, t.DOUBLE_CARD)
    table.discards[t.DOUBLE_CARD] += play.double
    table.discards[play.card] += 1
    table.phase, table.debt, table.refusals = t.RESPONDING, debt_of(table, play), 0
    table.demand[0] = play
    if play.target == NONE:
        table.target, table.targets_left = _after(table, table.active), table.seat_count - 1
    else:
        table.target, table.targets_left = play.target, 1


@compiled
def _next_target(table: Record) -> None:
    table.targets_left -= 1
    table.target, table.refusals = _after(table, table.target), 0
    goes_on = table.targets_left and table.seats[table.active].complete < SETS_TO_WIN
    table.phase = t.RESPONDING if goes_on else t.PLAYING


@compiled
def _receive(seat: Record, card: int, colour: int) -> None:
    put(seat, card, colour, home(seat, card, colour))


@compiled
def _take(table: Record) -> None:
    play, taker, victim = table.demand[0], table.seats[table.active], table.seats[table.target]
    if play.action == t.DEAL_BREAKER:
        group = victim.sets[play.at]
        taker.sets[taker.set_count] = group
        taker.set_count += 1
        group.size = group.house = group.hotel = 0
        settle(victim)
    else:
        colour = victim.sets[play.theirs_at].colour
        take_out(victim.sets[play.theirs_at], play.theirs)
        settle(victim)
        if play.action == t.FORCED_DEAL:
            _receive(victim, play.own, taker.sets[play.own_at].colour)
            recount(victim)
            take_out(taker.sets[play.own_at], play.own)
            settle(taker)
        _receive(taker, play.theirs, colour)
    recount(taker)


@compiled
def _accept(table: Record) -> None:
    if not table.refusals & 1:
        if table.debt:
            table.phase = t.PAYING
            return
        _take(table)
    _next_target(table)


@compiled
def _pay(table: Record) -> None:
    payer, receiver = table.seats[table.target], table.seats[table.active]
    from_sets = False
    for number in range(table.basket_size):
        card, at = table.basket[number], table.basket_at[number]
        if t.ACTION_OF[card] == t.LAY:
            _receive(receiver, card, payer.sets[at].colour)
        else:
            to_bank(receiver, card, 1)
        if at == NONE:
            to_bank(payer, card, -1)
        else:
            take_out(payer.sets[at], card)
            from_sets = True
    table.basket_size = 0
    if from_sets:
        settle(payer)
        recount(receiver)
    _next_target(table)


@compiled
def _fill_basket_if_forced(table: Record) -> bool:
    """Put all that the payer has into the basket and return true, unless the debt can be covered with less."""
    payer = table.seats[table.target]
    spare = payer.cash + payer.worth - table.debt
    if spare >= t.MOST_VALUE:
        return False
    for card in range(t.CARD_COUNT):
        for _ in range(payer.bank[card]):
            to_basket(table, card, NONE)
    for at in range(payer.set_count):
        group = payer.sets[at]
        for place in range(group.size):
            if group.cards[place] != t.ANY_WILD:
                to_basket(table, group.cards[place], at)
        for building in range(group.house + group.hotel):
            to_basket(table, t.HOTEL_CARD if building else t.HOUSE_CARD, at)
    for number in range(table.basket_size):
        if t.VALUE[table.basket[number]] <= spare:
            table.basket_size = 0
            return False
    return True


@compiled
def _play_card(table: Record, play: Record) -> None:
    seat, action = table.seats[table.active], play.action
    _spend(table, play.card)
    if action == t.BANK:
        to_bank(seat, play.card, 1)
    elif action == t.PASS_GO:
        draw(table, seat, 2, table.seat_count + table.active)
        table.discards[play.card] += 1
    elif action >= t.RENT:
        _demand(table, play)
    else:
        if action == t.LAY:
            put(seat, play.card, play.colour, play.at)
        elif action == t.HOUSE:
            seat.sets[play.at].house = 1
        else:
            seat.sets[play.at].hotel = 1
        recount(seat)


@compiled
def act(table: Record, play: Record) -> None:
    """Make one legal move and no more. A payment or a discard is of the basket's cards.

    A turn that ends is left in the discard phase, even with nothing to discard, so that its position can be valued.
    """
    seat, action = table.seats[asked(table)], play.action
    if action == t.END_TURN:
        table.phase, table.plays_left = t.DISCARDING, 0
    elif action == t.MOVE:
        table.moves_left -= 1
        put(seat, play.own, play.colour, play.at)
        take_out(seat.sets[play.own_at], play.own)
        settle(seat)
    elif action == t.SAY_NO:
        from_hand(seat, t.NO_CARD)
        table.discards[t.NO_CARD] += 1
        table.refusals += 1
    elif action == t.ACCEPT:
        _accept(table)
    elif action == t.PAY:
        _pay(table)
    elif action == t.DISCARD:
        for number in range(table.basket_size):
            from_hand(seat, table.basket[number])
            table.discards[table.basket[number]] += 1
        table.basket_size = 0
    else:
        _play_card(table, play)


@compiled
def plainly(table: Record, action: int) -> Record:
    """Return the table's own `move`, set to an action that needs no other field."""
    table.move[0].action = action
    return table.move[0]


@compiled
def is_turn_over(table: Record) -> bool:
    return bool(table.phase == t.DISCARDING and table.seats[table.active].hand_size <= HAND_LIMIT)


@compiled
def forced_action(table: Record) -> int:
    """Return the action of the only move that there is, or `NONE`. A forced payment is left in the basket."""
    seat = table.seats[asked(table)]
    if table.phase == t.PLAYING and not (table.plays_left and seat.hand_size) and not can_move(table):
        return t.END_TURN
    if table.phase == t.RESPONDING and not seat.hand[t.NO_CARD]:
        return t.ACCEPT
    return t.PAY if table.phase == t.PAYING and _fill_basket_if_forced(table) else NONE


@compiled
def perform(table: Record, play: Record) -> None:
    """Make a legal move, then go on until someone has a choice."""
    act(table, play)
    while table.phase != t.OVER:
        if is_turn_over(table):
            next_turn(table)
        elif table.phase == t.PLAYING and table.seats[table.active].complete >= SETS_TO_WIN:
            table.phase, table.winner = t.OVER, table.active
        else:
            action = forced_action(table)
            if action == NONE:
                return
            act(table, plainly(table, action))
