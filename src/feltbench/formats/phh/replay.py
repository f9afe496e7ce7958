"""Plays a hand history through the rules, and works out its result."""

import re
from dataclasses import replace

from feltbench.core import Event, IllegalMove, Move, Result
from feltbench.core.errors import InputError, brief
from feltbench.core.formats import Unreadable
from feltbench.core.records import Step
from feltbench.formats.phh.fields import History, action_words, in_units, read_amount
from feltbench.formats.phh.notation import read_cards, write_cards
from feltbench.games.holdem.engine.observation import observe_hand
from feltbench.games.holdem.engine.pots import side_pots
from feltbench.games.holdem.engine.ranking import UNKNOWN
from feltbench.games.holdem.engine.rules import Hand
from feltbench.games.holdem.game import decision_in
from feltbench.games.holdem.text.narration import chips, is_known

_PLAYER = re.compile(r"p([1-9])")
_OUT_OF_TURN = "an action out of turn"


class Replay:
    """Raises `Unreadable` where the history breaks the rules."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.holes: dict[int, list[str]] = {}
        self.seen: set[str] = set()
        self.hand: Hand | None = None
        self.opening: list[Event] = []
        self.steps: list[Step] = []
        self.latest = self.opening
        """The events since the last decision."""
        for number, action in enumerate(history.actions, 1):
            try:
                self._play(action_words(action))
            except (InputError, IllegalMove) as error:
                reason = error.reason if isinstance(error, Unreadable) else "an action that is not possible"
                raise Unreadable(f"action {number}, {brief(action)}: {str(error).rstrip('.')}", reason) from None
        self.result = self._finish()

    def _play(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["d", "dh", player, *cards]:
                self._deal_hole(self._seat(player), read_cards("".join(cards)))
            case ["d", "db", *cards]:
                self._deal_board(read_cards("".join(cards)))
            case [player, "f" | "cc" as verb]:
                self._bet(self._seat(player), verb)
            case [player, "cbr", *amount]:
                self._bet(self._seat(player), "cbr", in_units(read_amount(" ".join(amount)), self.history.decimals))
            case [player, "sm", *cards]:
                self._show_or_muck(self._seat(player), "".join(cards))
            case _:
                raise InputError("this is not an action of no-limit Hold'em")

    def _seat(self, player: str) -> int:
        found, seats = _PLAYER.fullmatch(player), len(self.history.names)
        if not found or int(found[1]) > seats:
            raise InputError(f"the players are p1 to p{seats}")
        return int(found[1]) - 1

    def _record(self, events: list[Event]) -> None:
        decimals = self.history.decimals
        self.latest += (
            [replace(event, data={**event.data, "decimals": decimals}) for event in events] if decimals else events
        )

    def _take(self, cards: list[str]) -> None:
        for card in cards:
            if card in self.seen and card != UNKNOWN:
                raise Unreadable(f"{write_cards([card])} is dealt twice", "a card that is dealt twice")
            self.seen.add(card)

    def _deal_hole(self, seat: int, cards: list[str]) -> None:
        hole = self.holes.setdefault(seat, [])
        if self.hand:
            raise InputError("hole cards are dealt before the betting starts")
        if not cards or len(hole) + len(cards) > 2:
            raise InputError("each player gets two hole cards")
        self._take(cards)
        hole += cards

    def _begun(self) -> Hand:
        if self.hand is None:
            setup = self.history.setup
            holes = {seat: [*self.holes.get(seat, ()), UNKNOWN, UNKNOWN][:2] for seat in setup.order}
            self.hand, events = Hand.begin(setup, holes)
            self._record(events)
        return self.hand

    def _after_betting(self) -> Hand:
        """A history may leave out a check that was no choice."""
        hand = self._begun()
        if hand.waiting and hand.has_no_choice():
            self._record(hand.check_or_call())
        if hand.waiting:
            raise Unreadable(f"p{hand.waiting[0] + 1} has yet to act", _OUT_OF_TURN)
        return hand

    def _deal_board(self, cards: list[str]) -> None:
        hand = self._after_betting()
        if not hand.cards_due:
            raise InputError("no more board cards are due")
        if len(cards) != hand.cards_due:
            raise InputError("the flop is three cards, and the turn and river are one each")
        self._take(cards)
        self._record(hand.deal_board(cards))

    def _bet(self, seat: int, verb: str, total: int = 0) -> None:
        hand = self._begun()
        if not hand.waiting:
            raise Unreadable("the betting round is over", _OUT_OF_TURN)
        if seat != hand.waiting[0]:
            raise Unreadable(f"it is p{hand.waiting[0] + 1}'s turn", _OUT_OF_TURN)
        decision = decision_in(hand)
        seen = observe_hand(hand, seat, [0] * len(hand.stacks), [])
        observation = {**seen, "stacks": _if_known(seen["stacks"])}
        observation["raise_to"] = seen["raise_to"] and _if_known(seen["raise_to"])
        move: Move
        if verb == "f":
            move, events = {"action": "fold"}, hand.fold()
        elif verb == "cc":
            move, events = {"action": "call" if hand.to_call() else "check"}, hand.check_or_call()
        else:
            if (bounds := hand.raise_bounds()) and not bounds[0] <= total <= bounds[1]:
                least, most = (chips(bound, self.history.decimals) for bound in bounds)
                raise Unreadable(f"the total to raise to must be from {least} to {most}", "a raise of an illegal size")
            move, events = {"action": "raise", "raise_amount": total}, hand.raise_to(total)
        self.latest = []
        self.steps.append(
            Step(len(self.steps), seat, decision.kind, decision.actions, observation, move, self.latest, fallback=None)
        )
        self._record(events)

    def _show_or_muck(self, seat: int, text: str) -> None:
        hand = self._after_betting()
        if not hand.betting_is_over:
            raise InputError("cards are shown or mucked only once the betting is over")
        if seat in hand.mucked:
            raise InputError(f"p{seat + 1} has already mucked")
        if not text:
            self._record([hand.muck(seat)] if seat in hand.live else [])
            return
        dealt = [card for card in hand.holes[seat] if card != UNKNOWN]
        shown = [] if text == "-" else read_cards(text)
        new = [card for card in shown if card not in (*dealt, UNKNOWN)]
        if len(shown) > 2 or len(dealt) + len(new) > 2:
            raise InputError(f"p{seat + 1} was dealt {write_cards(hand.holes[seat])}")
        self._take(new)
        if new:
            hand.holes[seat] = [*dealt, *new, UNKNOWN][:2]
        self._record([hand.show(seat)])

    def _finish(self) -> Result:
        try:
            hand = self._after_betting()
            if hand.cards_due and len(hand.live) - len(hand.mucked) > 1:
                raise InputError("the board is not complete")
        except InputError as error:
            raise Unreadable(f"the actions stop before the hand is over: {error}", "an unfinished hand") from None
        _check_decidable(hand)
        self._record(hand.settle())
        history = self.history
        if history.recorded_stacks:
            recorded = [in_units(stack, history.decimals) for stack in history.recorded_stacks]
            # Rooms split an odd chip in different ways. A wider gap is rake, or a mistake in the file.
            pairs = zip(hand.stacks, recorded, strict=True)
            if any(abs(ours - theirs) > 1 for ours, theirs in pairs if is_known(ours) and is_known(theirs)):
                self._record([Event("recorded", {"stacks": recorded})])
        unit = 10**history.decimals
        stacks = [stack / unit if stack is not None and history.decimals else stack for stack in _if_known(hand.stacks)]
        won = [end - start for start, end in zip(history.setup.stacks, hand.stacks, strict=True)]
        payoffs = tuple(amount / unit if history.decimals else amount for amount in won)
        return Result(payoffs, {"hands": 1, "stacks": stacks})


def _if_known(amounts: list[int]) -> list[int | None]:
    return [amount if is_known(amount) else None for amount in amounts]


def _check_decidable(hand: Hand) -> None:
    """Cards that stay unknown lose to any that are known, but some must be known."""
    for pot in side_pots(hand.paid, hand.live, hand.dead):
        claimants = [seat for seat in pot.seats if seat not in hand.mucked]
        if len(claimants) > 1 and all(UNKNOWN in hand.holes[seat] + hand.board for seat in claimants):
            players = " and ".join(f"p{seat + 1}" for seat in claimants)
            problem = f"the showdown between {players} cannot be decided, because its cards are unknown"
            raise Unreadable(problem, "a showdown with no known hand")
