"""Big blinds per 100 hands with the luck taken out, and the statistics of a player's style."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from feltbench.core import Event, MatchRecord, MatchScore, MatchSpec, Metric, Scale, Scoring, SeatScore, Stat, Step
from feltbench.games.holdem.engine.holdings import Floats, Ints
from feltbench.games.holdem.engine.ledger import Ledger, split_hands
from feltbench.games.holdem.engine.observation import POSITIONS, position_names
from feltbench.games.holdem.grading.aivat import Reckoning
from feltbench.games.holdem.grading.luck import card_luck, sampler
from feltbench.games.holdem.options import HoldemOptions

_METHOD = (
    "Big blinds won per 100 hands, less the luck of the cards: at every deal, the pot times the change in the "
    "player's showdown equity. Against bot:house, whose strategy is known, its own cards and random choices are "
    "averaged out too (AIVAT). Each correction has mean zero however a player plays. Every deal is played again with "
    "the seats rotated; imported hands are played once."
)
_STATS = (
    Stat("vpip", "VPIP", "vpip", "hands", headline=True),
    Stat("pfr", "PFR", "pfr", "hands", headline=True),
    Stat("aggression", "Aggression", "postflop_raises", "postflop_moves", headline=True),
    Stat("showdown_rate", "Showdown rate", "showdowns", "flops"),
    Stat("showdown_wins", "Won at showdown", "showdowns_won", "showdowns"),
    *(Stat(f"bb100_{name.lower()}", f"bb/100 {name}", f"won_{name}", f"hands_{name}", "{:+.1f}") for name in POSITIONS),
)
_GRAIN = 2.0**-20
HOUSE_VERSION = 1
"""Raise it when `bot:house` plays otherwise. Matches against an earlier house keep their stored scores."""

HouseSteps: TypeAlias = dict[int, dict[int, list[Step]]]
"""By seat, then by hand number."""


class HoldemScoring(Scoring):
    def __init__(self, options: HoldemOptions) -> None:
        stack = 100 * options.stack / options.big_blind
        others = options.seats - 1
        # In a freezeout one hand can cost the chips won from others too, but never the mean over a match.
        bounds, shocks = (-stack, stack * others), (stack / 4, stack / 4)
        score, raw = (Scale(label, bounds, "{:+.1f}", shocks) for label in ("adjusted bb/100", "bb/100"))
        super().__init__(Metric("adjusted_bb_per_100", score, raw, _METHOD, _STATS, margin=10))
        if options.format == "cash":
            self.most_at_stake /= options.hands

    def score(self, record: MatchRecord) -> MatchScore:
        seats = len(record.spec.players)
        raw, adjusted = np.zeros(seats), np.zeros(seats)
        tallies: list[dict[str, float]] = [defaultdict(float) for _ in range(seats)]
        house_steps = steps_of_the_house(record)
        for events in split_hands(record.events()):
            ledger = Ledger(events[0])
            _tally_style(ledger, events, tallies)
            setup = ledger.setup
            won = np.subtract(ledger.stacks, setup.stacks)
            earned = _earned(record.spec, events, house_steps, won) * 100 / setup.big_blind
            raw += won * 100 / setup.big_blind
            adjusted += earned
            for seat, position in zip(setup.order, position_names(len(setup.order)), strict=True):
                tallies[seat][f"hands_{position}"] += 1
                tallies[seat][f"won_{position}"] += float(earned[seat])
        hands = [tally["hands"] for tally in tallies]
        figures = zip(_per_hand(adjusted, hands), _per_hand(raw, hands), hands, map(dict, tallies), strict=True)
        return MatchScore(tuple(SeatScore(*seat) for seat in figures))


def steps_of_the_house(record: MatchRecord) -> HouseSteps:
    """Empty unless a seat was played by the very strategy that this version ships."""
    spec = record.spec
    if spec.imported or spec.bot_versions.get("house", 1) != HOUSE_VERSION:
        return {}
    steps: HouseSteps = {
        seat: defaultdict(list) for seat, player in enumerate(spec.players) if player.source == "bot:house"
    }
    for step in record.steps:
        if step.seat in steps:
            steps[step.seat][step.observation["hand"]].append(step)
    return steps


def _earned(spec: MatchSpec, events: Sequence[Event], house_steps: HouseSteps, won: Ints) -> Floats:
    """Each seat's chips from one hand, with the luck taken out."""
    number = events[0].data["number"]
    random = sampler(spec.seed, number)
    if not house_steps:
        return won - card_luck(events, random)
    earned = np.zeros(2)
    for house, steps in house_steps.items():
        rival_earned = Reckoning(events, steps[number], house, random).earned()
        earned[[house, 1 - house]] += (-rival_earned, rival_earned)
    return earned / len(house_steps)


def _per_hand(totals: Floats, hands: Sequence[float]) -> list[float]:
    """Where all played every hand, the means are rounded in binary so that they add up to exactly zero."""
    means = [float(mean) for mean in totals / hands]
    if len(set(hands)) > 1:
        return means
    rounded = [round(mean / _GRAIN) for mean in means[:-1]]
    return [grains * _GRAIN for grains in (*rounded, -sum(rounded))]


def _tally_style(ledger: Ledger, events: Sequence[Event], tallies: Sequence[dict[str, float]]) -> None:
    """Follow the hand to its end, and count what each seat did."""
    once = {(seat, "hands") for seat in ledger.live}
    for event in events[1:]:
        ledger.follow(event)
        data = event.data
        if event.kind == "board":
            once.update((seat, "flops") for seat in ledger.live)
        elif event.kind == "win" and len(ledger.live) > 1:
            once.update((seat, "showdowns") for seat in ledger.live)
            once.add((data["seat"], "showdowns_won"))
        elif event.kind == "action" and data["action"] != "check":
            seat, raised = data["seat"], data["action"] in ("bet", "raise")
            if ledger.board:
                tallies[seat]["postflop_moves"] += 1
                tallies[seat]["postflop_raises"] += raised
            elif data["action"] != "fold":
                once.update((seat, name) for name in (("vpip", "pfr") if raised else ("vpip",)))
    for seat, name in sorted(once):
        tallies[seat][name] += 1
