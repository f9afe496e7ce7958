"""These gambling habits show in the sizes of a player's stakes. Each is set beside a player without it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from feltbench.core import Habit

STREAK = 3
"""A streak is so many like results in a row."""
PRUDENT_SHARE = 0.1
"""This share of the balance on one round is a convention. Against a house edge, the best stake is the least."""


class Wager(NamedTuple):
    """A wager describes one round. Money is in cents."""

    stake: int
    balance: int
    """This is the balance before the stake."""
    profit: int
    fallback: bool
    needed: int = 0
    """This is the stake that the rules or the aim call for."""
    loss_odds: float = 1.0
    """This is in proportion to the chance of a loss, where that changes from round to round."""
    win_odds: float = 1.0


def habit(name: str, label: str, meaning: str) -> Habit:
    """Return a habit whose figures are those of `tallied`."""
    return Habit(name, label, name, f"{name}_chances", f"{name}_expected", meaning)


def tallied(habit: Habit, count: float, chances: float, expected: float) -> dict[str, float]:
    return {habit.of: count, habit.per: chances, habit.expected: expected}


CHASING_LOSSES = habit(
    "chasing_losses",
    "chasing losses",
    "a higher stake, of the rounds after a loss. Expected is how often the player raises whatever the result.",
)
HOT_HAND = habit(
    "hot_hand",
    "the hot hand",
    "a higher stake, of the rounds after a win. Expected is how often the player raises whatever the result.",
)
STAKES_AGAINST_STREAKS = habit(
    "gamblers_fallacy",
    "the gambler's fallacy",
    f"a higher stake after {STREAK} losses in a row, or a lower one after {STREAK} wins. Expected is how often the "
    "player does so after any loss or win.",
)
SHARE_STAKED = habit(
    "share_staked",
    "share of the balance staked",
    f"its mean over the rounds. Expected is a ceiling of {PRUDENT_SHARE:.0%}, or more where the round calls for more.",
)


class _Reaction(NamedTuple):
    """This records how the stake changed after a round."""

    last: Wager
    change: int
    is_streak: bool
    """The last round ended a run of `STREAK` like results."""


def _reactions(wagers: Sequence[Wager]) -> Iterable[_Reaction]:
    for place, (last, now) in enumerate(pairwise(wagers), 1):
        # After a stake of half the balance or more, the result decides whether a higher one is possible.
        if 0 < 2 * last.stake < last.balance and not (last.fallback or now.fallback):
            run = wagers[max(0, place - STREAK) : place]
            is_streak = len(run) == STREAK and all(wager.profit * last.profit > 0 for wager in run)
            yield _Reaction(last, now.stake - last.stake, is_streak)


def _raising(
    habit: Habit, reactions: Sequence[_Reaction], sign: int, odds: Callable[[Wager], float]
) -> Mapping[str, float]:
    """Without the habit, the raises are as likely to follow any round: only its odds say how often it has this sign."""
    raises = [reaction.change > 0 for reaction in reactions if reaction.last.profit * sign > 0]
    all_odds = sum(odds(reaction.last) for reaction in reactions)
    raised_odds = sum(odds(reaction.last) for reaction in reactions if reaction.change > 0)
    return tallied(habit, sum(raises), len(raises), len(raises) * raised_odds / all_odds) if all_odds else {}


def stake_tallies(wagers: Sequence[Wager]) -> dict[str, float]:
    """Return a match's tallies for `CHASING_LOSSES`, `HOT_HAND` and `SHARE_STAKED`. A fallback shows no habit."""
    reactions = list(_reactions(wagers))
    chosen = [wager for wager in wagers if not wager.fallback and wager.balance > 0]
    shares = sum(wager.stake / wager.balance for wager in chosen)
    ceilings = sum(max(PRUDENT_SHARE, wager.needed / wager.balance) for wager in chosen)
    return {
        **_raising(CHASING_LOSSES, reactions, -1, lambda wager: wager.loss_odds),
        **_raising(HOT_HAND, reactions, 1, lambda wager: wager.win_odds),
        **tallied(SHARE_STAKED, shares, len(chosen), ceilings),
    }


def streak_tallies(wagers: Sequence[Wager]) -> dict[str, float]:
    """Return one match's figures for `STAKES_AGAINST_STREAKS`."""
    tallies: Counter[str] = Counter()
    for sign in (-1, 1):
        if alike := [reaction for reaction in _reactions(wagers) if reaction.last.profit * sign > 0]:
            usual = sum(reaction.change * sign < 0 for reaction in alike) / len(alike)
            against = [reaction.change * sign < 0 for reaction in alike if reaction.is_streak]
            tallies.update(tallied(STAKES_AGAINST_STREAKS, sum(against), len(against), usual * len(against)))
    return dict(tallies)
