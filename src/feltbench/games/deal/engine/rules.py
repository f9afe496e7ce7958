"""These rules say what each legal move does, and how play goes on from one decision to the next."""

from collections.abc import Callable
from typing import Any

from feltbench.core import Chance
from feltbench.games.deal.engine.cards import DECK, FIXED_DEBTS, PROPERTIES, in_order, less
from feltbench.games.deal.engine.legal_moves import can_move
from feltbench.games.deal.engine.payments import has_choice, payable
from feltbench.games.deal.engine.sets import BANK, Held, complete_colours, replaced, with_property, without
from feltbench.games.deal.engine.state import HAND_LIMIT, OPENING_HAND, PLAYS, SETS_TO_WIN, Demand, Play, Player, State
from feltbench.games.deal.options import DealOptions


class Log:
    """A log is told what happens. This one forgets it, for bots that look ahead."""

    def public(self, kind: str, changed: tuple[int, ...] = (), **facts: Any) -> None:
        """Note what everyone sees. `changed` has the seats whose bank or sets are no longer as they were."""

    def private(self, kind: str, seat: int, **facts: Any) -> None:
        """Note something that only this seat sees."""


def new_game(options: DealOptions, seed: str) -> State:
    deck = tuple(Chance(seed, "deck").shuffled(DECK))
    return State(options, seed, [Player() for _ in range(options.seats)], deck)


def deal(state: State, log: Log) -> None:
    for seat in range(len(state.players)):
        _draw(state, seat, OPENING_HAND, log)
    _next_turn(state, log)


def perform(state: State, play: Play, log: Log) -> None:
    """Make a legal move, then go on until someone has a choice."""
    act(state, play, log)
    while state.phase != "over":
        if state.phase == "play" and has_won(state.players[state.active]):
            _win(state, log)
        elif (forced := forced_play(state)) is not None:
            act(state, forced, log)
        else:
            return


def act(state: State, play: Play, log: Log) -> None:
    """Make one legal move and no more."""
    _EFFECTS[play.action](state, play, log)


def has_won(player: Player) -> bool:
    return len(player.sets) >= SETS_TO_WIN and len(complete_colours(player.sets)) >= SETS_TO_WIN


def forced_play(state: State) -> Play | None:
    """Return the only move that there is, or None if there is a choice. Nobody is asked for a forced move."""
    player = state.players[state.asked]
    if state.phase == "respond":
        return None if "just_say_no" in player.hand else Play("accept")
    if state.phase == "pay":
        means = payable(player)
        return None if has_choice(means, state.debt) else Play("pay", cards=tuple(means))
    if state.phase == "play" and not (state.plays_left and player.hand) and not can_move(state):
        return Play("end_turn")
    return None


# A turn


def _next_turn(state: State, log: Log) -> None:
    if state.turn == state.options.max_turns:
        state.phase = "over"
        log.public("no_winner", turns=state.turn)
        return
    state.turn += 1
    state.phase, state.plays_left, state.moves_left = "play", PLAYS, state.options.max_moves
    log.public("turn", seat=state.active, number=state.turn)
    player = state.players[state.active]
    if has_won(player):
        _win(state, log)
    else:
        _draw(state, state.active, 2 if player.hand else OPENING_HAND, log)


def _win(state: State, log: Log) -> None:
    state.phase, state.winner = "over", state.active
    log.public("win", seat=state.active, colours=complete_colours(state.players[state.active].sets))


def _draw(state: State, seat: int, count: int, log: Log) -> None:
    drawn, state.deck = state.deck[:count], state.deck[count:]
    if drawn:
        state.players[seat].hand += drawn
        log.public("draw", seat=seat, count=len(drawn))
        log.private("drawn", seat, cards=list(drawn))
    if len(drawn) < count and state.discards:
        cards = in_order(state.discards)
        state.reshuffles += 1
        state.deck, state.discards = tuple(Chance(state.seed, "reshuffle", state.reshuffles).shuffled(cards)), ()
        log.public("reshuffle", cards=cards)
        _draw(state, seat, count - len(drawn), log)


def _end_turn(state: State, play: Play, log: Log) -> None:
    if len(state.players[state.active].hand) > HAND_LIMIT:
        state.phase = "discard"
    else:
        _next_turn(state, log)


def _discard(state: State, play: Play, log: Log) -> None:
    player, cards = state.players[state.active], [held.card for held in play.cards]
    for card in cards:
        player.hand = less(player.hand, card)
    state.discards += tuple(cards)
    log.public("discard", seat=state.active, cards=cards)
    _next_turn(state, log)


# Plays that touch nobody else


def _spend(state: State, card: str) -> Player:
    """Each card that leaves the hand uses one play."""
    player = state.players[state.active]
    player.hand = less(player.hand, card)
    state.plays_left -= 1
    return player


def _bank(state: State, play: Play, log: Log) -> None:
    _spend(state, play.card).bank += (play.card,)
    log.public("bank", (state.active,), seat=state.active, card=play.card)


def _lay(state: State, play: Play, log: Log) -> None:
    player = _spend(state, play.card)
    player.sets = with_property(player.sets, play.card, play.colour, play.at)
    log.public("lay", (state.active,), seat=state.active, card=play.card, colour=play.colour)


def _build(state: State, play: Play, log: Log) -> None:
    player = _spend(state, play.card)
    group = player.sets[play.at]
    player.sets = replaced(player.sets, play.at, group._replace(buildings=(*group.buildings, play.card)))
    log.public("build", (state.active,), seat=state.active, card=play.card, colour=group.colour)


