"""This module rates each seat's strength between turns. A softmax of the strengths gives the chances to win.

A strength is a weighted sum of features, in thousandths of a logit. It is all whole numbers, so every platform ranks
positions alike. scripts/train_deal_house.py fits the weights.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

from feltbench.games.deal.engine.cards import ANY_WILD, CARDS, COLOURS, PROPERTIES, RENTS, SET_SIZE, UNSEEN, VALUE, cash
from feltbench.games.deal.engine.sets import Sets
from feltbench.games.deal.engine.state import SETS_TO_WIN, Player

Features: TypeAlias = list[tuple[str, int]]
Weights: TypeAlias = Mapping[str, Mapping[str, int]]
"""Weights are kept by role, then by feature. The seat about to play has the role "next", and the others "waiting"."""

LOGIT = 1000
WEIGHTS_FILE = "weights.json"

_FAR = 3
_BANK_STEPS = (2, 5, 8, 12, 20)


def _class_of(card: str) -> str:
    if card in PROPERTIES and card != ANY_WILD:
        return "property" if card in COLOURS else "wild"
    return "money" if CARDS[card].kind == "money" else "rent" if len(CARDS[card].colours) == 2 else card


_CLASS = {card: f"hand_{_class_of(card)}" for card in CARDS}


class _Shape(NamedTuple):
    missing: dict[str, int]
    """This counts the cards that each colour's best set lacks."""
    rents: dict[str, int]
    complete: int
    loose_colours: frozenset[str]
    """These are the colours that a property outside a complete set can take."""


@lru_cache(maxsize=4096)
def _shape(sets: Sets) -> _Shape:
    missing: dict[str, int] = {}
    rents: dict[str, int] = {}
    loose: set[str] = set()
    for group in sets:
        colour = group.colour
        lacking = 0 if group.complete else max(1, SET_SIZE[colour] - len(group.cards))
        missing[colour] = min(missing.get(colour, lacking), lacking)
        rents[colour] = max(rents.get(colour, 0), group.rent)
        if lacking:
            loose.update(colour for card in group.cards for colour in CARDS[card].colours)
    return _Shape(missing, rents, min(SETS_TO_WIN, list(missing.values()).count(0)), frozenset(loose))


def _gaps(missing: Mapping[str, int]) -> str:
    """Say what the three nearest sets lack: "012" is one complete set, one that lacks a card and one that lacks two."""
    return "".join(map(str, sorted([*missing.values(), _FAR, _FAR, _FAR])[:SETS_TO_WIN]))


def _table_features(sets: Sets) -> Features:
    shape = _shape(sets)
    found = [(f"table_{_gaps(shape.missing)}", 1), ("best_rent", max(shape.rents.values(), default=0))]
    found += [(f"complete_{colour}", 1) for colour, lacking in shape.missing.items() if not lacking]
    for group in sets:
        kind = "complete" if group.complete else "loose"
        found.append(("properties", len(group.cards)))
        if shape.missing[group.colour]:
            found.append((f"loose_{group.colour}", len(group.cards)))
        found += [(f"{kind}_{_class_of(card)}", 1) for card in group.cards + group.buildings if card not in COLOURS]
    return [*found, ("constant", 1), ("one_short", list(shape.missing.values()).count(1))]


def _bank_features(total: int, cards: int, sets: int) -> Features:
    found = [(f"bank_to_{step}", min(total, step)) for step in _BANK_STEPS]
    return [*found, ("bank_cards", min(cards, 5)), ("unguarded_sets", max(0, 5 - total) * min(sets, 4))]


def _within_reach(shape: _Shape, hand: Sequence[str]) -> dict[str, int]:
    """Return what each colour would lack with the hand's properties laid, each wild where it helps most."""
    missing = dict(shape.missing)
    for card in sorted((card for card in hand if card in PROPERTIES), key=lambda card: len(CARDS[card].colours)):
        lacking, colour = min((missing.get(each, SET_SIZE[each]) or 9, each) for each in CARDS[card].colours)
        if missing.get(colour) != 0:
            missing[colour] = lacking - 1
    return missing


