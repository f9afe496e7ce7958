"""This module rebuilds a blackjack match from its rows."""

from collections import Counter
from collections.abc import Sequence

from feltbench.core import Event, Move, Result
from feltbench.core.errors import InputError, brief
from feltbench.core.records import Step
from feltbench.formats.casino.blackjack_cells import (
    read_action,
    read_actions,
    read_cards,
    read_outcome,
    read_split_hands,
)
from feltbench.formats.casino.columns import Round, Row, attempts_of
from feltbench.games.betting import CENTS, HISTORY_ROUNDS
from feltbench.games.blackjack import Blackjack
from feltbench.games.blackjack.engine.events import (
    Settlement,
    action_event,
    bet_event,
    card_event,
    deal_event,
    insurance_event,
    settle_event,
)
from feltbench.games.blackjack.engine.hands import ACE, MOST_HANDS, POINTS, allowed_actions, points, total
from feltbench.games.blackjack.engine.observation import Hand, Observation
from feltbench.games.blackjack.engine.openings import in_shoe

NEEDED = ("hand_cards", "dealer_upcard", "valid_actions")
_INSURANCE = ("insurance", "no_insurance")


class _Replay:
    """A replay follows one round's rows to recover what the player saw, since its other split hands bear on values."""

    def __init__(self, game: Blackjack, round_: Round, bet: int, history: list[list[int]], steps: list[Step]) -> None:
        self.options = game.options
        self.round = round_
        self.bet = bet
        self.history = history
        self.steps = steps
        self.opening_balance = self.balance = round_.cents(round_.decisions[0], "balance_before")
        self.endings = max((read_split_hands(row) for row in (round_.ending, *round_.decisions)), key=len)
        self.upcard = ""
        self.hands: list[Hand] = []
        self.active = self.insurance = 0
        self.decisions: Counter[int] = Counter()
        self.last_action = ""
        self.events: list[Event] = []
        """These are the latest step's events, which grow as later rows show what followed it."""

    def _add_step(self, row: Row, kind: str, actions: tuple[str, ...], move: Move) -> None:
        seen = Observation(
            round=self.round.number,
            balance=self.balance,
            history=self.history,
            upcard=self.upcard,
            hands=[Hand(cards=hand["cards"], bet=hand["bet"]) for hand in self.hands],
            active=self.active,
            insurance=self.insurance,
        )
        self.events = []
        self.steps.append(Step(len(self.steps), 0, kind, actions, seen, move, self.events, None, attempts_of(row)))

    def place_bet(self, row: Row) -> None:
        amount = self.bet / CENTS if self.bet % CENTS else self.bet // CENTS
        self._add_step(row, "bet", ("bet",), {"action": "bet", "amount": amount})
        self.balance -= self.bet
        self.events.append(bet_event(self.round.number, self.bet, self.balance))

    def decide(self, row: Row) -> None:
        action, cards = read_action(row["action"]), read_cards(row["hand_cards"])
        if action not in Blackjack.forms or action == "bet":
            raise InputError(f"{brief(row['action'])} is not an action on a hand")
        if self.hands:
            self._turn_to(cards, action)
        else:
            self._deal(row, cards)
        self._check(action, cards)
        if action in _INSURANCE:
            self._add_step(row, "insurance", _INSURANCE, {"action": action})
            self.insurance = self.bet // 2 if action == "insurance" else 0
            self.balance -= self.insurance
            self.events.append(insurance_event(self.insurance))
            return
        by_the_rules = allowed_actions(self.options, cards, len(self.hands), funded=self.balance >= self.bet)
        self._add_step(row, "action", read_actions(row["valid_actions"]) or by_the_rules, {"action": action})
        self._act(action)

    def _deal(self, row: Row, cards: list[str]) -> None:
        upcards = read_cards(row["dealer_upcard"] or str(row["dealer_upcard_value"] or ""))
        if not upcards:
            raise InputError("dealer_upcard is empty")
        self.upcard, self.hands = upcards[0], [Hand(cards=cards, bet=self.bet)]
        self.events.append(deal_event(cards, self.upcard))

    def _check(self, action: str, cards: list[str]) -> None:
        seen = Counter(points([self.upcard, *cards]))
        if (
            len(cards) < 2
            or total(cards) > 21
            or any(seen[value] > in_shoe(value, self.options.decks) for value in seen)
        ):
            raise InputError(f"no decision is made on the hand {brief(' '.join(cards))}")
        if action in _INSURANCE and (POINTS[self.upcard] != ACE or len(cards) != 2):
            raise InputError("insurance needs an opening hand and an ace up")
        if action == "split" and (len(cards) != 2 or len(self.hands) == MOST_HANDS):
            raise InputError(f"a split needs two cards, and makes at most {MOST_HANDS} hands")

    def _act(self, action: str) -> None:
        hand = self.hands[self.active]
        self.events.append(action_event(self.active, action))
        self.decisions[self.active] += 1
        self.last_action = action
        if action in ("double", "split"):
            self.balance -= self.bet
        if action == "double":
            hand["bet"] += self.bet
        if action == "split":
            self.hands[self.active : self.active + 1] = [Hand(cards=[card], bet=self.bet) for card in hand["cards"]]

    def _turn_to(self, cards: list[str], action: str) -> None:
        """Move on to the hand that a row shows. Two cards after anything but a split begin a later hand."""
        finished = len(cards) == 2 and self.last_action not in ("", "split")
        while self.active + 1 < len(self.hands) and (finished or self._stood_by_itself(cards, action)):
            self._finish_hand()
            self.active += 1
            finished = False
        self._show(cards)

    def _stood_by_itself(self, cards: list[str], action: str) -> bool:
        """Say whether the split hand in turn drew to 21, so that the row with these cards is about a later one."""
        if len(self.hands[self.active]["cards"]) > 1 or self.active >= len(self.endings):
            return False
        ending = self.endings[self.active]
        if ending.decisions is not None:
            return ending.decisions <= self.decisions[self.active]
        resplit = action == "split" and cards[:1] == ending.cards[:1]
        return len(ending.cards) == 2 and total(ending.cards) == 21 and cards != ending.cards and not resplit

    def _finish_hand(self) -> None:
        if self.active < len(self.endings):
            known, final = self.hands[self.active]["cards"], self.endings[self.active].cards
            if final[: len(known)] == known:
                self._show(final)

    def _show(self, cards: list[str]) -> None:
        if cards and cards != self.hands[self.active]["cards"]:
            self.events.append(card_event(self.active, cards))
        self.hands[self.active]["cards"] = cards

    def settle(self, staked: int, payout: int) -> Settlement:
        while self.active < len(self.hands):
            self._finish_hand()
            self.active += 1
        ending = self.round.ending
        settled = [hand.settled for hand in self.endings if hand.settled]
        settlement = Settlement(
            round=self.round.number,
            bet=self.bet,
            staked=staked,
            payout=payout,
            balance=self.opening_balance + payout - staked,
            outcome=read_outcome(ending["outcome"], payout - staked),
            dealer_total=ending["dealer_final_value"] or None,
            hands=settled if len(settled) == len(self.hands) else [],
        )
        self.events.append(settle_event(settlement))
        return settlement