def _pass_go(state: State, play: Play, log: Log) -> None:
    _spend(state, play.card)
    log.public("action", seat=state.active, card=play.card)
    _draw(state, state.active, 2, log)
    # Discarded last, so that a reshuffle cannot hand it straight back.
    state.discards += (play.card,)


def _move(state: State, play: Play, log: Log) -> None:
    player, card = state.players[state.active], play.own.card
    was = player.sets[play.own.at].colour
    state.moves_left -= 1
    player.sets = with_property(player.sets, card, play.colour, play.at)
    fallen = _give_up(player, [play.own])
    log.public("move", (state.active,), seat=state.active, card=card, was=was, colour=play.colour, fallen=fallen)


def _give_up(player: Player, leaving: list[Held]) -> list[str]:
    """Take cards from a player's sets. Return the buildings that fall, which go to their owner's bank."""
    player.sets, fallen = without(player.sets, leaving)
    player.bank += fallen
    return list(fallen)


# Actions against other players


def _demand(state: State, play: Play, log: Log) -> None:
    player, debt = state.players[state.active], FIXED_DEBTS.get(play.action, 0)
    for card in (play.card, *["double_rent"] * play.double):
        _spend(state, card)
        state.discards += (card,)
    targets = state.opponents if play.target is None else (play.target,)
    their_sets = state.players[targets[0]].sets
    facts: dict[str, Any] = {"debt": debt} if debt else {}
    if play.action == "rent":
        debt = player.sets[play.at].rent * 2**play.double
        facts = {"debt": debt, "colour": player.sets[play.at].colour, "double": play.double}
    elif play.action == "deal_breaker":
        facts = {"colour": their_sets[play.at].colour}
    elif play.action == "sly_deal":
        facts = {"take": play.theirs.card}
    elif play.action == "forced_deal":
        facts = {"take": play.theirs.card, "give": play.own.card}
    state.phase, state.demand = "respond", Demand(play, targets, debt)
    log.public("action", seat=state.active, card=play.card, targets=list(targets), **facts)


def _just_say_no(state: State, play: Play, log: Log) -> None:
    assert state.demand is not None
    seat = state.asked
    state.players[seat].hand = less(state.players[seat].hand, play.card)
    state.discards += (play.card,)
    state.demand = state.demand._replace(refusals=state.demand.refusals + 1)
    log.public("just_say_no", seat=seat, card=play.card, counter=state.demand.refusals > 1)


def _accept(state: State, play: Play, log: Log) -> None:
    """Accepting logs nothing of its own, so holding back a Just Say No looks the same as having none."""
    assert state.demand is not None
    action, target = state.demand.play, state.demand.targets[0]
    if state.demand.refusals % 2:
        log.public("blocked", seat=target, card=action.card)
    elif state.demand.debt:
        state.phase = "pay"
        return
    elif action.action == "deal_breaker":
        _take_set(state, action, target, log)
    else:
        _take_property(state, action, target, log)
    _next_target(state)


def _next_target(state: State) -> None:
    assert state.demand is not None
    play, targets, debt, _ = state.demand
    if len(targets) > 1 and not has_won(state.players[state.active]):
        state.phase, state.demand = "respond", Demand(play, targets[1:], debt)
    else:
        state.phase, state.demand = "play", None


def _take_set(state: State, play: Play, target: int, log: Log) -> None:
    victim = state.players[target]
    group = victim.sets[play.at]
    victim.sets = victim.sets[: play.at] + victim.sets[play.at + 1 :]
    state.players[state.active].sets += (group,)
    cards = [*group.cards, *group.buildings]
    log.public("take", (state.active, target), seat=state.active, target=target, cards=cards)


def _take_property(state: State, play: Play, target: int, log: Log) -> None:
    """Carry out a Sly Deal or a Forced Deal. A wild keeps its colour."""
    taker, victim = state.players[state.active], state.players[target]
    colour = victim.sets[play.theirs.at].colour
    _give_up(victim, [play.theirs])
    given = {}
    if play.action == "forced_deal":
        victim.sets = with_property(victim.sets, play.own.card, taker.sets[play.own.at].colour)
        _give_up(taker, [play.own])
        given = {"give": play.own.card}
    taker.sets = with_property(taker.sets, play.theirs.card, colour)
    log.public("take", (state.active, target), seat=state.active, target=target, cards=[play.theirs.card], **given)


def _pay(state: State, play: Play, log: Log) -> None:
    """Properties go to the receiver's properties, and all else to its bank. There is no change."""
    seat = state.asked
    payer, receiver = state.players[seat], state.players[state.active]
    for card, at in play.cards:
        if at == BANK:
            payer.bank = less(payer.bank, card)
        if card in PROPERTIES:
            receiver.sets = with_property(receiver.sets, card, payer.sets[at].colour)
        else:
            receiver.bank += (card,)
    from_sets = [held for held in play.cards if held.at != BANK]
    fallen = _give_up(payer, from_sets) if from_sets else []
    cards = [held.card for held in play.cards]
    log.public("pay", (seat, state.active), seat=seat, target=state.active, debt=state.debt, cards=cards, fallen=fallen)
    _next_target(state)


_EFFECTS: dict[str, Callable[[State, Play, Log], None]] = {
    "bank": _bank,
    "lay": _lay,
    "house": _build,
    "hotel": _build,
    "pass_go": _pass_go,
    "move": _move,
    **dict.fromkeys(("rent", "birthday", "debt_collector", "sly_deal", "forced_deal", "deal_breaker"), _demand),
    "just_say_no": _just_say_no,
    "accept": _accept,
    "pay": _pay,
    "end_turn": _end_turn,
    "discard": _discard,
}
