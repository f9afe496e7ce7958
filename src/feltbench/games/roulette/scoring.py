"""Roulette with the luck taken out: expected dollars, or the chance of reaching a target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum
from typing import Any

from feltbench.core import Grade, MatchRecord, MatchScore, Metric, Scale, Scoring, SeatScore, Stat
from feltbench.core.exhibits import Exhibit, Listing, Moment
from feltbench.core.records import Step
from feltbench.games.betting import CENTS
from feltbench.games.roulette.behaviour import HABIT_STATS, Spin, behaviour, exhibits, spins_of
from feltbench.games.roulette.layout import PAYS, POCKETS
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.rules import list_bets, reached_target

_WAGERED = Stat("wagered", "wagered per match", "wagered", "matches", "${:,.0f}")
_EXPOSURE = Stat("exposure", "balance staked per spin", "exposure", "spins")
_PASS_RATE, *_OTHER_HABITS = HABIT_STATS
_NO_REGRET = 1e-9
_COSTLIEST = 10


class ClassicScoring(Scoring):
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
            *_OTHER_HABITS,
        )
        super().__init__(Metric("expected_dollars", expected, realised, method, stats, ranked=False, margin=1.0))

    def score(self, record: MatchRecord) -> MatchScore:
        tallies, detail = behaviour(spins_of(record))
        expected = 0.0 - tallies["wagered"] / POCKETS
        tallies["luck"] = tallies["profit"] - expected
        return MatchScore((SeatScore(expected, tallies["profit"], 1, tallies, detail),))

    def exhibits(self, details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
        return exhibits(details)


class TargetScoring(Scoring):
    def __init__(self, options: RouletteOptions) -> None:
        self._options = options
        chance = Scale(f"chance of reaching ${options.target:,}", (0, 1), "{:.2%}", shocks=(0.25, 0.25))
        reached = Scale("matches that reached it", (0, 1), "{:.1%}", shocks=(1, 1))
        method = (
            "V is the chance of reaching the target with the best single bet at every spin, found by dynamic "
            "programming. A match scores V at the start plus each spin's expected change in V over all 37 pockets, "
            "passes included. Its mean is the player's true chance of success, with the luck of the wheel taken out."
        )
        stats = (
            Stat("luck", "luck", "luck", "matches", "{:+.1%}", headline=True),
            replace(_EXPOSURE, headline=True),
            replace(_PASS_RATE, headline=True),
            _WAGERED,
            *_OTHER_HABITS,
        )
        super().__init__(Metric("target_chance", chance, reached, method, stats, margin=0.01))

    def score(self, record: MatchRecord) -> MatchScore:
        from feltbench.games.roulette.solver.chances import chances

        table, rounds = chances(self._options), self._options.rounds
        spins = spins_of(record)
        terms = [table.at(rounds, spins[0].balance_before // CENTS)]
        grades = {}
        worst: list[Any] = []
        for played, spin in enumerate(spins):
            left, balance = rounds - played, spin.balance_before // CENTS
            terms += [table.after(left, balance, spin.bets), -table.at(left, balance)]
            grade = grades[spin.step] = self._grade(spin, left)
            if not spin.fallback and grade.regret > (worst[0] if worst else 0):
                worst = [grade.regret, spin.step, left, balance, list_bets(spin.bets) or "pass", grade.best]
        score, reached = fsum(terms), float(reached_target(self._options, spins[-1].balance_after))
        tallies, detail = behaviour(spins)
        tallies["luck"] = reached - score
        return MatchScore((SeatScore(score, reached, 1, tallies, {**detail, "worst": worst}),), grades)

    def grade(self, record: MatchRecord, step: Step) -> Grade:
        (spin,) = spins_of(replace(record, steps=[step]))
        return self._grade(spin, self._options.rounds - step.number)

    def _grade(self, spin: Spin, left: int) -> Grade:
        from feltbench.games.roulette.solver.chances import chances

        table, balance = chances(self._options), spin.balance_before // CENTS
        before, after = table.at(left, balance), table.after(left, balance, spin.bets)
        # Several bets together can beat the best single one. The score keeps that gain; a regret cannot show it.
        regret = before - after if before - after > _NO_REGRET else 0.0
        best = list_bets(table.best_move(left, balance).get("bets", ())) or "pass"
        chosen = list_bets(spin.bets) or "pass"
        return Grade(regret, best if regret else chosen, {best: before, chosen: after})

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
