"""These functions make the events of a match. All money is in cents.

A round's events come in the order of the constructors below. Scoring needs only each step's observation and the
`settle` events, and an imported match may leave out any event whose cards it does not know.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict

from feltbench.core import Event
from feltbench.games.blackjack.engine.observation import Hand

Outcome: TypeAlias = Literal["win", "lose", "push", "blackjack", "mixed"]
"""A surrender is `lose`. `mixed` is for a round whose split hands ended differently."""


class SettledHand(Hand):
    outcome: Outcome
    payout: int


class Settlement(TypedDict):
    round: int
    bet: int
    """This is the opening bet."""
    staked: int
    """This includes doubles, splits and insurance."""
    payout: int
    """This includes returned stakes and insurance."""
    balance: int
    outcome: Outcome
    dealer_total: int | None
    hands: list[SettledHand]
    """This may be empty in an imported match."""


def bet_event(number: int, bet: int, balance: int) -> Event:
    """A round begins. `balance` is what is left once the bet is on the table."""
    return Event("bet", {"round": number, "bet": bet, "balance": balance})


def deal_event(cards: Sequence[str], upcard: str) -> Event:
    return Event("deal", {"cards": list(cards), "upcard": upcard})


def hole_event(card: str) -> Event:
    return Event("hole", {"card": card}, seen_by=())


def insurance_event(stake: int) -> Event:
    """A stake of 0 declines it."""
    return Event("insurance", {"stake": stake})


def peek_event(natural: bool) -> Event:
    return Event("peek", {"natural": natural})


def action_event(hand: int, action: str) -> Event:
    """A double or split stakes the hand's bet again. A split moves the second card to a new hand, next in order."""
    return Event("action", {"hand": hand, "action": action})


def card_event(hand: int, cards: Sequence[str]) -> Event:
    """A hand drew the last of these, which are now all its cards."""
    return Event("card", {"hand": hand, "cards": list(cards)})


def dealer_event(cards: Sequence[str]) -> Event:
    """The dealer turned the hole card and finished with these."""
    return Event("dealer", {"cards": list(cards)})


def settle_event(settlement: Settlement) -> Event:
    return Event("settle", settlement)


def round_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    first, *others = outcomes
    return first if all(other == first for other in others) else "mixed"
