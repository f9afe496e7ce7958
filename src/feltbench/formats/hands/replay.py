"""A recorded hand is played through the rules, one deed at a time, and its result is worked out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from feltbench.core import Event, Move, Result
from feltbench.core.errors import InputError
from feltbench.core.records import Step
from feltbench.formats.hands.notation import write_cards
from feltbench.formats.protocol import Unreadable
from feltbench.games.holdem.engine.observation import observe_hand
from feltbench.games.holdem.engine.pots import side_pots
from feltbench.games.holdem.engine.ranking import UNKNOWN
from feltbench.games.holdem.engine.rules import STREETS, Hand, Setup
from feltbench.games.holdem.game import open_actions
from feltbench.games.holdem.text.narration import chips, is_known

MALFORMED = "a missing or malformed field"
IMPOSSIBLE = "an action that is not possible"
UNFINISHED = "an unfinished hand"
LONGEST_NAME = 200
_OUT_OF_TURN = "an action out of turn"


class Replay:
    """Its methods raise `InputError` or `IllegalMove` where the record breaks the rules.

    Amounts count units of 10 to the minus `decimals`. `labels` name the players in errors, as the file does.
    """

    result: Result

    def __init__(self, setup: Setup, decimals: int, names: Sequence[str], labels: Sequence[str]) -> None:
        self.setup, self.decimals, self.names, self._labels = setup, decimals, names, labels
        self.opening: list[Event] = []
        self.steps: list[Step] = []
        self._holes: dict[int, list[str]] = {}
        self._dealt: set[str] = set()
        self._hand: Hand | None = None
        self._second_board: list[str] = []
        self._since_last_decision = self.opening
        self._has_unknown_stack = not is_known(max(setup.stacks))

    @property
    def hand(self) -> Hand:
        """Return the hand as it stands. The first use closes the deal and opens the betting."""
        if self._hand is None:
            holes = {seat: [*self._holes.get(seat, ()), UNKNOWN, UNKNOWN][:2] for seat in self.setup.order}
            self._hand, events = Hand.begin(self.setup, holes)
            self.record(events)
        return self._hand

    def record(self, events: list[Event]) -> None:
        """Add new events to the hand's record."""
        if self.decimals:
            for event in events:
                cast("dict[str, Any]", event.data)["decimals"] = self.decimals
        self._since_last_decision += events

    def deal_hole(self, seat: int, cards: list[str]) -> None:
        hole = self._holes.setdefault(seat, [])
        if self._hand:
            raise InputError("hole cards are dealt before the betting starts")
        if not cards or len(hole) + len(cards) > 2:
            raise InputError("each player gets two hole cards")
        self._take(cards)
        hole += cards

    def deal_board(self, cards: list[str]) -> None:
        hand = self.after_betting()
        if not hand.cards_due:
            raise InputError("no more board cards are due")
        if len(cards) != hand.cards_due:
            raise InputError("the flop is three cards, and the turn and river are one each")
        self._take(cards)
        self.record(hand.deal_board(cards))

    def deal_second_board(self, cards: list[str]) -> None:
        """Run an all-in's board again, for half of each pot. `cards` has all five, the shared ones too."""
        hand = self.after_betting()
        shared = next((place for place, card in enumerate(cards) if card not in hand.board[place : place + 1]), 5)
        last_street = hand.actions[-1].street if hand.actions else "preflop"
        if len(hand.board) != 5 or len(cards) != 5 or self._second_board or len(hand.live) < 2:
            raise InputError("a second board has five cards, and follows the first one's river")
        if last_street in [street for size, street in STREETS.items() if size > shared]:
            raise InputError("the two boards must share the cards that were dealt before the betting ended")
        self._take(cards[shared:])
        self._second_board = cards

    def turn_of(self, seat: int) -> Hand:
        """Return the hand, if this seat is the one to act."""
        hand = self.hand
        if not hand.waiting:
            raise Unreadable("the betting round is over", _OUT_OF_TURN)
        if seat != hand.waiting[0]:
            raise Unreadable(f"it is {self._labels[hand.waiting[0]]}'s turn", _OUT_OF_TURN)
        return hand

    def act(self, seat: int, action: str, total: int = 0) -> None:
        """Play a `fold`, a `call`, which may be a check, or a `raise` to `total`."""
        hand = self.turn_of(seat)
        seen = cast("dict[str, Any]", observe_hand(hand, seat, [0] * len(hand.stacks), ()))
        street, bounds = hand.street, seen["raise_to"]
        actions = open_actions(hand, seen["to_call"], bool(bounds))
        if self._has_unknown_stack:
            seen |= {"stacks": _if_known(seen["stacks"]), "raise_to": bounds and _if_known(bounds)}
        move: Move
        if action == "fold":
            move, events = {"action": "fold"}, hand.fold()
        elif action == "call":
            move, events = {"action": actions[1]}, hand.check_or_call()
        else:
            if bounds and not bounds[0] <= total <= bounds[1]:
                least, most = (chips(bound, self.decimals) for bound in bounds)
                raise Unreadable(f"the total to raise to must be from {least} to {most}", "a raise of an illegal size")
            move, events = {"action": "raise", "raise_amount": total}, hand.raise_to(total)
        since = self._since_last_decision = []
        self.steps.append(Step(len(self.steps), seat, street, actions, seen, move, since, None))
        self.record(events)

    def after_betting(self) -> Hand:
        """Return the hand, if no one has yet to act. A record may leave out a check that was no choice."""
        hand = self.hand
        if hand.waiting and hand.has_no_choice():
            self.record(hand.check_or_call())
        if hand.waiting:
            raise Unreadable(f"{self._labels[hand.waiting[0]]} has yet to act", _OUT_OF_TURN)
        return hand

    def muck(self, seat: int) -> None:
        hand = self._at_showdown(seat)
        self.record([hand.muck(seat)] if seat in hand.live else [])

    def show(self, seat: int, cards: list[str]) -> None:
        """Turn a seat's cards face up. `cards` need name only those that are not yet known."""
        hand = self._at_showdown(seat)
        dealt = [card for card in hand.holes[seat] if card != UNKNOWN]
        new = [card for card in cards if card not in (*dealt, UNKNOWN)]
        if len(cards) > 2 or len(dealt) + len(new) > 2:
            raise InputError(f"{self._labels[seat]} was dealt {write_cards(hand.holes[seat])}")
        self._take(new)
        if new:
            hand.holes[seat] = [*dealt, *new, UNKNOWN][:2]
        self.record([hand.show(seat)])

    def finish(self) -> dict[int, int]:
        """Pay the pots and set `result`. Return what each winner takes from them."""
        try:
            hand = self.after_betting()
            if hand.cards_due and len(hand.live) - len(hand.mucked) > 1:
                raise InputError("the board is not complete")
        except InputError as error:
            raise Unreadable(f"the actions stop before the hand is over: {error}", UNFINISHED) from None
        if len(hand.live) > 1:
            self._check_decidable(hand)
        self.record(events := hand.settle(self._second_board))
        unit = 10**self.decimals
        stacks = [stack / unit if stack is not None and self.decimals else stack for stack in _if_known(hand.stacks)]
        won = [end - start for start, end in zip(self.setup.stacks, hand.stacks, strict=True)]
        payoffs = tuple([amount / unit for amount in won] if self.decimals else won)
        self.result = Result(payoffs, {"hands": 1, "stacks": stacks})
        taken: Counter[int] = Counter()
        for win in (event.data for event in events if event.kind == "win"):
            taken[win["seat"]] += win["amount"]
        return taken

    def _take(self, cards: list[str]) -> None:
        for card in cards:
            if card in self._dealt and card != UNKNOWN:
                raise Unreadable(f"{write_cards([card])} is dealt twice", "a card that is dealt twice")
            self._dealt.add(card)

    def _at_showdown(self, seat: int) -> Hand:
        hand = self.after_betting()
        if not hand.betting_is_over:
            raise InputError("cards are shown or mucked only once the betting is over")
        if seat in hand.mucked:
            raise InputError(f"{self._labels[seat]} has already mucked")
        return hand

    def _check_decidable(self, hand: Hand) -> None:
        """Check that each pot has a known hand. Cards that stay unknown lose to any that are known."""
        for pot in side_pots(hand.paid, hand.live, hand.dead):
            claimants = [seat for seat in pot.seats if seat not in hand.mucked]
            if len(claimants) > 1 and all(UNKNOWN in hand.holes[seat] + hand.board for seat in claimants):
                players = " and ".join(self._labels[seat] for seat in claimants)
                problem = f"the showdown between {players} cannot be decided, because its cards are unknown"
                raise Unreadable(problem, "a showdown with no known hand")


def _if_known(amounts: list[int]) -> list[int | None]:
    return [amount if is_known(amount) else None for amount in amounts]
