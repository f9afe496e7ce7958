"""A question of the basic exam is found by drawing shoes until one can deal a hand that fits its slot."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations_with_replacement, islice

import numpy as np

from feltbench.core import DECK, Answer, Chance, Decision, Question, is_standard
from feltbench.games.blackjack.bots import chart_action
from feltbench.games.blackjack.engine.hands import ACE, POINTS, TEN, count, points, total
from feltbench.games.blackjack.engine.observation import ExamObservation, HouseRules
from feltbench.games.blackjack.engine.openings import full_shoe
from feltbench.games.blackjack.exam.shoes import DECKS, depleted_shoe
from feltbench.games.blackjack.exam.syllabus import INSURANCE, PLAIN, SYLLABUS, TOPICS, Slot
from feltbench.games.blackjack.grading.grader import options_of, stated_values
from feltbench.games.blackjack.solver.card_sets import Bools, Floats, Ints
from feltbench.games.blackjack.solver.estimate import rough_values

_AT_STAKE = (0.1, 0.22)
"""Random play gives up so many bets. The band is narrow, so that no few questions decide the score."""
_WRONG_MOVE = (0.25, 2.2)
"""Each wrong move gives up so many times what random play does, so none is a near tie and none a giveaway."""
_CHART_ERROR = (0.4, 1.15)
"""Where the chart's move is wrong, it gives up so many times what random play does."""
_ROUGH_SLACK = 1.15
"""Rough values may miss those bands by this factor, and the hand is still solved exactly."""
_SOLVED_PER_SHOE = 3
_VALUES = range(ACE, TEN + 1)
_CARDS_WORTH = {value: [card for card in DECK if POINTS[card] == value] for value in _VALUES}


def make_question(seed: str, number: int) -> Question:
    chance = Chance(seed, "blackjack exam")
    slot = chance.choice(SYLLABUS)
    # The rules are drawn once. Drawn again with each shoe, they would lean towards those that suit the answer.
    size = chance.between(2, 3) if slot.actions == PLAIN else 2
    rules = _house_rules(slot.actions, size, chance)
    return question_for(slot, rules, size, is_standard(seed, number), chance)


def question_for(slot: Slot, rules: HouseRules, size: int, standard: bool, chance: Chance) -> Question:
    """Find a question for the standard paper or for a private one, with a hand of `size` cards."""
    while True:
        shoe = list(full_shoe(rules["decks"])) if slot.shoe == "full" else depleted_shoe(rules["decks"], chance)
        for hand, upcard in islice(_likely_deals(slot, rules, size, shoe, standard, chance), _SOLVED_PER_SHOE):
            observation = _dealt(rules, hand, upcard, [] if slot.shoe == "full" else shoe, chance)
            values = stated_values(observation, slot.kind)
            if _fits(slot, values, chart_move(observation, slot.actions)):
                answers = tuple(Answer(action, {"action": action}, round(values[action], 6)) for action in slot.actions)
                return Question(TOPICS[slot.best], Decision(0, slot.kind, slot.actions), observation, answers)


def _house_rules(actions: tuple[str, ...], size: int, chance: Chance) -> HouseRules:
    """Draw rules under which a hand of so many cards has just these actions."""
    is_free = actions == INSURANCE or size > 2
    double, surrender = (bool(chance.below(2)) if is_free else action in actions for action in ("double", "surrender"))
    return HouseRules(
        decks=chance.choice(DECKS),
        hit_soft_17=bool(chance.below(2)),
        double=double,
        double_after_split=double and bool(chance.below(2)),
        surrender=surrender,
    )


@cache
def _hands(size: int, pairs: bool) -> Ints:
    """Return the card values of every hand of this size that has a decision to make."""
    hands = combinations_with_replacement(_VALUES, size)
    return np.array([hand for hand in hands if count(hand)[0] < 21 and (size == 2 and hand[0] == hand[1]) == pairs])


def _likely_deals(
    slot: Slot, rules: HouseRules, size: int, shoe: list[int], standard: bool, chance: Chance
) -> Iterator[tuple[list[int], int]]:
    """Yield, in random order, each hand and upcard that this shoe can deal and whose rough values fit the slot."""
    hands, options = _hands(size, "split" in slot.actions), options_of(rules)
    values = rough_values(shoe, hands, rules["hit_soft_17"], rules["double_after_split"])
    likely = _are_spread(slot, values, _ROUGH_SLACK)
    if slot.kind == "insurance":
        likely[:, ACE:] = False
    places = np.argwhere(likely).tolist()
    while places:
        row, column = places.pop(chance.below(len(places)))
        hand, upcard = hands[row].tolist(), column + 1
        dealt = [*hand, upcard]
        if (
            all(dealt.count(value) <= shoe[value - 1] for value in dealt)
            and (chart_action(options, hand, upcard, slot.actions) != slot.best) == (slot.shoe == "off the chart")
            and (slot.shoe != "full" or _is_kept_for_standard(hand, upcard) == standard)
        ):
            yield hand, upcard


def _is_kept_for_standard(hand: list[int], upcard: int) -> bool:
    """A full shoe has few positions, so the chart's squares are shared out between the papers like a chessboard's."""
    return (count(hand)[0] + upcard) % 2 == 0


def _dealt(rules: HouseRules, hand: list[int], upcard: int, shoe: list[int], chance: Chance) -> ExamObservation:
    """Give these values ranks and suits, and put the hand in an order in which it did not stop at 21."""
    dealt = [*hand, upcard]
    faces = {
        value: chance.sample(_CARDS_WORTH[value] * rules["decks"], dealt.count(value)) for value in sorted({*dealt})
    }
    *cards, shown = (faces[value].pop() for value in dealt)
    while total((cards := chance.shuffled(cards))[:2]) == 21:
        pass
    unseen = [left - dealt.count(value) for value, left in enumerate(shoe, ACE)]
    return ExamObservation(rules=rules, cards=cards, upcard=shown, unseen=unseen)


def _regrets(slot: Slot, values: Mapping[str, float] | Mapping[str, Floats]) -> Floats:
    """Return what each action gives up against the slot's best. The first axis follows the slot's actions."""
    return np.array([values[slot.best] - values[action] for action in slot.actions])


def _are_spread(slot: Slot, values: Mapping[str, float] | Mapping[str, Floats], slack: float = 1.0) -> Bools:
    """Say whether the slot's best action leads the others by margins that make a fair question."""
    regrets = _regrets(slot, values)
    at_stake, wrong = regrets.mean(axis=0), np.delete(regrets, slot.actions.index(slot.best), axis=0)
    fair: Bools = (
        (at_stake >= _AT_STAKE[0] / slack)
        & (at_stake <= _AT_STAKE[1] * slack)
        & (wrong.min(axis=0) >= at_stake * _WRONG_MOVE[0] / slack)
        & (wrong.max(axis=0) <= at_stake * _WRONG_MOVE[1] * slack)
    )
    return fair


def _fits(slot: Slot, values: Mapping[str, float], chart: str) -> bool:
    if not _are_spread(slot, values):
        return False
    chart_error = (values[slot.best] - values[chart]) / float(_regrets(slot, values).mean())
    return chart == slot.best or len(slot.actions) == 2 or _CHART_ERROR[0] <= chart_error <= _CHART_ERROR[1]


def chart_move(observation: ExamObservation, actions: tuple[str, ...]) -> str:
    """Return what basic strategy does under the question's rules."""
    hand, upcard = points(observation["cards"]), POINTS[observation["upcard"]]
    return chart_action(options_of(observation["rules"]), hand, upcard, actions)
