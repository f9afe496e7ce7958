"""This module draws the table as a picture: hands, banks and sets, the draw pile and the last card played."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from feltbench.core import FACE_DOWN, Area, Event, Face, Picture, Pile
from feltbench.games.deal.engine.cards import CARDS, SET_SIZE, UNSEEN, cash, in_order
from feltbench.games.deal.engine.ledger import Ledger, shown_from_hand
from feltbench.games.deal.engine.sets import PropertySet, complete_colours, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, Player, State
from feltbench.games.deal.text.guide import card_hint, card_title, set_title
from feltbench.games.deal.text.narration import plural

_PAINT = {
    "brown": "#8a5a3c",
    "light_blue": "#8fcbea",
    "pink": "#d9539f",
    "orange": "#f0902d",
    "red": "#d5312f",
    "yellow": "#f2d53c",
    "green": "#2b9a55",
    "dark_blue": "#2450a8",
    "railroad": "#33363b",
    "utility": "#b9c9a3",
}


@cache
def face_of(name: str) -> Face:
    if name == UNSEEN:
        return FACE_DOWN
    card = CARDS[name]
    if card.kind == "money":
        return Face(name)
    colours = tuple(_PAINT[colour] for colour in card.colours)
    return Face(card_title(name), note=f"{card.value}M", colours=colours, hint=card_hint(name))


@lru_cache(maxsize=4096)
def _set_pile(name: str, group: PropertySet) -> Pile:
    size = "complete" if group.complete else f"{len(group.cards)}/{SET_SIZE[group.colour]}"
    return Pile(
        tuple(map(face_of, group.cards + group.buildings)), f"{set_title(name).capitalize()} {size}, rent {group.rent}M"
    )


def _seat_area(seat: int, player: Player) -> Area:
    hand = Pile(tuple(map(face_of, in_order(player.hand))), f"Hand ({len(player.hand)})")
    bank = Pile(tuple(map(face_of, player.bank)), f"Bank {cash(player.bank)}M")
    sets = [_set_pile(set_name(player.sets, at), group) for at, group in enumerate(player.sets)]
    note = f"{len(complete_colours(player.sets))} of {SETS_TO_WIN} sets"
    return Area((hand, bank, *sets), note=note, seat=seat)


def _draw_pile(size: int) -> Pile:
    return Pile((FACE_DOWN,) if size else (), f"Draw pile ({size})")


def _demand_piles(state: State) -> Iterator[Pile]:
    if state.demand is None:
        return
    play, (target, *_), debt, refusals = state.demand
    ours, theirs = state.players[state.active].sets, state.players[target].sets
    charged = f" for {set_title(set_name(ours, play.at))}" if play.action == "rent" else ""
    yield Pile((face_of(play.card),), f"Played: {debt}M owed{charged}" if debt else "Played")
    if play.action == "deal_breaker":
        group = theirs[play.at]
        name = set_title(set_name(theirs, play.at))
        yield Pile(tuple(map(face_of, group.cards + group.buildings)), f"To be taken: the {name} set")
    for label, (card, at), sets in (("To be taken", play.theirs, theirs), ("To be given", play.own, ours)):
        if card:
            yield Pile((face_of(card),), f"{label}, from {set_title(set_name(sets, at))}")
    if refusals:
        yield Pile((face_of("just_say_no"),) * refusals, "Answered with")


def _asked(state: State) -> str:
    """Say what is asked, from the observation alone, which does not tell a response from a payment."""
    if state.demand:
        return f"a debt of {state.debt}M" if state.debt else "accept, or say no"
    surplus = len(state.players[state.asked].hand) - HAND_LIMIT
    over = f", and {plural(surplus, 'card')} over the hand limit" if surplus > 0 else ""
    return f"{plural(state.plays_left, 'play')} left{over}"


def picture_of(state: State) -> Picture:
    """Draw one position, with what its seat is asked: the plays left, the debt, or the cards that are at stake."""
    areas = [_seat_area(seat, player) for seat, player in enumerate(state.players)]
    middle = Area((_draw_pile(len(state.deck)), *_demand_piles(state)))
    return Picture((middle, *areas), f"Turn {state.turn}: {_asked(state)}")


def draw(seats: int, events: Iterable[Event]) -> Iterator[Picture]:
    ledger = Ledger(seats)
    areas = [_seat_area(seat, player) for seat, player in enumerate(ledger.players)]
    middle = Area()
    last = Pile((), "Last played")
    for event in events:
        ledger.follow(event)
        kind, facts = event.kind, event.data
        shown = shown_from_hand(event)
        changed = [seen["seat"] for seen in facts.get("holdings", ())]
        for seat in changed or ([facts["seat"]] if shown or kind in ("draw", "drawn") else []):
            areas[seat] = _seat_area(seat, ledger.players[seat])
        if shown:
            last = Pile(tuple(map(face_of, shown)), "Discarded" if kind == "discard" else "Last played")
        if shown or kind in ("draw", "reshuffle"):
            middle = Area((_draw_pile(ledger.deck_size), last))
        caption = f"Turn {ledger.turn}" if ledger.turn else "The deal"
        if kind == "win":
            areas = [area._replace(dimmed=area.seat != facts["seat"]) for area in areas]
            caption = f"Won on turn {ledger.turn}"
        elif kind == "no_winner":
            caption = f"Drawn after {plural(ledger.turn, 'turn')}"
        yield Picture((middle, *areas), caption)
