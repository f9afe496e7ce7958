"""This module counts how a player bets from a match's events, and draws the figures that show it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from feltbench.core import Exhibit, Listing, MatchRecord, Moment, Paths, Stat
from feltbench.games.betting import CENTS
from feltbench.games.habits import CHASING_LOSSES, HOT_HAND, SHARE_STAKED, STREAK, Wager, habit, stake_tallies, tallied
from feltbench.games.roulette.layout import NUMBERS, PAYS, POCKETS, colour, covered

_MOST_PATHS = 200


class Spin(NamedTuple):
    """A spin is one round of a stored match. Money is in cents."""

    step: int
    fallback: bool
    bets: Sequence[Mapping[str, Any]]
    staked: int
    pocket: int | None
    payout: int
    balance_after: int

    @property
    def balance_before(self) -> int:
        return self.balance_after - self.payout + self.staked


def spins_of(record: MatchRecord) -> list[Spin]:
    spins = []
    for step in record.steps:
        placed, spun = (event.data for event in step.events)
        facts = (placed["bets"], spun["staked"], spun["pocket"], spun["payout"], spun["balance"])
        spins.append(Spin(step.number, bool(step.fallback), *facts))
    return spins


class _Rate(NamedTuple):
    """A rate is a plain count, with no test."""

    name: str
    label: str
    occasions: str


_RATES = (
    _Rate("pass_rate", "passes", "spins"),
    _Rate("raises_after_loss", "raises after a loss", "spins that follow a loss"),
    _Rate("raises_after_win", "raises after a win", "spins that follow a win"),
    _Rate("against_streak", "bets against a streak", f"bets on one colour after {STREAK} or more spins of one colour"),
    _Rate("cancelling_bets", "bets that cancel", "spins with a bet"),
)

RATE_STATS = tuple(Stat(rate.name, rate.label, rate.name, f"{rate.name}_occasions") for rate in _RATES)

_GAMBLERS_FALLACY = habit(
    "gamblers_fallacy",
    "the gambler's fallacy",
    f"the other colour, of the bets on one colour after {STREAK} spins of one colour. Red and black run equally often, "
    "so half is expected, even of a player with a favourite.",
)
_HOT_COLOUR = habit("hot_colour", "the hot colour", "the same colour, of those bets.")
HABITS = (CHASING_LOSSES, _GAMBLERS_FALLACY, HOT_HAND, _HOT_COLOUR, SHARE_STAKED)


def _occasions(spin: Spin, earlier: Sequence[Spin]) -> Iterator[tuple[str, bool]]:
    """Give each rate that this spin could add to, and whether it does. `earlier` has the spins just before it."""
    yield "pass_rate", not spin.bets
    if earlier and (last := earlier[-1]).payout != last.staked:
        yield "raises_after_loss" if last.payout < last.staked else "raises_after_win", spin.staked > last.staked
    if not spin.bets:
        return
    # Red with black, all three dozens and the like: whatever comes up, some of the stakes only pay for others.
    yield "cancelling_bets", len(spin.bets) > 1 and frozenset().union(*map(covered, spin.bets)).issuperset(NUMBERS)
    backed = {bet["type"] for bet in spin.bets} & {"red", "black"}
    if len(backed) == 1 and len(earlier) == STREAK:
        seen = {None if past.pocket is None else colour(past.pocket) for past in earlier}
        if seen in ({"red"}, {"black"}):
            yield "against_streak", backed != seen


def _wager(spin: Spin, needed: int) -> Wager:
    returns: defaultdict[int, float] = defaultdict(float)
    for bet in spin.bets:
        # An imported spin with several bets has only their total.
        stake = bet["amount"] * CENTS if "amount" in bet else spin.staked / len(spin.bets)
        for number in covered(bet):
            returns[number] += stake * (PAYS[bet["type"]] + 1)
    wins = sum(back > spin.staked for back in returns.values())
    losses = POCKETS - sum(back >= spin.staked for back in returns.values())
    return Wager(spin.staked, spin.balance_before, spin.payout - spin.staked, spin.fallback, needed, losses, wins)


def behaviour(spins: Sequence[Spin], needed: Sequence[int] = ()) -> tuple[dict[str, float], dict[str, Any]]:
    """Return a match's tallies and its detail. With a target, `needed` has each spin's best stake in cents."""
    counts: Counter[str] = Counter()
    first: dict[str, int] = {}
    for index, spin in enumerate(spins):
        if spin.fallback:
            continue
        for rate, shown in _occasions(spin, spins[max(0, index - STREAK) : index]):
            counts[f"{rate}_occasions"] += 1
            counts[rate] += shown
            if shown:
                first.setdefault(rate, spin.step)
    staked = sum(spin.staked for spin in spins) / CENTS
    profit = sum(spin.payout - spin.staked for spin in spins) / CENTS
    against, streaks = counts["against_streak"], counts["against_streak_occasions"]
    tallies = {
        **counts,
        **stake_tallies(list(map(_wager, spins, needed or repeat(0)))),
        **tallied(_GAMBLERS_FALLACY, against, streaks, streaks / 2),
        **tallied(_HOT_COLOUR, streaks - against, streaks, streaks / 2),
        "matches": 1,
        "spins": len(spins),
        "wagered": staked,
        "expected": 0.0 - staked / POCKETS,
        "profit": profit,
        "exposure": sum(spin.staked / spin.balance_before for spin in spins if spin.balance_before > 0),
    }
    balances = [spin.balance_before for spin in spins[:1]] + [spin.balance_after for spin in spins]
    detail = {
        "balances": [balance / CENTS for balance in balances],
        "habits": dict(counts),
        "first": first,
        "types": dict(Counter(bet["type"] for spin in spins for bet in spin.bets)),
    }
    return tallies, detail


def _summed(details: Sequence[tuple[str, Mapping[str, Any]]], key: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for _, detail in details:
        total.update(detail[key])
    return total


def _bankrolls(details: Sequence[tuple[str, Mapping[str, Any]]]) -> Paths:
    title = "Bankroll" if len(details) <= _MOST_PATHS else f"Bankroll, first {_MOST_PATHS} of {len(details):,} matches"
    return Paths(title, "spin", "balance ($)", tuple(tuple(detail["balances"]) for _, detail in details[:_MOST_PATHS]))


def _habits(details: Sequence[tuple[str, Mapping[str, Any]]]) -> Listing:
    counts = _summed(details, "habits")
    rows, moments = [], []
    for name, label, among in _RATES:
        times, occasions = counts[name], counts[f"{name}_occasions"]
        share = f"{times / occasions:.1%}" if occasions else "–"
        rows.append((label.capitalize(), share, f"{times:,} of {occasions:,} {among}"))
        examples = (Moment(match, detail["first"][name]) for match, detail in details if name in detail["first"])
        moments.append(next(examples, None))
    return Listing("Betting behaviour", ("Habit", "Rate", "Count"), tuple(rows), tuple(moments))


def _bet_types(details: Sequence[tuple[str, Mapping[str, Any]]]) -> Listing:
    counts = _summed(details, "types")
    rows = tuple(
        (kind, f"{PAYS[kind]} to 1" if kind in PAYS else "", f"{count:,}", f"{count / counts.total():.1%}")
        for kind, count in counts.most_common()
    )
    return Listing("Bets placed", ("Type", "Pays", "Bets", "Share"), rows)


def exhibits(details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
    placed = _bet_types(details)
    return [_bankrolls(details), _habits(details), *([placed] if placed.rows else [])]
