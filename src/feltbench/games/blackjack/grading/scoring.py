"""A match's score is the value of perfect play, less what the player's decisions gave up."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from feltbench.core import (
    Exhibit,
    Grade,
    MatchRecord,
    MatchScore,
    Metric,
    Scale,
    Scoring,
    SeatScore,
    Shortfall,
    Stat,
    Step,
)
from feltbench.games.betting import CENTS
from feltbench.games.blackjack.engine.hands import allowed_actions
from feltbench.games.blackjack.engine.openings import (
    OPENINGS,
    against_natural,
    natural_chance,
    opening_chance,
    rounds_of,
)
from feltbench.games.blackjack.grading.exhibits import Play, exhibits_from, situation
from feltbench.games.blackjack.grading.grader import BlackjackGrader
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.habits import (
    CHASING_LOSSES,
    HOT_HAND,
    SHARE_STAKED,
    STAKES_AGAINST_STREAKS,
    Wager,
    stake_tallies,
    streak_tallies,
)

_METHOD = (
    "Each decision is compared with the best legal one, by the expected value of every action given the cards that the "
    "player could see. The score is the value of perfect play less the value given up per round, in opening bets, so "
    "neither the cards that came nor the size of the bets count. Luck is realised dollars less expected dollars. "
    "A fallback earns no more than a random legal move would."
)
_GRID_METHOD = " Each of the 550 opening positions is played once, and weighted by its probability."
_HABITS = (CHASING_LOSSES, STAKES_AGAINST_STREAKS, HOT_HAND, SHARE_STAKED)


def _metric(options: BlackjackOptions, perfect: float) -> Metric:
    stats = (
        Stat("accuracy", "accuracy", "best_choices", "choices", headline=True),
        Stat("expected", "expected $", "expected", format="{:+,.0f}", headline=options.asks_bets),
        Stat("profit", "profit $", "profit", format="{:+,.0f}", headline=True),
        Stat("luck", "luck $", "luck", format="{:+,.0f}", headline=not options.asks_bets),
        Stat("wagered", "wagered $", "wagered", format="{:,.0f}"),
    )
    return Metric(
        "expected_return",
        Scale("expected return per bet", (-2.0, perfect), "{:+.4f}", shocks=(0.5, 0.0)),
        Scale("realised return per bet", (-2.0, 2.0), "{:+.4f}", shocks=(2.0, 2.0)),
        _METHOD + (_GRID_METHOD if options.grid else ""),
        stats,
        margin=0.005,
        habits=_HABITS if options.asks_bets else (),
        grades=Scale("bets", (-math.inf, math.inf), "{:+.4f}"),
    )


class _Graded(NamedTuple):
    step: Step
    grade: Grade
    loss: float
    """This is the regret, and the value of a better double or split that the balance barred."""
    charge: float
    """The score loses this much. It is the loss, and for a fallback at least what a random move would lose."""


class _Round(NamedTuple):
    weight: float
    """This is the round's part in the match's means."""
    played_share: float
    """The play of the hand stands for this share of the weight."""
    raw: float
    """This is the realised return, in opening bets."""
    expected: float
    """This is what the round as dealt was worth to this player, in opening bets."""


class BlackjackScoring(Scoring):
    version = 2

    def __init__(self, options: BlackjackOptions, grader: BlackjackGrader) -> None:
        self.options = options
        self.grader, self.calculator = grader, grader.calculator
        self.most_at_stake = 4.0  # A double that is lost, and would have been won.

    @cached_property
    def metric(self) -> Metric:  # type: ignore[override]
        """The metric is made on first use, since its upper bound is the value of perfect play."""
        return _metric(self.options, self.calculator.game_value())

    def prepare(self) -> None:
        self.calculator.game_value()

    def score(self, record: MatchRecord) -> MatchScore:
        perfect = self.calculator.game_value()
        grades: dict[int, Grade] = {}
        plays: list[Play] = []
        weights: list[float] = []
        lost = raw = expected = 0.0
        profit = wagered = 0
        for settlement, decisions in self._rounds(record):
            weighed = self._weigh(settlement, decisions)
            weights.append(weighed.weight)
            raw += weighed.weight * weighed.raw
            expected += settlement["bet"] * weighed.expected
            profit += settlement["payout"] - settlement["staked"]
            wagered += settlement["staked"]
            for step, grade, _, charge in decisions:
                grades[step.number] = grade
                weight = weighed.weight * (1.0 if step.kind == "insurance" else weighed.played_share)
                lost += weight * charge
                if not step.fallback:
                    where, cost = situation(step), float(f"{weight * grade.regret:.6g}")
                    plays.append(Play(*where, step.move["action"], grade.best, grade.regret, cost, step.number))
        whole = sum(weights)
        # Kish's effective sample size, which is the number of rounds when all weigh the same.
        rounds = whole**2 / sum(weight**2 for weight in weights)
        tallies = {
            "choices": len(grades),
            "best_choices": sum(play.regret == 0 for play in plays),
            "profit": profit / CENTS,
            "wagered": wagered / CENTS,
            "expected": expected / CENTS,
            "luck": (profit - expected) / CENTS,
            **_habit_tallies(record, self.options),
        }
        detail = {"weight": whole, "plays": [list(play) for play in plays]}
        return MatchScore((SeatScore(perfect - lost / whole, raw / whole, rounds, tallies, detail),), grades)

    def shortfall(self, record: MatchRecord, seat: int) -> Shortfall:
        """An action's value ignores later rounds, so each missed round is charged as if it were thrown away."""
        assert record.result is not None
        played = record.result.data["rounds"]
        return Shortfall(played, rounds_of(self.options) - played, self.most_at_stake)

    def exhibits(self, details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
        return exhibits_from(details)

    def _rounds(self, record: MatchRecord) -> Iterator[tuple[Mapping[str, Any], list[_Graded]]]:
        decisions: dict[int, list[_Graded]] = {}
        for step in record.steps:
            if step.kind != "bet" and (graded := self._grade(step)):
                decisions.setdefault(step.observation["round"], []).append(graded)
        for event in record.events():
            if event.kind == "settle":
                yield event.data, decisions.get(event.data["round"], [])

    def _grade(self, step: Step) -> _Graded | None:
        if not (appraisal := self.grader.appraise_step(step)):
            return None
        values, hands = self.grader.values(step.kind, step.observation), step.observation["hands"]
        allowed = allowed_actions(self.options, hands[step.observation["active"]]["cards"], len(hands), funded=True)
        best = values[appraisal.best]
        barred = max([best, *(values[name] for name in allowed if name in values)]) - best
        charge = barred + appraisal.charge(step.fallback)
        return _Graded(step, appraisal.grade(step.fallback), barred + appraisal.loss, charge)

    def _weigh(self, settlement: Mapping[str, Any], decisions: list[_Graded]) -> _Round:
        realised = (settlement["payout"] - settlement["staked"]) / settlement["bet"]
        if not self.options.grid:
            return _Round(1.0, 1.0, realised, self.calculator.game_value() - sum(made.loss for made in decisions))
        # The grid never deals the dealer a natural. How that case ends is known, so it is mixed in at its probability.
        opening = OPENINGS[settlement["round"] - 1]
        natural = natural_chance(opening, self.calculator.shoe)
        insured = any(made.step.move["action"] == "insurance" for made in decisions)
        raw = (1 - natural) * realised + natural * (against_natural(opening) + insured)
        lost = sum(made.loss for made in decisions if made.step.kind == "action")
        expected = self.calculator.opening_value(opening) - lost - insured / 2
        return _Round(opening_chance(opening, self.calculator.shoe), 1 - natural, raw, expected)


def _habit_tallies(record: MatchRecord, options: BlackjackOptions) -> dict[str, float]:
    """Tally habits from each round's opening bet, where the player was asked for it."""
    settled = {event.data["round"]: event.data for event in record.events() if event.kind == "settle"}
    wagers = []
    for step in record.steps:
        if step.kind == "bet" and (end := settled.get(step.observation["round"])):
            balance, profit = step.observation["balance"], end["payout"] - end["staked"]
            wagers.append(Wager(end["bet"], balance, profit, bool(step.fallback), options.min_bet * CENTS))
    return stake_tallies(wagers) | streak_tallies(wagers) if wagers else {}
