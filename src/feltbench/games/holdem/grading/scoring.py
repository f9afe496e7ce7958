"""A match is scored in big blinds per 100 hands, with the luck taken out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from feltbench.core import Grade, MatchRecord, MatchScore, Metric, Scale, Scoring, SeatScore, Shortfall, Stat
from feltbench.games.holdem.engine.ledger import Ledger, split_hands
from feltbench.games.holdem.engine.observation import POSITIONS, position_names
from feltbench.games.holdem.engine.rules import Setup
from feltbench.games.holdem.grading.grader import HouseGrader
from feltbench.games.holdem.grading.leaks import GRADED_HANDS, LEAKS, advantage_in
from feltbench.games.holdem.grading.luck import card_luck, sampler
from feltbench.games.holdem.grading.style import IMPORTED_HANDS, OVERFOLDING, STYLE_STATS, tally_style
from feltbench.games.holdem.options import HoldemOptions

_METHOD = (
    "Big blinds won per 100 hands, with the luck taken out. Against bot:house, whose strategy is known, it is the sum "
    "of what each move gained or lost beside the house's own play. Against others it is the winnings less the luck of "
    "the cards: at every deal, the pot times the change in the player's showdown equity. Neither changes the mean, "
    "however a player plays. Every deal is played again with the seats rotated; imported hands are played once."
)
_STATS = (
    *STYLE_STATS,
    *(Stat(f"bb100_{name.lower()}", f"bb/100 {name}", f"won_{name}", f"hands_{name}", "{:+.1f}") for name in POSITIONS),
)
_BY_POSITION = {name: (f"hands_{name}", f"won_{name}") for name in POSITIONS}
_GRAIN = 2.0**-20
_HANDS_A_SAMPLE = 8
"""So many hands share a sample of the button's worth. In a cash game it cancels exactly as the button changes sides."""


class HoldemScoring(Scoring):
    version = 2
    keeps_stored_scores = True

    def __init__(self, options: HoldemOptions, grader: HouseGrader) -> None:
        stack = 100 * options.stack / options.big_blind
        others = options.seats - 1
        # In a freezeout one hand can cost the chips won from others too, but never the mean over a match.
        bounds, shocks = (-stack, stack * others), (stack / 4, stack / 4)
        score, raw = (Scale(label, bounds, "{:+.1f}", shocks) for label in ("adjusted bb/100", "bb/100"))
        grades = Scale("big blinds", (-stack / 50, stack / 50), "{:+.2f}")
        habits = tuple(OVERFOLDING.values())
        super().__init__(
            Metric(
                "adjusted_bb_per_100", score, raw, _METHOD, _STATS, margin=10, habits=habits, grades=grades, leaks=LEAKS
            )
        )
        if options.format == "cash":
            self.most_at_stake = max(self.most_at_stake / options.hands, grades.bounds[1])
        self._options, self._grader = options, grader

    def score(self, record: MatchRecord) -> MatchScore:
        spec, seats = record.spec, range(len(record.spec.players))
        raw, adjusted = [0.0 for _ in seats], [0.0 for _ in seats]
        tallies: list[dict[str, float]] = [{} for _ in seats]
        graded = [seat for seat in seats if not self._grader.why_not(spec, seat)]
        grades, advantages = self._appraise(record, graded, tallies) if graded else ({}, {})
        unanswered = {id(step.events[0]) for step in record.steps if step.fallback}
        for events in split_hands(record.events()):
            ledger = Ledger(events[0])
            tally_style(ledger, events, tallies, unanswered)
            setup = ledger.setup
            won = [
                (end - start) * 100 / setup.big_blind for start, end in zip(setup.stacks, ledger.stacks, strict=True)
            ]
            if graded:
                first = advantages.get(setup.number, 0.0) + _worth_of_the_first_seat(spec.seed, setup, self._options)
                earned = [first, -first]
            else:
                luck = card_luck(events, spec.seed)
                earned = [won[seat] - luck[seat] * 100 / setup.big_blind for seat in seats]
            for seat, position in zip(setup.order, position_names(len(setup.order)), strict=True):
                raw[seat] += won[seat]
                adjusted[seat] += earned[seat]
                for name, amount in zip(_BY_POSITION[position], (1, earned[seat]), strict=True):
                    tallies[seat][name] = tallies[seat].get(name, 0) + amount
        hands = [float(tally["hands"]) for tally in tallies]
        for seat in graded:
            tallies[seat][GRADED_HANDS] = hands[seat]
        for seat in seats if spec.imported else ():
            tallies[seat][IMPORTED_HANDS] = 1
        figures = zip(_per_hand(adjusted, hands), _per_hand(raw, hands), hands, tallies, strict=True)
        return MatchScore(tuple([SeatScore(*seat) for seat in figures]), grades)

    def shortfall(self, record: MatchRecord, seat: int) -> Shortfall:
        """A freezeout can end early, for one seat or for all."""
        played = sum(seat in Ledger(events[0]).setup.order for events in split_hands(record.events()))
        return Shortfall(played, self._options.hands - played)

    def _appraise(
        self, record: MatchRecord, graded: Sequence[int], tallies: Sequence[dict[str, float]]
    ) -> tuple[dict[int, Grade], Mapping[int, float]]:
        """Grade these seats' moves and tally their leaks. Return the grades, and seat 0's advantage in each hand."""
        grades: dict[int, Grade] = {}
        advantages: dict[int, float] = defaultdict(float)
        for step in record.steps:
            if step.seat in graded and (appraisal := self._grader.appraise_step(step)):
                grades[step.number] = appraisal.grade(step.fallback)
                for name, amount in appraisal.tallies.items():
                    tallies[step.seat][name] = tallies[step.seat].get(name, 0) + amount
                sign = -1 if step.seat else 1
                advantages[step.observation["hand"]] += sign * advantage_in(appraisal.tallies) / len(graded)
        return grades, advantages


def _worth_of_the_first_seat(seed: str, setup: Setup, options: HoldemOptions) -> float:
    """Return what the house would win in seat 0 against itself, in hundredths of a big blind."""
    worth = _worth_of_the_button(seed, (setup.number - 1) // _HANDS_A_SAMPLE, min(setup.stacks), options)
    return worth if setup.order[-1] == 0 else -worth


@lru_cache(maxsize=1)
def _worth_of_the_button(seed: str, sample: int, stack: int, options: HoldemOptions) -> float:
    from feltbench.games.holdem.grading.valuation import button_value

    return button_value(options, stack, sampler(seed, sample)) * 100 / options.big_blind


def _per_hand(totals: Sequence[float], hands: Sequence[float]) -> list[float]:
    """Return the means. Where all played every hand, they are rounded in binary so that they add up to exactly zero."""
    means = [total / played for total, played in zip(totals, hands, strict=True)]
    if len(set(hands)) > 1:
        return means
    rounded = [round(mean / _GRAIN) for mean in means[:-1]]
    return [grains * _GRAIN for grains in (*rounded, -sum(rounded))]
