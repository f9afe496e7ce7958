"""The judge turns a well-formed move into a legal play, or says exactly why it is not one. It changes nothing.

A detail may be left out where only one reading exists.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from feltbench.core import IllegalMove, MoveForm
from feltbench.games.deal.engine import move_forms as forms
from feltbench.games.deal.engine.cards import ANY_RENT, ANY_WILD, CARDS, NO_BUILDINGS, PROPERTIES, RENTS, cash, in_order
from feltbench.games.deal.engine.payments import payable
from feltbench.games.deal.engine.sets import BANK, NEW_SET, Held, Sets, homes, of_colour, properties, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, PLAYS, Play, Player, State

T = TypeVar("T")

_ASKED_TO = {
    "play": "It is your turn, and nothing is being asked of you",
    "respond": "An action waits for your answer, which is just_say_no or accept",
    "pay": "The action against you stands, and you must pay",
    "discard": "Your plays are over, and you must discard",
}
_NEEDS = {
    "bank": "a card in your hand that is not a property",
    "lay": "a property in your hand",
    "move": "a wild on the table, or two sets of one colour",
    "rent": "a rent card, and a set of yours in a colour that it shows",
    "sly_deal": "an opponent's property outside a complete set",
    "forced_deal": "a property of yours and one of an opponent's, both outside complete sets",
    "deal_breaker": "an opponent with a complete set",
    "house": "a complete set with no house",
    "hotel": "a complete set with a house and no hotel",
}


def judge(state: State, move: MoveForm) -> Play:
    return _JUDGES.get(move.action, _without_fields)(state, state.players[state.asked], move)


def refusal(state: State, move: Mapping[str, Any]) -> IllegalMove:
    """Say why an action has no legal move now. The reason fits the move as it was written, if that can be read."""
    action, hand = move["action"], state.players[state.asked].hand
    if action == "just_say_no" and state.phase == "play":
        return IllegalMove("just_say_no only answers an action against you. It cannot be led.", "just_say_no_led")
    if state.phase != "play" or action in ("accept", "pay", "discard"):
        return IllegalMove(f"You cannot {action} now. {_ASKED_TO[state.phase]}.", "action_not_open")
    if action == "double_rent":
        return IllegalMove('double_rent goes only with a rent card: play rent with "double": 1.', "double_without_rent")
    if action == "move" and not state.moves_left:
        return IllegalMove(f"You may move properties only {state.options.max_moves} times a turn.", "no_moves_left")
    if action != "move" and not state.plays_left:
        return IllegalMove(f"You have made your {PLAYS} plays for this turn.", "no_plays_left")
    if action in CARDS and action not in hand:
        return _not_in_hand(action)
    try:
        judge(state, forms.FORMS[action].model_validate(move))
    except IllegalMove as error:
        if error.kind != "ambiguous":
            return error
    except ValidationError:
        pass
    return IllegalMove(f"You cannot {action} now: it needs {_NEEDS[action]}.", "action_not_open")


# Reading a move's parts


def _not_in_hand(card: str) -> IllegalMove:
    return IllegalMove(f"You have no {card} in your hand.", "card_not_in_hand")


def _require_in_hand(player: Player, card: str) -> None:
    if card not in player.hand:
        raise _not_in_hand(card)


def _only(readings: Sequence[T], field: str, name: Callable[[T], object] = str) -> T:
    if len(readings) > 1:
        raise IllegalMove(f'Say which in "{field}": {" or ".join(str(name(one)) for one in readings)}.', "ambiguous")
    return readings[0]


def _target(state: State, number: int | None) -> int:
    opponents = sorted(seat + 1 for seat in state.opponents)
    if number is not None and number not in opponents:
        listed = " or ".join(map(str, opponents))
        raise IllegalMove(f'Player {number} is not an opponent. "player" must be {listed}.', "bad_target")
    return (number or _only(opponents, "player")) - 1


def _named_sets(sets: Sets, name: str, owner: str = "You have") -> list[int]:
    """A bare colour may mean any set of that colour; with a number it means one."""
    colour, number = forms.split_set(name)
    found = of_colour(sets, colour)
    if not found:
        raise IllegalMove(f"{owner} no {colour} property.", "colour_not_owned")
    if number is not None and number > len(found):
        listed = " and ".join(set_name(sets, at) for at in found)
        raise IllegalMove(f"{owner} no set {name}, only {listed}.", "unknown_set")
    return found if number is None else [found[number - 1]]


def _places(sets: Sets, cards: Sequence[Held], address: str) -> list[Held]:
    """Return those of the cards that an address may mean."""
    card, _, place = address.partition("@")
    found = [held for held in cards if held.card == card]
    if not place or place == "bank":
        return [held for held in found if held.at == BANK] if place else found
    colour, number = forms.split_set(place)
    allowed = of_colour(sets, colour)
    return [held for held in found if held.at in (allowed[number - 1 : number] if number else allowed)]


def _one_place(sets: Sets, found: Sequence[Held], field: str) -> Held:
    different = {sets[held.at]: held for held in found}
    return _only(list(different.values()), field, lambda held: f"{held.card}@{set_name(sets, held.at)}")


def _on_table(sets: Sets, address: str, owner: str = "You have") -> list[Held]:
    found = _places(sets, properties(sets), address)
    if not found:
        raise IllegalMove(f"{owner} no property {address} on the table.", "card_not_on_table")
    return found


def _loose(sets: Sets, address: str, field: str, owner: str = "You have") -> Held:
    found = [held for held in _on_table(sets, address, owner) if not sets[held.at].complete]
    if not found:
        raise IllegalMove(f"{address} is in a complete set, so it cannot be taken or swapped.", "set_is_complete")
    return _one_place(sets, found, field)


def _home(sets: Sets, card: str, name: str | None, leaving: int | None = None) -> tuple[int, str]:
    """Return the set that a property joins, and its colour."""
    colours = CARDS[card].colours
    if name is None:
        name = _only([colour for colour in colours if homes(sets, card, colour, leaving)] or colours, "set")
    colour, number = forms.split_set(name)
    if colour not in colours:
        raise IllegalMove(f"{card} can only be {' or '.join(colours)}, not {colour}.", "wrong_colour")
    allowed = homes(sets, card, colour, leaving)
    if not allowed:
        raise IllegalMove(f"{card} is {colour} already, and no other {colour} set has room for it.", "no_room")
    if number is None or (allowed == [NEW_SET] and number == len(of_colour(sets, colour)) + 1):
        return allowed[0], colour
    [at] = _named_sets(sets, name)
    if at not in allowed:
        raise IllegalMove(f"{card} is in {name} already." if at == leaving else f"{name} is full.", "no_room")
    return at, colour


# The actions


def _without_fields(state: State, player: Player, move: MoveForm) -> Play:
    return Play(move.action, move.action if move.action in CARDS else "")


def _bank(state: State, player: Player, move: forms.CardForm) -> Play:
    _require_in_hand(player, move.card)
    if move.card in PROPERTIES:
        raise IllegalMove(f"{move.card} is a property, which cannot be banked. Lay it instead.", "property_banked")
    return Play("bank", move.card)


def _lay(state: State, player: Player, move: forms.LayForm) -> Play:
    _require_in_hand(player, move.card)
    if move.card not in PROPERTIES:
        raise IllegalMove(f"{move.card} is not a property, so it cannot be laid.", "wrong_card_type")
    return Play("lay", move.card, *_home(player.sets, move.card, move.set))


def _move(state: State, player: Player, move: forms.MovePropertyForm) -> Play:
    sets = player.sets
    found = _on_table(sets, move.card)
    if move.set and len(found) > 1:
        # A copy that lies at the destination already is not the one that is meant.
        there = _places(sets, found, f"{found[0].card}@{move.set}")
        found = [held for held in found if held not in there] or found
    own = _one_place(sets, found, "card")
    return Play("move", "", *_home(sets, own.card, move.set, own.at), own=own)


def _rent_card(player: Player, move: forms.RentForm) -> str:
    if move.card is not None:
        _require_in_hand(player, move.card)
        if move.card not in RENTS:
            raise IllegalMove(f"{move.card} is not a rent card.", "wrong_card_type")
        return move.card
    held = [card for card in dict.fromkeys(in_order(player.hand)) if card in RENTS]
    if not held:
        raise _not_in_hand("rent card")
    wanted = {forms.split_set(move.set)[0]} if move.set else {group.colour for group in player.sets}
    return _only([card for card in held if wanted.intersection(CARDS[card].colours)] or held[:1], "card")


def _rent(state: State, player: Player, move: forms.RentForm) -> Play:
    card, sets, double = _rent_card(player, move), player.sets, move.double or 0
    colours = CARDS[card].colours
    if move.set is None:
        found = [at for at, group in enumerate(sets) if group.colour in colours]
        if not found:
            raise IllegalMove(f"You have no property that {card} can charge for.", "colour_not_owned")
    elif forms.split_set(move.set)[0] in colours:
        found = _named_sets(sets, move.set)
    else:
        raise IllegalMove(f"{card} charges for {' or '.join(colours)}, not {move.set}.", "wrong_colour")
    earning = [at for at in found if sets[at].rent]
    if not earning:
        raise IllegalMove(f"A set of {ANY_WILD} cards alone earns no rent.", "no_rent")
    _only(list(dict.fromkeys(sets[at].colour for at in earning)), "set")
    if not 0 <= double <= CARDS["double_rent"].copies:
        raise IllegalMove('"double" is the number of double_rent cards that you add: 0, 1 or 2.', "malformed")
    if double > (held := player.hand.count("double_rent")):
        raise IllegalMove(f"You have {held} double_rent in your hand, not {double}.", "card_not_in_hand")
    if 1 + double > state.plays_left:
        reason = f"Rent with {double} double_rent takes {1 + double} plays, and you have {state.plays_left} left."
        raise IllegalMove(reason, "no_plays_left")
    target = _target(state, move.player) if card == ANY_RENT else None
    return Play("rent", card, max(earning, key=lambda at: sets[at].rent), target=target, double=double)


def _debt_collector(state: State, player: Player, move: forms.PlayerForm) -> Play:
    return Play(move.action, move.action, target=_target(state, move.player))


def _sly_deal(state: State, player: Player, move: forms.SlyDealForm) -> Play:
    target = _target(state, move.player)
    theirs = _loose(state.players[target].sets, move.take, "take", f"Player {target + 1} has")
    return Play(move.action, move.action, target=target, theirs=theirs)


def _forced_deal(state: State, player: Player, move: forms.ForcedDealForm) -> Play:
    return _sly_deal(state, player, move)._replace(own=_loose(player.sets, move.give, "give"))


def _complete(sets: Sets, name: str | None, owner: str = "You have") -> list[int]:
    found = [at for at in (_named_sets(sets, name, owner) if name else range(len(sets))) if sets[at].complete]
    if not found:
        raise IllegalMove(f"{owner} no complete {name + ' ' if name else ''}set.", "set_not_complete")
    return found


def _deal_breaker(state: State, player: Player, move: forms.DealBreakerForm) -> Play:
    target = _target(state, move.player)
    sets = state.players[target].sets
    at = _only(_complete(sets, move.set, f"Player {target + 1} has"), "set", lambda at: set_name(sets, at))
    return Play(move.action, move.action, at, target=target)


def _building(state: State, player: Player, move: forms.SetForm) -> Play:
    sets, card = player.sets, move.action
    complete = _complete(sets, move.set)
    ready = [at for at in complete if sets[at].next_building == card]
    if ready:
        return Play(card, card, _only(ready, "set", lambda at: set_name(sets, at)))
    group, name = sets[complete[0]], set_name(sets, complete[0])
    if group.colour in NO_BUILDINGS:
        raise IllegalMove(f"A {card} cannot go on a {group.colour} set.", "cannot_build")
    problem = f"has a {card} already" if card in group.buildings else "needs a house before a hotel"
    raise IllegalMove(f"Your {name} set {problem}.", "cannot_build")


def _paid(player: Player, left: list[Held], address: str, count: int) -> list[Held]:
    """Return the `count` cards that an address means. A banked building goes before one that stands on a set."""
    found = _places(player.sets, left, address)
    card = address.partition("@")[0]
    if card == ANY_WILD:
        raise IllegalMove(f"{ANY_WILD} has no value and cannot pay.", "any_wild_paid")
    if len(found) < count:
        reason = f"You have {len(found) or 'no'} {address} to pay with, and you named {count}."
        if card in player.hand:
            raise IllegalMove(f"{reason} Cards in your hand cannot pay.", "paid_from_hand")
        raise IllegalMove(reason, "card_not_on_table")
    if len(found) > count and found[count - 1].at != BANK:
        _one_place(player.sets, [held for held in found if held.at != BANK], "cards")
    return found[:count]


def _pay(state: State, player: Player, move: forms.PayForm) -> Play:
    left = payable(player)
    paid: list[Held] = []
    # The most exact addresses go first, which may leave a shorter one with only one reading.
    for address, count in sorted(Counter(move.cards).items(), key=lambda named: -len(named[0])):
        for held in _paid(player, left, address, count):
            left.remove(held)
            paid.append(held)
    total = cash(held.card for held in paid)
    if total < state.debt and left:
        raise IllegalMove(f"Those cards come to {total}M, and you owe {state.debt}M.", "underpayment")
    return Play("pay", cards=tuple(sorted(paid, key=payable(player).index)))


def _discard(state: State, player: Player, move: forms.DiscardForm) -> Play:
    for card, count in Counter(move.cards).items():
        _require_in_hand(player, card)
        if count > (held := player.hand.count(card)):
            raise IllegalMove(f"You have {held} {card} in your hand, not {count}.", "card_not_in_hand")
    surplus = len(player.hand) - HAND_LIMIT
    if len(move.cards) != surplus:
        raise IllegalMove(f"You must discard exactly {surplus}, not {len(move.cards)}.", "wrong_discard_count")
    return Play("discard", cards=tuple(map(Held, move.cards)))


_JUDGES: dict[str, Callable[[State, Player, Any], Play]] = {
    "bank": _bank,
    "lay": _lay,
    "move": _move,
    "rent": _rent,
    "debt_collector": _debt_collector,
    "sly_deal": _sly_deal,
    "forced_deal": _forced_deal,
    "deal_breaker": _deal_breaker,
    "house": _building,
    "hotel": _building,
    "pay": _pay,
    "discard": _discard,
}
