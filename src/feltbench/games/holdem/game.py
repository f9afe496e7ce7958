"""A match is hand after hand at one table, as a cash game or a freezeout."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import AliasChoices, Field

from feltbench.core import DECK, Chance, Decision, Event, Game, IllegalMove, Move, MoveForm, Result, Whole, hash_int
from feltbench.games.holdem.bots.scripted import SCRIPTED
from feltbench.games.holdem.engine.observation import Observation, observe_hand
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.exam.advanced.exam import HoldemAdvancedExam
from feltbench.games.holdem.exam.basic import HoldemExam
from feltbench.games.holdem.grading.grader import HouseGrader
from feltbench.games.holdem.grading.scoring import HoldemScoring
from feltbench.games.holdem.house.strategy import HOUSE_VERSION, house
from feltbench.games.holdem.options import HoldemOptions
from feltbench.games.holdem.text.narration import PastHand, recap
from feltbench.games.holdem.text.prompt import HoldemView
from feltbench.games.holdem.text.wordings import Brief, Prose

_HANDS_RECALLED = 5


class Raise(MoveForm):
    raise_amount: Whole = Field(validation_alias=AliasChoices("raise_amount", "amount", "raise_to"))


@dataclass(slots=True)
class State:
    seed: str
    net: list[int]
    busted_in_hand: list[int | None]
    big_blind_seat: int
    hand: Hand = field(init=False)
    to_come: list[str] = field(default_factory=list)
    """The board cards that are not dealt yet."""
    earlier: list[PastHand] = field(default_factory=list)
    decision: Decision | None = None


def _draw_cards(seed: str, hand_number: int, count: int) -> list[str]:
    """One hash is enough: a full table's 23 cards use under half of its bits."""
    bits, deck, cards = hash_int(f"{seed}:holdem:{hand_number}"), list(DECK), []
    for left in range(len(deck), len(deck) - count, -1):
        bits, place = divmod(bits, left)
        cards.append(deck.pop(place))
    return cards


def open_actions(hand: Hand, owed: int, may_raise: bool) -> tuple[str, ...]:
    """Return the actions of the seat to act, which has `owed` to call."""
    actions = ("fold", "call" if owed else "check")
    if may_raise:
        return (*actions, "raise", "all_in")
    # With no one left to raise, an all-in is a call: the rest would come straight back.
    all_in_calls = owed == hand.stacks[hand.waiting[0]] or (owed > 0 and hand.is_reopened())
    return (*actions, "all_in") if all_in_calls else actions


def _decision_in(hand: Hand) -> Decision:
    bounds = hand.raise_bounds()
    actions = open_actions(hand, hand.to_call(), bool(bounds))
    return Decision(hand.waiting[0], hand.street, actions, {"raise_amount": bounds} if bounds else {})


