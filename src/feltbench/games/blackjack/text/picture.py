"""This module draws the blackjack table as a picture, from a match's events or from an exam's question."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from feltbench.core import DECK, FACE_DOWN, Area, Event, Face, Picture, Pile, card_face
from feltbench.games.betting import CENTS, counted, money, signed_money
from feltbench.games.blackjack.engine.hands import VALUE_NAMES, describe, total
from feltbench.games.blackjack.engine.observation import ExamObservation, HouseRules, ShoeObservation

_FACES = {card: card_face(card) for card in DECK}
_NO_DEALER = Area(title="Dealer")


@dataclass(slots=True)
class _Hand:
    cards: list[str]
    bet: int
    status: str = ""


@dataclass(slots=True)
class _Seat:
    balance: int
    hands: list[_Hand] = field(default_factory=list)
    active: int | None = None
    insurance: int = 0

    def follow(self, kind: str, data: Mapping[str, Any]) -> None:
        match kind:
            case "bet":
                self.balance, self.hands, self.active, self.insurance = data["balance"], [_Hand([], data["bet"])], 0, 0
            case "deal":
                self._turn_to(0).cards = data["cards"]
            case "insurance":
                self.insurance = data["stake"]
                self.balance -= self.insurance
            case "action":
                self._act(data["hand"], data["action"])
            case "card":
                self._turn_to(data["hand"]).cards = data["cards"]
            case "settle":
                self._settle(data)

    def _turn_to(self, place: int) -> _Hand:
        # An imported match may not have told of every hand.
        while len(self.hands) <= place:
            self.hands.append(_Hand([], self.hands[0].bet if self.hands else 0))
        self.active = place
        return self.hands[place]

    def _act(self, place: int, action: str) -> None:
        hand = self._turn_to(place)
        if action in ("double", "split"):
            self.balance -= hand.bet
        if action == "double":
            hand.bet *= 2
        if action == "split":
            self.hands[place : place + 1] = [replace(hand, cards=hand.cards[at : at + 1]) for at in (0, 1)]
        hand.status = {"stand": "stands", "double": "doubled", "surrender": "surrendered"}.get(action, "")

    def _settle(self, data: Mapping[str, Any]) -> None:
        for place, settled in enumerate(data["hands"]):
            hand = self._turn_to(place)
            hand.cards, hand.bet = settled["cards"] or hand.cards, settled["bet"]
            if hand.status != "surrendered":
                hand.status = "win" if settled["outcome"] == "blackjack" else settled["outcome"]
        self.balance, self.active = data["balance"], None

    def area(self) -> Area:
        split = len(self.hands) > 1
        piles = []
        for place, hand in enumerate(self.hands):
            in_play = split and place == self.active and not hand.status
            status = "in play" if in_play else hand.status
            words = (describe(hand.cards, split) if len(hand.cards) > 1 else "", money(hand.bet), status)
            piles.append(Pile(tuple(_FACES[card] for card in hand.cards), " · ".join(filter(None, words)), in_play))
        insured = f" · insurance {money(self.insurance)}" if self.insurance else ""
        return Area(tuple(piles), note=f"Balance {money(self.balance)}{insured}", seat=0)


def _dealer_area(cards: list[str], label: str) -> Area:
    faces = tuple(_FACES[card] for card in cards)
    return Area((Pile(faces if len(faces) > 1 else (*faces, FACE_DOWN), label),), title="Dealer")


def _shows(upcard: str) -> str:
    return f"shows {'an ace' if upcard.startswith('A') else total([upcard])}"


def draw_table(events: Iterable[Event], starting_dollars: int, rounds: int) -> Iterator[Picture]:
    seat = _Seat(starting_dollars * CENTS)
    own, dealer = seat.area(), _NO_DEALER
    dealer_cards: list[str] = []
    caption = ""
    for event in events:
        kind, data = event.kind, event.data
        match kind:
            case "bet":
                dealer, dealer_cards, caption = _NO_DEALER, [], f"Round {data['round']} of {rounds}"
            case "deal" | "hole":
                dealer_cards = [*dealer_cards[:1], data["card"]] if kind == "hole" else [data["upcard"]]
                dealer = _dealer_area(dealer_cards, _shows(dealer_cards[0]))
            case "peek":
                dealer = dealer._replace(note="Has blackjack" if data["natural"] else "No blackjack")
            case "dealer":
                dealer_cards = data["cards"]
                dealer = _dealer_area(dealer_cards, describe(dealer_cards))
            case "settle":
                caption = f"Round {data['round']} of {rounds}: {signed_money(data['payout'] - data['staked'])}"
                if len(dealer_cards) < 2 and data["dealer_total"] is not None:
                    dealer = dealer._replace(note=f"Finished on {data['dealer_total']}")
        if kind not in ("hole", "peek", "dealer"):
            seat.follow(kind, data)
            own = seat.area()
        yield Picture((dealer, own), caption)


def draw_question(observation: ExamObservation) -> Picture:
    cards, upcard, unseen = observation["cards"], observation["upcard"], observation["unseen"]
    hand = Pile(tuple(_FACES[card] for card in cards), describe(cards))
    areas = [_dealer_area([upcard], _shows(upcard)), Area((hand,), seat=0)]
    if unseen:
        areas.insert(1, Area((Pile(_counted_faces(unseen), f"{sum(unseen)} cards, with the hole card"),), "Unseen"))
    return Picture(tuple(areas), house_rules(observation["rules"]))


def draw_shoe(observation: ShoeObservation) -> Picture:
    shoe = observation["shoe"]
    return Picture((Area((Pile(_counted_faces(shoe), f"{sum(shoe)} cards"),), "Shoe"),), shoe_rules(observation))


def _counted_faces(counts: list[int]) -> tuple[Face, ...]:
    return tuple(Face(name, note=f"×{left}") for name, left in zip(VALUE_NAMES, counts, strict=True))


def house_rules(rules: HouseRules) -> str:
    """
    >>> house_rules(HouseRules(decks=1, hit_soft_17=True, double=False, double_after_split=False, surrender=True))
    '1 deck; dealer hits soft 17; no doubling; surrender allowed'
    """
    return f"{counted(rules['decks'], 'deck')}; {_rules_of_play(rules, rules['double'])}"


def shoe_rules(observation: ShoeObservation) -> str:
    return _rules_of_play(observation, double=True)


def _rules_of_play(rules: HouseRules | ShoeObservation, double: bool) -> str:
    after_split = "also" if rules["double_after_split"] else "but not"
    parts = (
        f"dealer {'hits' if rules['hit_soft_17'] else 'stands on'} soft 17",
        f"doubling allowed, {after_split} after a split" if double else "no doubling",
        "surrender allowed" if rules["surrender"] else "no surrender",
    )
    return "; ".join(parts)
