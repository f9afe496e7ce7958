"""This module holds a casino table's limits and money. Options and stakes are whole dollars, and balances are cents."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from feltbench.core import IllegalMove, Options

CENTS = 100
MAX_ROUNDS = 10_000
MAX_DOLLARS = 1_000_000_000
HISTORY_ROUNDS = 10
"""A prompt shows so many past rounds."""
UNITS = {"observation": "cents", "move": "dollars", "payoff": "dollars", "outcome": "cents"}


class TableOptions(Options):
    """A game with another default or description declares the field again, with the same limits."""

    rounds: int = Field(25, ge=1, le=MAX_ROUNDS, description="Rounds in a match.")
    balance: int = Field(1000, ge=1, le=MAX_DOLLARS, description="Starting balance, in dollars.")
    min_bet: int = Field(5, ge=1, le=MAX_DOLLARS, description="Smallest bet. A lower balance ends the match.")
    max_bet: int = Field(500, ge=1, le=MAX_DOLLARS, description="Largest bet.")

    @model_validator(mode="after")
    def _a_bet_is_possible(self) -> Self:
        if self.min_bet > self.max_bet:
            raise ValueError(f"min_bet ({self.min_bet:,}) is over max_bet ({self.max_bet:,})")
        if self.min_bet > self.balance:
            raise ValueError(f"balance ({self.balance:,}) is under min_bet ({self.min_bet:,}), so no bet is possible")
        return self

    def can_bet(self, balance: int) -> bool:
        """Say whether a balance in cents covers the smallest bet."""
        return balance >= self.min_bet * CENTS

    def stake_bounds(self, balance: int) -> tuple[int, int]:
        """Return the least and the most whole dollars that a balance in cents may stake."""
        return self.min_bet, min(self.max_bet, balance // CENTS)

    def check_stake(self, dollars: int, balance: int) -> None:
        """Raise `IllegalMove` unless a balance in cents may stake this many dollars in one round."""
        low, high = self.stake_bounds(balance)
        if dollars < low:
            problem, kind = "under the table minimum", "bet_under_minimum"
        elif dollars > self.max_bet:
            problem, kind = "over the table maximum", "bet_over_maximum"
        elif dollars > high:
            problem, kind = f"more than your balance of {money(balance)}", "bet_over_balance"
        else:
            return
        raise IllegalMove(f"A stake of {money(dollars * CENTS)} is {problem}. Bet from ${low:,} to ${high:,}.", kind)


def money(cents: int) -> str:
    """
    >>> money(100_000), money(-750)
    ('$1,000', '-$7.50')
    """
    dollars, rest = divmod(abs(cents), CENTS)
    return f"{'-' if cents < 0 else ''}${dollars:,}{f'.{rest:02}' if rest else ''}"


def signed_money(cents: int) -> str:
    """
    >>> signed_money(750), signed_money(0), signed_money(-500)
    ('+$7.50', '$0', '-$5')
    """
    return f"+{money(cents)}" if cents > 0 else money(cents)


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "deck"), counted(1000, "round")
    ('1 deck', '1,000 rounds')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def net_result(cents: int) -> str:
    """
    >>> net_result(750), net_result(0), net_result(-500)
    ('won $7.50', 'broke even', 'lost $5')
    """
    return f"{'won' if cents > 0 else 'lost'} {money(abs(cents))}" if cents else "broke even"


def listed(items: Sequence[str]) -> str:
    """
    >>> listed(["A♠", "2♦", "9♣"])
    'A♠, 2♦ and 9♣'
    """
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
