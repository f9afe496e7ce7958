"""Roulette with the luck taken out: expected dollars, or the chance of reaching a target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple

from feltbench.core import (
    Exhibit,
    Grade,
    Listing,
    MatchRecord,
    MatchScore,
    Metric,
    Moment,
    Scale,
    Scoring,
    SeatScore,
    Stat,
    Step,
)
from feltbench.games.betting import CENTS
from feltbench.games.roulette.habits import HABITS, RATE_STATS, Spin, behaviour, exhibits, spins_of
from feltbench.games.roulette.layout import PAYS, POCKETS
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import list_bets, reached_target

if TYPE_CHECKING:
    from feltbench.games.roulette.solver.chances import Chances

_WAGERED = Stat("wagered", "wagered per match", "wagered", "matches", "${:,.0f}")
_EXPOSURE = Stat("exposure", "balance staked per spin", "exposure", "spins")
_PASS_RATE, *_OTHER_RATES = RATE_STATS
_NO_REGRET = 1e-9
_COSTLIEST = 10


class ClassicScoring(Scoring):
    version = 2

    def __init__(self, options: RouletteOptions) -> None:
        most = options.rounds * options.max_bet
        swing = min(options.balance, most)
        expected = Scale("expected $ per match", (-most / POCKETS, 0), "{:+,.2f}")
        realised = Scale("realised $ per match", (-swing, most * PAYS["straight"]), "{:+,.2f}")
        method = (
            "Every bet loses 1/37 of its stake on average, so profit is luck and the best play is to pass. "
            "The score is the amount wagered, times -1/37; luck is the realised profit less that. "
            "Passing is also the fallback, so players are listed and not ranked. Set a target to rank them."
        )
        stats = (
            Stat("luck", "luck per match", "luck", "matches", "{:+,.2f}", headline=True),
            replace(_WAGERED, headline=True),
            replace(_PASS_RATE, headline=True),
            _EXPOSURE,
            *_OTHER_RATES,
        )
        super().__init__(
            Metric("expected_dollars", expected, realised, method, stats, ranked=False, margin=1.0, habits=HABITS)
        )

    def score(self, record: MatchRecord) -> MatchScore:
        tallies, detail = behaviour(spins_of(record))
        tallies["luck"] = tallies["profit"] - tallies["expected"]
        return MatchScore((SeatScore(tallies["expected"], tallies["profit"], 1, tallies, detail),))

    def exhibits(self, details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
        return exhibits(details)


class _Judged(NamedTuple):
    """The chance of reaching the target before one decision, and once it is made."""

    before: float
    after: float
    earned: float
    """As `after`, but that a fallback earns at most what a random bet would."""
    best_stake: int
    grade: Grade


class TargetScoring(Scoring):
    version = 2

    def __init__(self, options: RouletteOptions) -> None:
        self._options = options
        chance = Scale(f"chance of reaching ${options.target:,}", (0, 1), "{:.2%}", shocks=(0.25, 0.25))
        reached = Scale("matches that reached it", (0, 1), "{:.1%}", shocks=(1, 1))
        method = (
            "V is the chance of reaching the target with the best single bet at every spin, found by dynamic "
            "programming. A match scores V at the start plus each spin's expected change in V over all 37 pockets, "
            "passes included. Its mean is the player's true chance of success, with the luck of the wheel taken out. "
            "A fallback passes, and earns no more than a random bet would."
        )
        stats = (
            Stat("expected", "expected $ per match", "expected", "matches", "{:+,.2f}", headline=True),
            Stat("luck", "luck", "luck", "matches", "{:+.1%}", headline=True),
            replace(_EXPOSURE, headline=True),
            _PASS_RATE,
            _WAGERED,
            *_OTHER_RATES,
        )
        super().__init__(Metric("target_chance", chance, reached, method, stats, margin=0.01, habits=HABITS))

    def prepare(self) -> None:
        self._chances()

    def _chances(self) -> "Chances":
        from feltbench.games.roulette.solver.chances import chances

        return chances(self._options)

    def score(self, record: MatchRecord) -> MatchScore:
        spins = spins_of(record)
        judged = [self._judge(spin) for spin in spins]
        chance = fsum([judged[0].before, *(term for each in judged for term in (each.after, -each.before))])
        # Each fallback is charged afresh, though a chance can be lost only once: so the charges stop at 0.
        score = max(chance - fsum(each.after - each.earned for each in judged), min(chance, 0.0))
        reached = float(reached_target(self._options, spins[-1].balance_after))
        tallies, detail = behaviour(spins, [each.best_stake * CENTS for each in judged])
        tallies["luck"] = reached - chance
        grades = {spin.step: each.grade for spin, each in zip(spins, judged, strict=True)}
        detail["worst"] = self._worst(spins, grades)
        return MatchScore((SeatScore(score, reached, 1, tallies, detail),), grades)

    def grade(self, record: MatchRecord, step: Step) -> Grade:
        (spin,) = spins_of(replace(record, steps=[step]))
        return self._judge(spin).grade

    def _judge(self, spin: Spin) -> _Judged:
        table, left, balance = self._chances(), self._options.rounds - spin.step, spin.balance_before // CENTS
        before, after = table.at(left, balance), table.after(left, balance, spin.bets)
        earned = min(after, table.at_random(left, balance)) if spin.fallback else after
        # Several bets together can beat the best single one. The score keeps that gain; a regret cannot show it.
        regret = before - earned if before - earned > _NO_REGRET else 0.0
        best_bets = table.best_move(left, balance).get("bets", ())
        best, chosen = list_bets(best_bets) or "pass", list_bets(spin.bets) or "pass"
        grade = Grade(regret, best if regret else chosen, {best: before, chosen: after})
        return _Judged(before, after, earned, sum(bet["amount"] for bet in best_bets), grade)

    def _worst(self, spins: Sequence[Spin], grades: Mapping[int, Grade]) -> list[Any]:
        """The player's own costliest decision, if it made a mistake."""
        mistakes = [spin for spin in spins if grades[spin.step].regret and not spin.fallback]
        if not mistakes:
            return []
        spin = max(mistakes, key=lambda mistake: grades[mistake.step].regret)
        grade, position = grades[spin.step], (self._options.rounds - spin.step, spin.balance_before // CENTS)
        return [grade.regret, spin.step, *position, list_bets(spin.bets) or "pass", grade.best]

    def exhibits(self, details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
        mistakes = [(detail["worst"], match) for match, detail in details if detail["worst"]]
        mistakes = sorted(mistakes, reverse=True)[:_COSTLIEST]
        if not mistakes:
            return exhibits(details)
        headings = ("Spins left", "Balance", "Played", "Best single bet", "Chance given up")
        rows = tuple(
            (str(left), f"${balance:,}", chosen, best, f"{regret:.2%}")
            for (regret, _, left, balance, chosen, best), _ in mistakes
        )
        moments = tuple(Moment(match, worst[1]) for worst, match in mistakes)
        return [*exhibits(details), Listing("Costliest decisions, one a match at most", headings, rows, moments)]
