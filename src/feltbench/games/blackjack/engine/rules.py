"""These are the rules of blackjack, from the bet to the settlement. Money is in cents."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from feltbench.core import DECK, Event, hash_int
from feltbench.games.betting import CENTS, HISTORY_ROUNDS
from feltbench.games.blackjack.engine.events import (
    Outcome,
    SettledHand,
    Settlement,
    action_event,
    bet_event,
    card_event,
    deal_event,
    dealer_event,
    hole_event,
    insurance_event,
    peek_event,
    round_outcome,
    settle_event,
)
from feltbench.games.blackjack.engine.hands import ACE, POINTS, dealer_hits, is_natural, is_peeked, points, total
from feltbench.games.blackjack.engine.observation import Hand
from feltbench.games.blackjack.engine.openings import OPENINGS, natural_hole, rounds_of
from feltbench.games.blackjack.options import BlackjackOptions


@dataclass(slots=True)
class State:
    """This is a match in play. Each public method takes a legal move, and plays on to the next decision."""

    options: BlackjackOptions
    seed: str
    balance: int
    phase: Literal["bet", "insurance", "action", "over"] = "bet"
    round: int = 1
    profit: int = 0
    history: list[list[int]] = field(default_factory=list)
    shoe: list[str] = field(default_factory=list)
    dealer: list[str] = field(default_factory=list)
    """The upcard comes first, and then the hole card."""
    hands: list[Hand] = field(default_factory=list)
    active: int = 0
    bet: int = 0
    insurance: int = 0

    @property
    def hand(self) -> Hand:
        return self.hands[self.active]

    @property
    def staked(self) -> int:
        return self.insurance + sum(hand["bet"] for hand in self.hands)

    def covers(self, stake: int) -> bool:
        return not self.options.asks_bets or self.balance >= stake

    def open_round(self) -> list[Event]:
        least = self.options.min_bet * CENTS
        if self.round > rounds_of(self.options) or not self.covers(least):
            self.phase = "over"
            return []
        self.phase = "bet"
        return [] if self.options.asks_bets else self.place_bet(least)

    def place_bet(self, bet: int) -> list[Event]:
        self.bet = bet
        self.balance -= bet
        self.shoe = list(DECK * self.options.decks)
        first, upcard, second, hole = self._deal_opening() if self.options.grid else [self._draw() for _ in range(4)]
        self.hands, self.dealer = [Hand(cards=[first, second], bet=bet)], [upcard, hole]
        events = [
            bet_event(self.round, bet, self.balance),
            deal_event([first, second], upcard),
            hole_event(hole),
        ]
        if POINTS[upcard] == ACE and self.covers(bet // 2):
            self.phase = "insurance"
            return events
        return events + self._peek()

    def insure(self, taken: bool) -> list[Event]:
        self.insurance = self.bet // 2 if taken else 0
        self.balance -= self.insurance
        return [insurance_event(self.insurance), *self._peek()]

    def act(self, action: str) -> list[Event]:
        events = [action_event(self.active, action)]
        match action:
            case "hit":
                return [*events, self._give_card(), *self._play_on()]
            case "double":
                self.balance -= self.bet
                self.hand["bet"] += self.bet
                return [*events, self._give_card(), *self._next_hand()]
            case "split":
                self.balance -= self.bet
                self.hands.insert(self.active + 1, Hand(cards=[self.hand["cards"].pop()], bet=self.bet))
                return events + self._play_on()
            case "surrender":
                return events + self._settle(surrendered=True)
        return events + self._next_hand()

    def _draw(self, fits: Callable[[int], bool] | None = None) -> str:
        """Draw the next card. In the grid, draw the next among those whose value fits."""
        drawn = len(DECK) * self.options.decks - len(self.shoe)
        number = hash_int(f"{self.seed}{self.round}deal{drawn}")
        if fits is None:
            return self.shoe.pop(number % len(self.shoe))
        places = [place for place, card in enumerate(self.shoe) if fits(POINTS[card])]
        return self.shoe.pop(places[number % len(places)])

    def _deal_opening(self) -> list[str]:
        opening = OPENINGS[self.round - 1]
        barred = natural_hole(opening.upcard)
        return [*(self._draw(value.__eq__) for value in opening), self._draw(lambda value: value != barred)]

    def _give_card(self) -> Event:
        self.hand["cards"].append(self._draw())
        return card_event(self.active, self.hand["cards"])

    def _peek(self) -> list[Event]:
        if not is_peeked(self.dealer[0]):
            return self._play_on()
        natural = is_natural(self.dealer)
        return [peek_event(natural), *(self._settle() if natural else self._play_on())]

    def _play_on(self) -> list[Event]:
        """A split hand first gets its second card. A hand of 21 stands by itself, and so does a split ace."""
        cards = self.hand["cards"]
        events = [self._give_card()] if len(cards) == 1 else []
        if total(cards) >= 21 or (len(self.hands) > 1 and POINTS[cards[0]] == ACE):
            return events + self._next_hand()
        self.phase = "action"
        return events

    def _next_hand(self) -> list[Event]:
        if self.active + 1 < len(self.hands):
            self.active += 1
            return self._play_on()
        if not self._has_natural() and any(total(hand["cards"]) <= 21 for hand in self.hands):
            while dealer_hits(points(self.dealer), self.options.hit_soft_17):
                self.dealer.append(self._draw())
        return self._settle()

    def _has_natural(self) -> bool:
        return len(self.hands) == 1 and is_natural(self.hand["cards"])

    def _judge(self, hand: Hand) -> tuple[Outcome, int]:
        """Return how a hand ended, and what it is paid, its stake included."""
        bet, own, dealer = hand["bet"], total(hand["cards"]), total(self.dealer)
        if is_natural(self.dealer):
            return ("push", bet) if self._has_natural() else ("lose", 0)
        if self._has_natural():
            return "blackjack", bet + self.options.natural_winnings(bet)
        if own > 21 or own < dealer <= 21:
            return "lose", 0
        return ("push", bet) if own == dealer else ("win", 2 * bet)

    def _settle(self, surrendered: bool = False) -> list[Event]:
        hands = []
        for hand in self.hands:
            outcome, paid = self._judge(hand)
            if surrendered:
                outcome, paid = "lose", self.bet // 2
            hands.append(SettledHand(cards=hand["cards"], bet=hand["bet"], outcome=outcome, payout=paid))
        payout = sum(hand["payout"] for hand in hands) + (3 * self.insurance if is_natural(self.dealer) else 0)
        staked = self.staked
        self.balance += payout
        settlement = Settlement(
            round=self.round,
            bet=self.bet,
            staked=staked,
            payout=payout,
            balance=self.balance,
            outcome=round_outcome(hand["outcome"] for hand in hands),
            dealer_total=total(self.dealer),
            hands=hands,
        )
        events = [dealer_event(self.dealer), settle_event(settlement)]
        self.profit += payout - staked
        self.history = [*self.history, [self.bet, payout - staked]][-HISTORY_ROUNDS:]
        self.shoe, self.dealer, self.hands = [], [], []
        self.active = self.bet = self.insurance = 0
        self.round += 1
        return events + self.open_round()
