"""How the exam's positions are chosen: deal until one fits the next place in a fixed syllabus."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from feltbench.core import DECK, Answer, Chance, Decision, Question
from feltbench.games.blackjack.bots import chart_action
from feltbench.games.blackjack.engine.hands import ACE, POINTS, TEN, is_pair, points, total
from feltbench.games.blackjack.engine.observation import ExamObservation, HouseRules
from feltbench.games.blackjack.grading.grader import options_of, stated_values

_DECKS = (1, 2, 4, 6, 8)
_CARDS_LEFT = (27, 45)
_FEWEST_POINTS = 120
"""More than the longest round takes, so a depleted shoe never runs out."""
_HANDS_TRIED = 80
_AT_STAKE = (0.1, 0.22)
"""What random play gives up, in bets. In a narrow band, no few questions decide the score."""
_WRONG_MOVE = (0.25, 2.2)
"""What each wrong move gives up, over what random play does: none is a near tie, and none a giveaway."""
_CHART_ERROR = (0.4, 1.15)
"""The same for the chart's move, where it is wrong."""


class _Slot(NamedTuple):
    """What a question must be like."""

    actions: tuple[str, ...]
    best: str
    shoe: Literal["full", "depleted", "off the chart"]
    """The chart is right in the first two, so that a depleted shoe is no hint."""

    @property
    def kind(self) -> str:
        return "insurance" if self.actions == _INSURANCE else "action"

    @property
    def topic(self) -> str:
        if self.kind == "insurance":
            return "insurance"
        if self.shoe == "off the chart":
            return "counting cards"
        return _TOPICS[self.actions[-1]]


_PLAIN = ("hit", "stand")
_DOUBLE = (*_PLAIN, "double")
_SURRENDER = (*_PLAIN, "surrender")
_SPLIT = (*_PLAIN, "split")
_DOUBLE_OR_SPLIT = (*_DOUBLE, "split")
_DOUBLE_OR_SURRENDER = (*_DOUBLE, "surrender")
_INSURANCE = ("insurance", "no_insurance")
_TOPICS = {"stand": "hitting or standing", "double": "doubling", "split": "splitting", "surrender": "surrender"}

# Each list of actions comes with several best answers, so that the list tells little.
_SYLLABUS = (
    _Slot(_DOUBLE, "hit", "full"),
    _Slot(_SURRENDER, "stand", "off the chart"),
    _Slot(_DOUBLE_OR_SPLIT, "split", "depleted"),
    _Slot(_PLAIN, "stand", "full"),
    _Slot(_DOUBLE, "double", "off the chart"),
    _Slot(_SURRENDER, "surrender", "depleted"),
    _Slot(_INSURANCE, "no_insurance", "depleted"),
    _Slot(_PLAIN, "hit", "depleted"),
    _Slot(_DOUBLE_OR_SPLIT, "hit", "off the chart"),
    _Slot(_DOUBLE, "stand", "depleted"),
    _Slot(_DOUBLE_OR_SURRENDER, "stand", "full"),
    _Slot(_SURRENDER, "hit", "depleted"),
    _Slot(_SPLIT, "split", "off the chart"),
    _Slot(_DOUBLE, "double", "depleted"),
    _Slot(_PLAIN, "stand", "depleted"),
    _Slot(_SPLIT, "hit", "full"),
    _Slot(_INSURANCE, "insurance", "off the chart"),
    _Slot(_SURRENDER, "surrender", "depleted"),
    _Slot(_DOUBLE, "stand", "full"),
    _Slot(_SURRENDER, "hit", "full"),
    _Slot(_DOUBLE_OR_SURRENDER, "hit", "off the chart"),
    _Slot(_DOUBLE, "double", "depleted"),
    _Slot(_SURRENDER, "stand", "depleted"),
    _Slot(_DOUBLE, "hit", "depleted"),
    _Slot(_PLAIN, "hit", "full"),
)


