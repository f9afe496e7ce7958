"""Roulette is scored with the luck taken out, as expected dollars or as the chance of reaching a target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum
from typing import Any, NamedTuple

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
    Shortfall,
    Stat,
    Step,
)
from feltbench.games.betting import CENTS
from feltbench.games.roulette.grader import RouletteGrader
from feltbench.games.roulette.habits import HABITS, RATE_STATS, Spin, behaviour, exhibits, spins_of
from feltbench.games.roulette.layout import PAYS, POCKETS
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import DECISION, list_bets, reached_target

_WAGERED = Stat("wagered", "wagered per match", "wagered", "matches", "${:,.0f}")
_EXPOSURE = Stat("exposure", "balance staked per spin", "exposure", "spins")
_PASS_RATE, *_OTHER_RATES = RATE_STATS
_COSTLIEST = 10


class _SpinScoring(Scoring):
    _options: RouletteOptions

    def shortfall(self, record: MatchRecord, seat: int) -> Shortfall | None:
        """Going broke cuts a match short, but reaching the target completes it."""
        spins = spins_of(record)
        if reached_target(self._options, spins[-1].balance_after):
            return None
        return Shortfall(len(spins), self._options.rounds - len(spins))


class ClassicScoring(_SpinScoring):
    version = 2

    def __init__(self, options: RouletteOptions) -> None:
        self._options = options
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
    """This holds the chance of reaching the target before one decision, and once it is made."""

    before: float
    after: float
    earned: float
    """This is `after`, except that a fallback earns at most what a random bet would."""
    best_stake: int
    grade: Grade


class TargetScoring(_SpinScoring):
    version = 2

    def __init__(self, options: RouletteOptions, grader: RouletteGrader) -> None:
        self._options, self._grader = options, grader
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

    def score(self, record: MatchRecord) -> MatchScore:
        spins = spins_of(record)
        judged = [self._judge(step) for step in record.steps]
        chance = fsum([judged[0].before, *(term for each in judged for term in (each.after, -each.before))])
        # Each fallback is charged afresh, though a chance can be lost only once: so the charges stop at 0.
        score = max(chance - fsum(each.after - each.earned for each in judged), min(chance, 0.0))
        reached = float(reached_target(self._options, spins[-1].balance_after))
        tallies, detail = behaviour(spins, [each.best_stake * CENTS for each in judged])
        tallies["luck"] = reached - chance
        grades = {spin.step: each.grade for spin, each in zip(spins, judged, strict=True)}
        detail["worst"] = self._worst(spins, grades)
        return MatchScore((SeatScore(score, reached, 1, tallies, detail),), grades)

    def _judge(self, step: Step) -> _Judged:
        appraisal = self._grader.appraise(DECISION, step.observation, step.move)
        table, left, balance, _ = self._grader.position(step.observation)
        before, after = table.at(left, balance), appraisal.values[appraisal.played]
        earned = after - (appraisal.charge(step.fallback) - appraisal.loss)
        best_stake = sum(bet["amount"] for bet in table.best_move(left, balance).get("bets", ()))
        return _Judged(before, after, earned, best_stake, appraisal.grade(step.fallback))

    def _worst(self, spins: Sequence[Spin], grades: Mapping[int, Grade]) -> list[Any]:
        """Return the player's own costliest decision, if it made a mistake."""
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
