"""This module counts what poker trackers count: how often a player takes each kind of chance to bet or to fold."""

from collections.abc import Container, Iterator, Sequence

from feltbench.core import Event, Habit, Stat
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.rules import STREETS

IMPORTED_HANDS = "imported"
"""Only these can have paid rake, so a board of played matches has no such column."""

_AFTER_FLOP = ("flop", "turn", "river")
_FOLDING = (
    "on this and each later street, folds to a bet or raise with two players left. Expected is the rate at which those "
    "bets break even as pure bluffs. Above it, any two cards profit."
)
_PLAYS = (
    ("three_bet", "3-bet", tuple(STREETS.values())),
    ("cbet", "continuation bet", _AFTER_FLOP),
    ("check_raise", "check-raise", _AFTER_FLOP),
)


def _play_stats() -> Iterator[Stat]:
    for play, words, streets in _PLAYS:
        for name, label in ((play, words.capitalize()), (f"fold_to_{play}", f"Fold to {words}")):
            for street in streets:
                tally = f"{name}_{street}"
                yield Stat(tally, label, tally, f"{tally}_chances", stage=street)


STYLE_STATS = (
    Stat("vpip", "VPIP", "vpip", "hands", headline=True),
    Stat("pfr", "PFR", "pfr", "hands", headline=True),
    Stat("aggression", "Aggression", "postflop_raises", "postflop_moves", headline=True),
    Stat("showdown_rate", "Showdown rate", "showdowns", "flops"),
    Stat("showdown_wins", "Won at showdown", "showdowns_won", "showdowns"),
    *_play_stats(),
    Stat("rake", "Rake paid, bb/100", "rake", IMPORTED_HANDS, "{:.1f}"),
)
OVERFOLDING = {
    street: Habit(
        f"overfolding_{street}",
        f"folding too often {street if street == 'preflop' else f'on the {street}'}",
        f"folds_{street}",
        f"bets_faced_{street}",
        f"break_even_{street}",
        _FOLDING if street == "preflop" else "",
    )
    for street in STREETS.values()
}


class _Street:
    """This follows the betting of one street, as far as it decides what the next move counts as."""

    def __init__(self, name: str, leader: int | None) -> None:
        self.name, self.leader = name, leader
        """The leader may make a continuation bet: it raised last before the flop, and has bet unraised ever since."""
        self.bets = int(name == "preflop")
        """The big blind counts as the first."""
        self.bettors: list[int] = []
        self.checked: set[int] = set()
        self.faced: list[str] = []
        """These are the plays that the last bet counts as."""
        self.bluff: tuple[int, int] | None = None
        """This is the pot before a heads-up bet, and the bettor's own chips in it."""

    def chances_to_raise(self, seat: int) -> list[str]:
        plays = ["three_bet"] if self.bets == 2 else ["cbet"] if not self.bets and seat == self.leader else []
        return [*plays, "check_raise"] if self.bets and seat in self.checked else plays

    def chances_to_fold(self, seat: int) -> list[str]:
        """Return the plays that a seat faces. A 3-bet or a check-raise is faced by the player whom it raised."""
        return [f"fold_to_{play}" for play in self.faced if play == "cbet" or self.bettors[-2:-1] == [seat]]

    def next_leader(self) -> int | None:
        leads = self.bettors and (self.name == "preflop" or self.bettors == [self.leader])
        return self.bettors[-1] if leads else None


def tally_style(
    ledger: Ledger, events: Sequence[Event], tallies: Sequence[dict[str, float]], unanswered: Container[int]
) -> None:
    """Follow a hand to its end, and count what each seat did. `unanswered` holds the `id` of each fallback's event."""
    once = {(seat, "hands") for seat in ledger.live}
    street = _Street("preflop", None)
    for event in events[1:]:
        data = event.data
        if event.kind == "action":
            _tally_action(ledger, street, event, {} if id(event) in unanswered else tallies[data["seat"]])
            if street.name == "preflop" and data["action"] not in ("check", "fold"):
                once.add((data["seat"], "vpip"))
                once.add((data["seat"], "vpip" if data["action"] == "call" else "pfr"))
        elif event.kind == "board":
            street = _Street(data["street"], street.next_leader())
            once.update([(seat, "flops") for seat in ledger.live])
        elif event.kind == "win" and len(ledger.live) > 1:
            once.update([(seat, "showdowns") for seat in ledger.live])
            once.add((data["seat"], "showdowns_won"))
        elif event.kind == "rake":
            _add(tallies[data["seat"]], "rake", 100 * data["amount"] / ledger.setup.big_blind)
        ledger.follow(event)
    for seat, name in sorted(once):
        _add(tallies[seat], name, 1)


def _tally_action(ledger: Ledger, street: _Street, event: Event, tallies: dict[str, float]) -> None:
    seat, action = event.data["seat"], event.data["action"]
    raised, folded = action in ("bet", "raise"), action == "fold"
    raises = street.chances_to_raise(seat)
    for play in raises if raises and _can_raise(ledger, seat) else ():
        _add(tallies, f"{play}_{street.name}_chances", 1)
        _add(tallies, f"{play}_{street.name}", raised)
    for play in street.chances_to_fold(seat):
        _add(tallies, f"{play}_{street.name}_chances", 1)
        _add(tallies, f"{play}_{street.name}", folded)
    if street.bluff:
        habit, (pot, already_in) = OVERFOLDING[street.name], street.bluff
        risked = min(max(ledger.bets), ledger.bets[seat] + ledger.stacks[seat]) - already_in
        _add(tallies, habit.per, 1)
        _add(tallies, habit.of, folded)
        _add(tallies, habit.expected, round(risked / (risked + pot), 3))
    if ledger.board and action != "check":
        _add(tallies, "postflop_moves", 1)
        _add(tallies, "postflop_raises", raised)
    if action == "check":
        street.checked.add(seat)
    else:
        street.checked.discard(seat)
    if raised:
        street.bets, street.faced = street.bets + 1, raises
        street.bettors.append(seat)
        street.bluff = (ledger.pot, ledger.bets[seat]) if len(ledger.live) == 2 else None


def _can_raise(ledger: Ledger, seat: int) -> bool:
    level = max(ledger.bets)
    deeper = [other for other in ledger.live if ledger.bets[other] + ledger.stacks[other] > level]
    return seat in deeper and len(deeper) > 1


def _add(tallies: dict[str, float], name: str, amount: float) -> None:
    if amount:
        tallies[name] = tallies.get(name, 0) + amount