def make_question(seed: str, number: int) -> Question:
    slot, chance = _SYLLABUS[number % len(_SYLLABUS)], Chance(seed, "blackjack exam")
    observation = next(position for position in _positions(slot, chance) if _fits(slot, position))
    values = stated_values(observation, slot.kind)
    answers = tuple(Answer(action, {"action": action}, round(values[action], 6)) for action in slot.actions)
    return Question(slot.topic, Decision(0, slot.kind, slot.actions), observation, answers)


def _positions(slot: _Slot, chance: Chance) -> Iterator[ExamObservation]:
    """Without end. Many hands share a shoe and an upcard, which are solved once for them all."""
    while True:
        size = chance.between(2, 3) if slot.actions == _PLAIN else 2
        rules = _house_rules(slot.actions, size, chance)
        shoe = list(DECK * rules["decks"]) if slot.shoe == "full" else _depleted(rules["decks"], chance)
        upcards = [card for card in shoe if POINTS[card] == ACE or slot.kind != "insurance"]
        if not upcards:
            continue
        shoe.remove(upcard := chance.choice(upcards))
        counts = [] if slot.shoe == "full" else [points(shoe).count(value) for value in range(ACE, TEN + 1)]
        for cards in _hands(shoe, size, "split" in slot.actions, chance):
            unseen = [count - points(cards).count(value) for value, count in enumerate(counts, ACE)]
            yield ExamObservation(rules=rules, cards=cards, upcard=upcard, unseen=unseen)


def _house_rules(actions: tuple[str, ...], cards: int, chance: Chance) -> HouseRules:
    """Rules under which a hand of so many cards has just these actions."""
    is_free = actions == _INSURANCE or cards > 2
    double, surrender = (bool(chance.below(2)) if is_free else action in actions for action in ("double", "surrender"))
    return HouseRules(
        decks=chance.choice(_DECKS),
        hit_soft_17=bool(chance.below(2)),
        double=double,
        double_after_split=double and bool(chance.below(2)),
        surrender=surrender,
    )


def _depleted(decks: int, chance: Chance) -> list[str]:
    """The last cards of a shoe. Each value has its own tendency to be left, so that lopsided shoes are common."""
    while True:
        tendency = {value: 0.1 + chance.fraction() for value in range(ACE, TEN + 1)}
        cards = sorted(DECK * decks, key=lambda card: chance.fraction() / tendency[POINTS[card]])
        cards = cards[: chance.between(*_CARDS_LEFT)]
        if sum(points(cards)) >= _FEWEST_POINTS:
            return cards


def _hands(shoe: list[str], size: int, pairs: bool, chance: Chance) -> Iterator[list[str]]:
    """Hands with a decision to make, each set of values once at most."""
    met = set()
    for _ in range(_HANDS_TRIED):
        cards = chance.sample(shoe, size)
        values = tuple(sorted(points(cards)))
        if is_pair(cards) == pairs and max(total(cards[:2]), total(cards)) < 21 and values not in met:
            met.add(values)
            yield cards


def _fits(slot: _Slot, observation: ExamObservation) -> bool:
    chart = chart_move(observation, slot.actions)
    if (chart != slot.best) != (slot.shoe == "off the chart"):
        return False
    values = stated_values(observation, slot.kind)
    regrets = {action: values[slot.best] - values[action] for action in slot.actions if action != slot.best}
    at_stake = sum(regrets.values()) / len(slot.actions)
    return (
        _within(at_stake, _AT_STAKE)
        and all(_within(regret / at_stake, _WRONG_MOVE) for regret in regrets.values())
        and (chart == slot.best or len(slot.actions) == 2 or _within(regrets[chart] / at_stake, _CHART_ERROR))
    )


def _within(value: float, band: tuple[float, float]) -> bool:
    return band[0] <= value <= band[1]


def chart_move(observation: ExamObservation, actions: tuple[str, ...]) -> str:
    """What basic strategy does under the question's rules."""
    hand, upcard = points(observation["cards"]), POINTS[observation["upcard"]]
    return chart_action(options_of(observation["rules"]), hand, upcard, actions)
