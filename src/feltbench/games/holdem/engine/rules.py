"""These are the rules of one hand. The caller supplies the cards, so a seeded table or a hand history drives it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from feltbench.core import Event, IllegalMove
from feltbench.games.holdem.engine.pots import Pot, share_out, side_pots
from feltbench.games.holdem.engine.ranking import UNKNOWN, category, hand_value

STREETS = {0: "preflop", 3: "flop", 4: "turn", 5: "river"}
"""The streets are keyed by the number of cards on the board."""


class Setup(NamedTuple):
    """This is a hand before any chip has moved. `stacks`, `antes` and `blinds` have an entry for every seat."""

    number: int
    order: list[int]
    """These are the seats dealt in, from the left of the button round to the button."""
    stacks: list[int]
    antes: list[int]
    blinds: list[int]
    """Straddles are here too. A negative blind is posted out of turn: it is a bet, but does not set who acts first."""
    big_blind: int
    min_bet: int
    dead_antes: bool = False
    """The antes all go to the main pot, as a big blind's ante does. Otherwise they are matched like bets."""


class Action(NamedTuple):
    street: str
    seat: int
    action: str
    amount: int
    """The action put in this many chips."""
    to: int
    """This is the seat's total bet on this street, afterwards."""
    all_in: bool


@dataclass(slots=True)
class Hand:
    setup: Setup
    stacks: list[int]
    bets: list[int]
    """These are the bets of this street."""
    paid: list[int]
    """This counts the whole hand, but for dead antes."""
    live: list[int]
    dead: int = 0
    holes: dict[int, list[str]] = field(default_factory=dict)
    shown: list[int] = field(default_factory=list)
    mucked: list[int] = field(default_factory=list)
    board: list[str] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)
    """These seats have still to act on this street, in turn."""
    level: int = 0
    """This is the bet to match."""
    full_raise: int = 0
    acted_at: dict[int, int] = field(default_factory=dict)
    """This gives the level that each seat left when it last acted on this street."""

    @classmethod
    def begin(cls, setup: Setup, holes: dict[int, list[str]]) -> tuple["Hand", list[Event]]:
        """Post the antes and blinds, deal the hole cards, and open the betting."""
        seats = len(setup.stacks)
        hand = cls(setup, [*setup.stacks], [0] * seats, [0] * seats, [*setup.order], holes=holes)
        events = [Event("hand", setup._asdict()), *hand._post_antes(), *hand._post_blinds()]
        events += [Event("hole", {"seat": seat, "cards": [*holes[seat]]}, (seat,)) for seat in setup.order]
        # A big blind that is all-in for less does not lower the price of a call.
        level = max(*setup.blinds, *hand.bets)
        return hand, events + hand._open_betting(hand._last_blind(), level)

    @property
    def street(self) -> str:
        return STREETS[len(self.board)]

    @property
    def cards_due(self) -> int:
        """Return how many board cards come next, once no one is waiting to act."""
        if len(self.live) == 1 or len(self.board) == 5:
            return 0
        return 1 if self.board else 3

    @property
    def betting_is_over(self) -> bool:
        return not self.waiting and (not self.cards_due or sum(self.stacks[seat] > 0 for seat in self.live) < 2)

    def to_call(self) -> int:
        seat = self.waiting[0]
        level = self.level if self._rival_has_chips(seat) else max(self.bets)
        return min(level - self.bets[seat], self.stacks[seat])

    def is_reopened(self) -> bool:
        """A seat that has acted may raise only if the bet has since gone up by a full raise, in one step or several."""
        seat = self.waiting[0]
        return seat not in self.acted_at or self.level - self.acted_at[seat] >= self.full_raise

    def raise_bounds(self) -> tuple[int, int] | None:
        """Return the least and most that the seat to act may raise to, if it may. Less than a full raise is all-in."""
        seat = self.waiting[0]
        most = self.bets[seat] + self.stacks[seat]
        if most <= self.level or not self.is_reopened() or self._deepest_rival(seat) <= self.level:
            return None
        return min(self.level + self.full_raise, most), most

    def why_no_raise(self) -> IllegalMove:
        if self.stacks[self.waiting[0]] <= self.to_call():
            reason = "a call already takes the whole stack"
        elif not self.is_reopened():
            reason = "an all-in of less than a full raise does not reopen the betting"
        else:
            reason = "no other player has chips to call it"
        return IllegalMove(f"A raise is not allowed: {reason}.", "raise_not_open")

    def has_no_choice(self) -> bool:
        """Say whether the seat to act owes nothing and has no one left to bet against."""
        return not self._rival_has_chips(self.waiting[0]) and not self.to_call()

    def play(self, action: str, total: int | None = None) -> list[Event]:
        """Play a move by its name in the game. `total` is that of a raise."""
        if total is not None:
            return self.raise_to(total)
        if action == "all_in" and (bounds := self.raise_bounds()):
            return self.raise_to(bounds[1])
        return self.fold() if action == "fold" else self.check_or_call()

    def fold(self) -> list[Event]:
        if self.has_no_choice():
            raise IllegalMove("There is no bet to fold to, and no one left to make one.")
        self.live.remove(self.waiting[0])
        return self._act("fold", 0)

    def check_or_call(self) -> list[Event]:
        owed = self.to_call()
        return self._act("call" if owed else "check", owed)

    def raise_to(self, total: int) -> list[Event]:
        bounds = self.raise_bounds()
        if bounds is None:
            raise self.why_no_raise()
        least, most = bounds
        if not least <= total <= most:
            raise IllegalMove(
                f"The total to raise to must be from {least} to {most}, not {total}.",
                "raise_too_small" if total < least else "raise_too_large",
            )
        seat = self.waiting[0]
        action = "raise" if self.level else "bet"
        self.full_raise = max(self.full_raise, total - self.level)
        self.level = total
        self.waiting = [seat, *(other for other in self._live_after(seat) if other != seat and self.stacks[other])]
        return self._act(action, total - self.bets[seat])

    def deal_board(self, cards: list[str]) -> list[Event]:
        self.board += cards
        return [Event("board", {"street": self.street, "cards": cards}), *self._open_betting(self.setup.order[-1], 0)]

    def show(self, seat: int) -> Event:
        self.shown.append(seat)
        return Event("show", {"seat": seat, "cards": [*self.holes[seat]]})

    def muck(self, seat: int) -> Event:
        """Give up any pot that another player contests."""
        self.mucked.append(seat)
        return Event("muck", {"seat": seat})

    def settle(self, second_board: Sequence[str] = ()) -> list[Event]:
        """Pay the pots. Any hand that is known and not mucked plays; a pot that all muck goes to the last to do so.

        A recorded all-in may have a `second_board`, which decides half of each pot.
        """
        pots = side_pots(self.paid, self.live, self.dead)
        self.paid, self.dead = [0] * len(self.paid), 0
        if not second_board:
            return self._award(pots, self.board)
        first = [Pot(amount - amount // 2, seats) for amount, seats in pots]
        second = [Pot(amount // 2, seats) for amount, seats in pots]
        rerun = Event("rerun", {"cards": [*second_board]})
        return [*self._award(first, self.board), rerun, *self._award(second, second_board)]

    def _award(self, pots: Sequence[Pot], board: Sequence[str]) -> list[Event]:
        values = {seat: self._showdown_value(seat, board) for seat in self.live}
        events = []
        for seat, amount in share_out(pots, values).items():
            self.stacks[seat] += amount
            made = category(values[seat]) if values[seat] >= 0 else None
            events.append(Event("win", {"seat": seat, "amount": amount, "hand": made}))
        return events

    def _showdown_value(self, seat: int, board: Sequence[str]) -> int:
        if seat in self.mucked:
            return self.mucked.index(seat) - len(self.mucked) - 1
        cards = [*self.holes[seat], *board]
        return -1 if len(self.live) == 1 or len(cards) < 7 or UNKNOWN in cards else hand_value(cards)

    def _post_antes(self) -> list[Event]:
        if not any(self.setup.antes):
            return []
        antes = [min(pair) for pair in zip(self.setup.antes, self.stacks, strict=True)]
        most = max(antes) if self.setup.dead_antes else sorted(antes)[-2]
        events = []
        for seat in self.setup.order:
            if amount := min(antes[seat], most):
                self.stacks[seat] -= amount
                if self.setup.dead_antes:
                    self.dead += amount
                else:
                    self.paid[seat] += amount
                events.append(Event("ante", {"seat": seat, "amount": amount, "all_in": not self.stacks[seat]}))
        return events

    def _post_blinds(self) -> list[Event]:
        order = self.setup.order
        events = []
        # A recorded hand may have no small blind, where the player who was due to post it has left.
        first = int(
            len(order) > 2 and self.setup.blinds[order[0]] == self.setup.big_blind > self.setup.blinds[order[1]]
        )
        # Heads-up, the button posts the small blind.
        for place, seat in enumerate(order[::-1] if len(order) == 2 else order, first):
            blind = self.setup.blinds[seat]
            if amount := min(abs(blind), self.stacks[seat]):
                self._pay(seat, amount)
                name = "blind" if blind < 0 else ("small blind", "big blind", "straddle")[min(place, 2)]
                data = {"seat": seat, "name": name, "amount": amount, "all_in": not self.stacks[seat]}
                events.append(Event("blind", data))
        return events

    def _last_blind(self) -> int:
        order, blinds = self.setup.order, self.setup.blinds
        if len(order) == 2 and blinds[order[0]] == blinds[order[1]] > 0:
            return order[0]
        return max(reversed(order), key=blinds.__getitem__)

    def _open_betting(self, after: int, level: int) -> list[Event]:
        self.level, self.full_raise, self.acted_at = level, self.setup.min_bet, {}
        self.waiting = [
            seat
            for seat in self._live_after(after)
            if self.stacks[seat] and self._deepest_rival(seat) > self.bets[seat]
        ]
        if len(self.waiting) == 1 and self.bets[self.waiting[0]] == max(self.bets):
            self.waiting = []
        return [] if self.waiting else self._close_betting()

    def _act(self, name: str, amount: int) -> list[Event]:
        seat = self.waiting.pop(0)
        self._pay(seat, amount)
        self.acted_at[seat] = self.level
        street, to, all_in = self.street, self.bets[seat], not self.stacks[seat]
        self.actions.append(Action(street, seat, name, amount, to, all_in))
        data = {"street": street, "seat": seat, "action": name, "amount": amount, "to": to, "all_in": all_in}
        events = [Event("action", data)]
        if len(self.live) == 1:
            self.waiting = []
        return events if self.waiting else events + self._close_betting()

    def _close_betting(self) -> list[Event]:
        """Chips that no one called go back."""
        *_, called, highest = sorted(self.bets)
        if not highest:
            return []
        seat = self.bets.index(highest)
        uncalled = highest - called if seat in self.live else 0
        self._pay(seat, -uncalled)
        self.bets = [0] * len(self.bets)
        return [Event("return", {"seat": seat, "amount": uncalled})] if uncalled else []

    def _pay(self, seat: int, amount: int) -> None:
        self.stacks[seat] -= amount
        self.bets[seat] += amount
        self.paid[seat] += amount

    def _live_after(self, seat: int) -> list[int]:
        order = self.setup.order
        start = order.index(seat) + 1
        return [other for other in order[start:] + order[:start] if other in self.live]

    def _deepest_rival(self, seat: int) -> int:
        """Return the most that any other live player can have bet by the end of this street."""
        most = 0
        for other in self.live:
            if other != seat and (total := self.bets[other] + self.stacks[other]) > most:
                most = total
        return most

    def _rival_has_chips(self, seat: int) -> bool:
        for other in self.live:  # noqa: SIM110 (a generator takes three times as long, at every turn)
            if other != seat and self.stacks[other]:
                return True
        return False
