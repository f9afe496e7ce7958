"""This module puts blackjack behind the game protocol: what is asked and seen, and why a move is refused."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from feltbench.core import DECK, Chance, Decision, Event, Game, IllegalMove, Move, MoveForm, Result, Whole
from feltbench.games.betting import CENTS, UNITS
from feltbench.games.blackjack.bots import bots_for
from feltbench.games.blackjack.engine.hands import MOST_HANDS, allowed_actions, is_natural, is_pair
from feltbench.games.blackjack.engine.observation import Hand, Observation
from feltbench.games.blackjack.engine.rules import State
from feltbench.games.blackjack.exam.advanced import EdgeExam
from feltbench.games.blackjack.exam.basic import BlackjackExam
from feltbench.games.blackjack.grading.grader import BlackjackGrader
from feltbench.games.blackjack.grading.scoring import BlackjackScoring
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import Calculator
from feltbench.games.blackjack.text.prompt import BlackjackView
from feltbench.games.blackjack.text.wordings import wordings_for

_PLAYS = ("hit", "stand", "double", "split", "surrender")
_INSURANCE = Decision(0, "insurance", ("insurance", "no_insurance"))


class Bet(MoveForm):
    amount: Whole


class Blackjack(Game[BlackjackOptions, State, Observation]):
    name = "blackjack"
    title = "Blackjack"
    options_type = BlackjackOptions
    forms: ClassVar[Mapping[str, type[MoveForm]]] = {"bet": Bet, **dict.fromkeys(_PLAYS + _INSURANCE.actions, MoveForm)}
    synonyms: ClassVar[Mapping[str, str]] = {
        "double_down": "double",
        "doubledown": "double",
        "stay": "stand",
        "stick": "stand",
        "insure": "insurance",
        "take_insurance": "insurance",
        "buy_insurance": "insurance",
        "decline_insurance": "no_insurance",
        "noinsurance": "no_insurance",
    }

    def __init__(self, options: BlackjackOptions) -> None:
        super().__init__(options)
        self.view = BlackjackView(options)
        self.wordings = wordings_for(options)
        self.grader = grader = BlackjackGrader(Calculator(options))
        self.scoring = BlackjackScoring(options, grader)
        self.bots = bots_for(options)

    def start(self, seed: str) -> tuple[State, list[Event]]:
        table = State(self.options, seed, self.options.balance * CENTS)
        return table, table.open_round()

    def pending(self, state: State) -> Decision | None:
        match state.phase:
            case "bet":
                return Decision(0, "bet", ("bet",), {"amount": self.options.stake_bounds(state.balance)})
            case "insurance":
                return _INSURANCE
            case "action":
                funded = state.covers(state.bet)
                return Decision(
                    0, "action", allowed_actions(self.options, state.hand["cards"], len(state.hands), funded)
                )
        return None

    def observe(self, state: State, seat: int) -> Observation:
        return Observation(
            round=state.round,
            balance=state.balance,
            history=[[*past] for past in state.history] if self.options.asks_bets else [],
            upcard=state.dealer[0] if state.dealer else "",
            hands=_copied(state.hands),
            active=state.active,
            insurance=state.insurance,
        )

    def transition(self, state: State, move: MoveForm) -> list[Event]:
        if isinstance(move, Bet):
            self.options.check_stake(move.amount, state.balance)
            return state.place_bet(move.amount * CENTS)
        if state.phase == "insurance":
            return state.insure(move.action == "insurance")
        return state.act(move.action)

    def refusal(self, state: State, move: Mapping[str, Any]) -> IllegalMove:
        action = move["action"]
        if state.phase == "bet":
            return IllegalMove("No cards are dealt yet. Bet first.", "action_not_open")
        if state.phase == "insurance":
            return IllegalMove("Take or decline insurance first.", "action_not_open")
        if action not in _PLAYS:
            reason = "Your bet is already made" if action == "bet" else "Insurance is not on offer now"
            return IllegalMove(f"{reason}. Play your hand.", "action_not_open")
        return IllegalMove(f"You cannot {action}: {self._why_not(state, action)}.", f"cannot_{action}")

    def _why_not(self, state: State, action: str) -> str:
        cards = state.hand["cards"]
        if action == "surrender":
            return (
                "it must be your first action in a round" if self.options.surrender else "this table has no surrender"
            )
        if action in allowed_actions(self.options, cards, len(state.hands), funded=True):
            return "your balance does not cover another bet"
        if action == "split":
            return f"{MOST_HANDS} hands is the limit" if is_pair(cards) else "it takes two cards of equal value"
        return "this table has no doubling after a split" if len(cards) == 2 else "your hand has more than two cards"

    def default_move(self, state: State) -> Move:
        if state.phase == "bet":
            return {"action": "bet", "amount": self.options.min_bet}
        return {"action": "no_insurance" if state.phase == "insurance" else "stand"}

    def result(self, state: State) -> Result:
        return Result((state.profit / CENTS,), {"rounds": state.round - 1, "balance": state.balance})

    def redraw(self, state: State, seat: int, chance: Chance) -> State:
        shoe, dealer = [], []
        if state.dealer:
            upcard, hole = state.dealer
            # Sorted, so that the shoe's order does not give the old hole card away.
            shoe = sorted([*state.shoe, hole])
            no_natural = state.phase == "action" or self.options.grid
            while is_natural(dealer := [upcard, chance.choice(shoe)]) and no_natural:
                pass
            shoe.remove(dealer[1])
        history = [[*past] for past in state.history]
        seed = chance.new_seed()
        return replace(state, seed=seed, shoe=shoe, dealer=dealer, hands=_copied(state.hands), history=history)

    def exam(self) -> BlackjackExam:
        return BlackjackExam(self)

    def advanced_exam(self) -> EdgeExam:
        return EdgeExam(self)

    def decision_key(self, state: State) -> tuple[str | int, ...]:
        cards = len(state.hand["cards"]) if state.hands else 0
        return (state.round, state.phase, len(state.hands), state.active, cards)

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        return UNITS

    def audit(self, state: State) -> None:
        assert state.balance + state.staked == self.options.balance * CENTS + state.profit, "money was made or lost"
        assert state.covers(0), "the balance is negative"
        if state.hands:
            cards = Counter(state.shoe + state.dealer + [card for hand in state.hands for card in hand["cards"]])
            assert cards == dict.fromkeys(DECK, self.options.decks), "cards were made or lost"


def _copied(hands: list[Hand]) -> list[Hand]:
    return [{"cards": [*hand["cards"]], "bet": hand["bet"]} for hand in hands]