def _hand_features(sets: Sets, hand: tuple[str, ...]) -> Features:
    shape, unseen = _shape(sets), hand.count(UNSEEN)
    if hand and unseen == len(hand):
        return [("hidden_hand", 1), ("hidden_cards", unseen), (f"hidden_with_{shape.complete}_sets", unseen)]
    known = [card for card in hand if card != UNSEEN]
    rents = [max(shape.rents.get(colour, 0) for colour in CARDS[card].colours) for card in known if card in RENTS]
    return [
        *((_CLASS[card], 1) for card in known),
        # A card that is yet to be drawn is worth what a hidden card is.
        ("hidden_cards", unseen),
        (f"hidden_with_{shape.complete}_sets", unseen),
        (f"reach_{_gaps(_within_reach(shape, known))}", 1),
        ("hand_cash", sum(VALUE[card] for card in known if card not in PROPERTIES)),
        ("hand_empty", not hand),
        ("hand_over_4", max(0, len(hand) - 4)),
        ("rent_ready", min(8, max(rents, default=0))),
        ("double_ready", min(8, max(rents, default=0)) * ("double_rent" in hand)),
        ("guarded_sets", shape.complete * ("just_say_no" in hand)),
    ]


def _rivalry_features(players: Sequence[Player], seat: int, breakers: int) -> Features:
    """`breakers` is the number of Deal Breakers that are in a hand or in the draw pile."""
    hand, own = players[seat].hand, _shape(players[seat].sets)
    held = hand.count("deal_breaker")
    found = [("breakable_sets", min(own.complete, 2) * (breakers - held) * ("just_say_no" not in hand))]
    thieving = "sly_deal" in hand or "forced_deal" in hand
    if held or thieving:
        rivals = [_shape(player.sets) for other, player in enumerate(players) if other != seat]
        if held and any(rival.complete for rival in rivals):
            found.append((f"breaker_ready_with_{own.complete}_sets", 1))
        wanted = [colour for colour, lacking in own.missing.items() if lacking == 1]
        if thieving and any(not rival.loose_colours.isdisjoint(wanted) for rival in rivals):
            found.append((f"theft_ready_with_{own.complete}_sets", 1))
    return found


def features(players: Sequence[Player], seat: int, breakers: int) -> Features:
    player = players[seat]
    return [
        *_table_features(player.sets),
        *_bank_features(cash(player.bank), len(player.bank), len(player.sets)),
        *_hand_features(player.sets, player.hand),
        *_rivalry_features(players, seat, breakers),
    ]


def live_breakers(players: Sequence[Player], discards: Sequence[str]) -> int:
    gone = discards.count("deal_breaker") + sum(player.bank.count("deal_breaker") for player in players)
    return CARDS["deal_breaker"].copies - gone


class _Role:
    """A role sums the weights of `features`. It caches each part, since a search's positions share most of them."""

    def __init__(self, weights: Mapping[str, int]) -> None:
        self._weights = weights
        self._table = self._cached(_table_features)
        self._bank = self._cached(_bank_features)
        self._hand = self._cached(_hand_features)

    def _weigh(self, found: Features) -> int:
        weight = self._weights.get
        return sum([weight(name, 0) * amount for name, amount in found])

    def _cached(self, part: Callable[..., Features]) -> Callable[..., int]:
        def weighed(*arguments: Any) -> int:
            return self._weigh(part(*arguments))

        return lru_cache(maxsize=4096)(weighed)

    def strength(self, players: Sequence[Player], seat: int, breakers: int) -> int:
        player = players[seat]
        return (
            self._table(player.sets)
            + self._bank(cash(player.bank), len(player.bank), len(player.sets))
            + self._hand(player.sets, player.hand)
            + self._weigh(_rivalry_features(players, seat, breakers))
        )


class Values:
    def __init__(self, weights: Weights) -> None:
        self._next, self._waiting = _Role(weights["next"]), _Role(weights["waiting"])

    def strength(self, players: Sequence[Player], seat: int, next_seat: int, breakers: int) -> int:
        return (self._next if seat == next_seat else self._waiting).strength(players, seat, breakers)


@cache
def fitted() -> Values:
    return Values(json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")))