class Holdem(Game[HoldemOptions, State, Observation]):
    name = "holdem"
    title = "No-limit Texas Hold'em"
    bot_versions: ClassVar = {"house": HOUSE_VERSION}
    round_key = "hand"
    options_type = HoldemOptions
    forms: ClassVar = {"fold": MoveForm, "check": MoveForm, "call": MoveForm, "raise": Raise, "all_in": MoveForm}
    synonyms: ClassVar = {"bet": "raise", "raise_to": "raise", **dict.fromkeys(("allin", "shove", "jam"), "all_in")}

    def __init__(self, options: HoldemOptions) -> None:
        super().__init__(options)
        self.seats = options.seats
        self.view = HoldemView(options)
        self.wordings = {"brief": Brief(options), "prose": Prose(options)}
        self.grader = HouseGrader(options)
        self.scoring = HoldemScoring(options, self.grader)
        # The first bot is the default opponent, and only moves against the house can be graded.
        self.bots = {"house": house, **SCRIPTED} if self.seats == 2 else SCRIPTED

    def exam(self) -> HoldemExam:
        return HoldemExam(self)

    def advanced_exam(self) -> HoldemAdvancedExam:
        return HoldemAdvancedExam(self)

    def start(self, seed: str) -> tuple[State, list[Event]]:
        # The big blind moves on before each hand, which gives seat 0 the first button.
        state = State(seed, [0] * self.seats, [None] * self.seats, big_blind_seat=0 if self.seats == 2 else 1)
        return state, self._deal(state, 1) + self._play_on(state)

    def pending(self, state: State) -> Decision | None:
        return state.decision

    def decision_key(self, state: State) -> tuple[str | int, ...]:
        hand = state.hand
        return hand.setup.number, hand.street, sum(action.street == hand.street for action in hand.actions)

    def observe(self, state: State, seat: int) -> Observation:
        return observe_hand(state.hand, seat, state.net, [recap(past) for past in state.earlier])

    def name_action(self, decision: Decision, word: str) -> str:
        return "check" if word == "call" and "check" in decision.actions else self.synonyms.get(word, word)

    def refusal(self, state: State, move: Mapping[str, Any]) -> IllegalMove:
        if move["action"] == "check":
            return IllegalMove(f"You cannot check: it is {state.hand.to_call()} to call.", "check_facing_bet")
        return state.hand.why_no_raise()

    def transition(self, state: State, move: MoveForm) -> list[Event]:
        events = state.hand.play(move.action, move.raise_amount if isinstance(move, Raise) else None)
        return events + self._play_on(state)

    def default_move(self, state: State) -> Move:
        return {"action": "fold" if state.hand.to_call() else "check"}

    def result(self, state: State) -> Result:
        hand = state.hand
        data = {"hands": hand.setup.number, "stacks": [*hand.stacks], "busted_in_hand": [*state.busted_in_hand]}
        return Result(tuple(state.net), data)

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        # An imported hand may count hundredths, say.
        decimals = opening[0].data.get("decimals", 0)
        played = f"1/{10**decimals} chips" if decimals else "chips"
        return {"observation": played, "move": played, "payoff": "chips", "outcome": "chips"}

    def redraw(self, state: State, seat: int, chance: Chance) -> State:
        redrawn = deepcopy(state)
        hand = redrawn.hand
        hidden = [other for other in hand.holes if other != seat and other not in hand.shown]
        seen = {*hand.board, *(card for other in hand.holes if other not in hidden for card in hand.holes[other])}
        cards = chance.sample((card for card in DECK if card not in seen), 2 * len(hidden) + len(state.to_come))
        for other in hidden:
            hand.holes[other] = [cards.pop(), cards.pop()]
        redrawn.seed, redrawn.to_come = chance.new_seed(), cards
        return redrawn

    def audit(self, state: State) -> None:
        hand = state.hand
        cards = [*hand.board, *state.to_come, *(card for hole in hand.holes.values() for card in hole)]
        assert len(set(cards)) == len(cards) == 5 + 2 * len(hand.setup.order), "a card was lost or dealt twice"
        assert sum(hand.stacks) + sum(hand.paid) == self.seats * self.options.stack, "chips were made or lost"
        assert min(hand.stacks) >= 0 and sum(state.net) == 0, "a player paid with chips that it did not have"

    def _deal(self, state: State, number: int) -> list[Event]:
        options, seats = self.options, self.seats
        stacks = [options.stack + (net if options.format == "freezeout" else 0) for net in state.net]
        # The big blind moves to the next player and the button follows, so a bust makes no one skip or repeat it.
        onward = [seat % seats for seat in range(state.big_blind_seat + 1, state.big_blind_seat + 1 + seats)]
        playing = [seat for seat in onward if stacks[seat]]
        big, small = playing[0], playing[-1]
        state.big_blind_seat = big
        order = playing if len(playing) == 2 else [small, *playing[:-1]]
        blinds = [0] * seats
        blinds[small], blinds[big] = options.small_blind, options.big_blind
        antes = [options.ante if stack else 0 for stack in stacks]
        # Each card belongs to a board position or a seat, whoever is still playing.
        cards = _draw_cards(state.seed, number, 5 + 2 * seats)
        state.to_come = cards[:5]
        holes = {seat: cards[5 + 2 * seat : 7 + 2 * seat] for seat in order}
        setup = Setup(number, order, stacks, antes, blinds, options.big_blind, options.min_bet)
        state.hand, events = Hand.begin(setup, holes)
        return events

    def _play_on(self, state: State) -> list[Event]:
        """Deal, show and pay, until someone has a choice to make or the match is over."""
        events: list[Event] = []
        state.decision = None
        while True:
            hand = state.hand
            if hand.waiting:
                if not hand.has_no_choice():
                    state.decision = _decision_in(hand)
                    return events
                events += hand.check_or_call()
            elif len(hand.live) > 1 and not hand.shown and hand.betting_is_over:
                events += [hand.show(seat) for seat in hand.live]
            elif due := hand.cards_due:
                cards, state.to_come = state.to_come[:due], state.to_come[due:]
                events += hand.deal_board(cards)
            else:
                events += self._finish_hand(state)
                remaining = state.busted_in_hand.count(None)
                if hand.setup.number == self.options.hands or remaining <= max(self.options.elimination_count, 1):
                    return events
                events += self._deal(state, hand.setup.number + 1)

    def _finish_hand(self, state: State) -> list[Event]:
        hand = state.hand
        events = hand.settle()
        for seat in hand.setup.order:
            state.net[seat] += hand.stacks[seat] - hand.setup.stacks[seat]
            if self.options.format == "freezeout" and not hand.stacks[seat]:
                state.busted_in_hand[seat] = hand.setup.number
                events.append(Event("bust", {"seat": seat}))
        state.earlier = [*state.earlier, PastHand.of(hand)][-_HANDS_RECALLED:]
        return events
