"""A ledger follows a hand's events, for drawing, scoring and export. It keeps the books and judges nothing."""

from collections.abc import Iterable

from feltbench.core import Event
from feltbench.games.holdem.engine.ranking import UNKNOWN
from feltbench.games.holdem.engine.rules import Setup


def split_hands(events: Iterable[Event]) -> list[list[Event]]:
    hands: list[list[Event]] = []
    for event in events:
        if event.kind == "hand":
            hands.append([])
        hands[-1].append(event)
    return hands


class Ledger:
    def __init__(self, opening: Event) -> None:
        self.setup = Setup._make(opening.data[name] for name in Setup._fields)
        self.decimals: int = opening.data.get("decimals", 0)
        self.stacks = [*self.setup.stacks]
        self.bets = [0] * len(self.stacks)
        self.paid = [0] * len(self.stacks)
        self.dead = 0
        self.live = [*self.setup.order]
        self.holes = {seat: [UNKNOWN, UNKNOWN] for seat in self.live}
        self.board: list[str] = []

    @property
    def pot(self) -> int:
        return sum(self.setup.stacks) - sum(self.stacks)

    def follow(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "ante" if self.setup.dead_antes:
                self.stacks[data["seat"]] -= data["amount"]
                self.dead += data["amount"]
            case "ante":
                self.stacks[data["seat"]] -= data["amount"]
                self.paid[data["seat"]] += data["amount"]
            case "action" if data["action"] == "fold":
                self.live.remove(data["seat"])
            case "blind" | "action":
                self._bet(data["seat"], data["amount"])
            case "return":
                self._bet(data["seat"], -data["amount"])
            case "hole" | "show":
                self.holes[data["seat"]] = data["cards"]
            case "board":
                self.board = self.board + data["cards"]
                self.bets = [0] * len(self.bets)
            case "win":
                self.stacks[data["seat"]] += data["amount"]
                self.bets = [0] * len(self.bets)

    def _bet(self, seat: int, amount: int) -> None:
        self.stacks[seat] -= amount
        self.bets[seat] += amount
        self.paid[seat] += amount
