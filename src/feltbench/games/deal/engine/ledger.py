"""A ledger follows where every card lies from the events alone, for pictures and for scoring."""

from feltbench.core import Event
from feltbench.games.deal.engine.cards import DECK, UNSEEN, less
from feltbench.games.deal.engine.observation import sets_of
from feltbench.games.deal.engine.state import Player

_FROM_HAND = ("bank", "lay", "build", "action", "just_say_no")


class Ledger:
    def __init__(self, seats: int) -> None:
        self.players = [Player() for _ in range(seats)]
        self.deck_size = len(DECK)
        self.turn = 0
        self.active = 0

    def follow(self, event: Event) -> None:
        kind, facts = event.kind, event.data
        if kind == "turn":
            self.turn, self.active = facts["number"], facts["seat"]
        elif kind == "reshuffle":
            self.deck_size = len(facts["cards"])
        elif kind == "draw":
            self.deck_size -= facts["count"]
            self.players[facts["seat"]].hand += (UNSEEN,) * facts["count"]
        elif kind == "drawn":
            player = self.players[facts["seat"]]
            player.hand = (*player.hand[: -len(facts["cards"])], *facts["cards"])
        for card in shown_from_hand(event):
            player = self.players[facts["seat"]]
            player.hand = less(player.hand, card if card in player.hand else UNSEEN)
        for seen in facts.get("holdings", ()):
            player = self.players[seen["seat"]]
            player.bank, player.sets = tuple(seen["bank"]), sets_of(seen)


def shown_from_hand(event: Event) -> list[str]:
    """Return the cards that leave the hand of the event's seat."""
    if event.kind in _FROM_HAND:
        return [event.data["card"], *["double_rent"] * event.data.get("double", 0)]
    return list(event.data["cards"]) if event.kind == "discard" else []
