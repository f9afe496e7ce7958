"""This module lists every legal move, for bots, for people, and to know which actions are open."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from feltbench.core import Move
from feltbench.games.deal.engine.cards import ANY_RENT, CARDS, COLOURS, PROPERTIES, RENTS, VALUE, in_order
from feltbench.games.deal.engine.payments import cheapest, payable
from feltbench.games.deal.engine.sets import NEW_SET, Held, Sets, address, homes, loose, properties, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, Play, Player, State


def _banks(state: State, player: Player) -> Iterator[Play]:
    return (Play("bank", card) for card in dict.fromkeys(player.hand) if card in CARDS and card not in PROPERTIES)


def _lays(state: State, player: Player) -> Iterator[Play]:
    for card in dict.fromkeys(player.hand):
        if card in PROPERTIES:
            for colour in CARDS[card].colours:
                for at in homes(player.sets, card, colour):
                    yield Play("lay", card, at, colour)


@lru_cache(maxsize=1024)
def _moves(sets: Sets) -> tuple[Play, ...]:
    colours = [group.colour for group in sets]
    return tuple(
        Play("move", at=at, colour=colour, own=own)
        for own in properties(sets)
        for colour in CARDS[own.card].colours
        if colour != colours[own.at] or colours.count(colour) > 1
        for at in homes(sets, own.card, colour, own.at)
    )


def _rents(state: State, player: Player) -> Iterator[Play]:
    most_doubles = min(player.hand.count("double_rent"), state.plays_left - 1)
    for card in dict.fromkeys(player.hand):
        if card in RENTS:
            for at, group in enumerate(player.sets):
                if group.colour in CARDS[card].colours and group.rent:
                    for target in state.opponents if card == ANY_RENT else (None,):
                        for double in range(most_doubles + 1):
                            yield Play("rent", card, at, target=target, double=double)


def _plain(card: str, state: State, player: Player) -> Iterator[Play]:
    yield Play(card, card)


def _debts(state: State, player: Player) -> Iterator[Play]:
    return (Play("debt_collector", "debt_collector", target=target) for target in state.opponents)


def _sly_deals(state: State, player: Player) -> Iterator[Play]:
    for target in state.opponents:
        for theirs in loose(state.players[target].sets):
            yield Play("sly_deal", "sly_deal", target=target, theirs=theirs)


def _forced_deals(state: State, player: Player) -> Iterator[Play]:
    offered = loose(player.sets)
    for target in state.opponents:
        for theirs in loose(state.players[target].sets):
            for own in offered:
                yield Play("forced_deal", "forced_deal", target=target, own=own, theirs=theirs)


def _deal_breakers(state: State, player: Player) -> Iterator[Play]:
    for target in state.opponents:
        for at, group in enumerate(state.players[target].sets):
            if group.complete:
                yield Play("deal_breaker", "deal_breaker", at, target=target)


def _buildings(card: str, state: State, player: Player) -> Iterator[Play]:
    return (Play(card, card, at) for at, group in enumerate(player.sets) if group.next_building == card)


_ANY_CARD = ("bank", "lay", "rent")
_TURN: dict[str, Callable[[State, Player], Iterator[Play]]] = {
    "bank": _banks,
    "lay": _lays,
    "rent": _rents,
    "pass_go": partial(_plain, "pass_go"),
    "birthday": partial(_plain, "birthday"),
    "debt_collector": _debts,
    "sly_deal": _sly_deals,
    "forced_deal": _forced_deals,
    "deal_breaker": _deal_breakers,
    "house": partial(_buildings, "house"),
    "hotel": partial(_buildings, "hotel"),
}
_OTHER_PHASES = {"respond": ("just_say_no", "accept"), "pay": ("pay",), "discard": ("discard",)}


def can_move(state: State) -> bool:
    return state.moves_left > 0 and bool(_moves(state.players[state.active].sets))


def open_actions(state: State) -> tuple[str, ...]:
    """Return the actions that have at least one legal move."""
    if state.phase != "play":
        return _OTHER_PHASES[state.phase]
    player = state.players[state.active]
    actions = []
    if state.plays_left and player.hand:
        actions = [
            action
            for action, plays in _TURN.items()
            if (action in player.hand or action in _ANY_CARD) and any(plays(state, player))
        ]
    return (*actions, "move", "end_turn") if can_move(state) else (*actions, "end_turn")


def plays_of(state: State, action: str) -> Iterator[Play]:
    """Yield an open action's legal moves. Payments and discards are too many to list, and get their default."""
    if action in _TURN:
        return _TURN[action](state, state.players[state.active])
    if action == "move":
        return iter(_moves(state.players[state.active].sets))
    return iter([Play(action, action) if action == "just_say_no" else default_play(state)])


def all_plays(state: State) -> list[Play]:
    return [play for action in open_actions(state) for play in plays_of(state, action)]


def default_play(state: State) -> Play:
    """Skip the turn, accept the action, pay the least (bank first), or discard the lowest values."""
    player = state.players[state.asked]
    if state.phase == "pay":
        return Play("pay", cards=cheapest(payable(player), state.debt))
    if state.phase == "discard":
        return discarding(player, VALUE.__getitem__)
    return Play("accept" if state.phase == "respond" else "end_turn")


def discarding(player: Player, worth: Callable[[str], float]) -> Play:
    """Return the discard that keeps the cards of most worth."""
    return Play("discard", cards=tuple(map(Held, sorted(in_order(player.hand), key=worth)[:-HAND_LIMIT])))


def as_move(state: State, play: Play) -> Move:
    """Put a play in the words that a player uses."""
    sets = state.players[state.asked].sets
    move: Move = {"action": play.action}
    if play.action in _ANY_CARD:
        move["card"] = play.card
    elif play.action == "move":
        move["card"] = address(sets, play.own, properties(sets))
    elif play.action in ("pay", "discard"):
        everywhere = properties(sets)
        move["cards"] = [address(sets, held, everywhere) for held in play.cards]
    if play.target is not None:
        move["player"] = play.target + 1
        their_sets = state.players[play.target].sets
        if play.theirs.card:
            move["take"] = address(their_sets, play.theirs, loose(their_sets))
        if play.own.card:
            move["give"] = address(sets, play.own, loose(sets))
        if play.action == "deal_breaker":
            sets = their_sets
    if play.at != NEW_SET or play.colour:
        move["set"] = play.colour if play.at == NEW_SET else set_name(sets, play.at)
    if play.action == "lay" and play.card in COLOURS and len(homes(sets, play.card, play.colour)) == 1:
        del move["set"]
    if play.double:
        move["double"] = play.double
    return move


def eligible(state: State) -> list[Held]:
    """Return the cards that a payment or a discard is chosen from."""
    player = state.players[state.asked]
    return payable(player) if state.phase == "pay" else list(map(Held, player.hand))


def eligible_names(state: State) -> list[str]:
    names: list[str] = as_move(state, Play(state.phase, cards=tuple(eligible(state))))["cards"]
    return names