def _replay_round(game: Blackjack, round_: Round, history: list[list[int]], steps: list[Step]) -> Settlement | None:
    """Replay a round, or return None if it has nothing at stake, and so no return per unit of bet."""
    first, *plays = round_.decisions
    action = read_action(first["action"])
    if action == "pass" or (not first["bet_amount"] and not round_.ending["bet_total"]):
        return None
    if action != "bet":
        raise round_.fault(f"its first action is {brief(first['action'])}, and a round begins with a bet")
    bet = round_.cents(first, "bet_amount")
    if not bet:
        raise round_.fault("bet_amount is 0 on the row of its bet")
    replay = _Replay(game, round_, bet, history, steps)
    replay.place_bet(first)
    for row in plays:
        try:
            replay.decide(row)
        except InputError as error:
            raise round_.fault(f"{error} at step {row['step']}") from None
    return replay.settle(*round_.settlement())


def rebuild(game: Blackjack, rounds: Sequence[Round]) -> tuple[list[Event], list[Step], Result]:
    steps: list[Step] = []
    settlements: list[Settlement] = []
    for round_ in rounds:
        history = [[past["bet"], past["payout"] - past["staked"]] for past in settlements[-HISTORY_ROUNDS:]]
        if settlement := _replay_round(game, round_, history, steps):
            settlements.append(settlement)
    if not settlements:
        raise InputError("no round has a bet")
    profit = sum(past["payout"] - past["staked"] for past in settlements)
    return [], steps, Result((profit / CENTS,), {"rounds": len(settlements), "balance": settlements[-1]["balance"]})
