"""The calculator finds the expected value of each action, in opening bets, from the cards that the player can see.

Standing, hitting and doubling are exact, given that the dealer has peeked and that play afterwards is best. A split
that can be split again is approximate: see `_split`. Cards are values, with an ace as 1. Every cache is bounded and
safe across threads.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from threading import Lock
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import numpy as np

from feltbench.games.blackjack.engine.hands import ACE, MOST_HANDS, POINTS, TEN, count, points
from feltbench.games.blackjack.engine.observation import Observation
from feltbench.games.blackjack.engine.openings import (
    OPENINGS,
    Opening,
    Shoe,
    against_natural,
    full_shoe,
    natural_chance,
    opening_chance,
)
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.card_sets import Ints, card_sets
from feltbench.games.blackjack.solver.tree import Tree, solve, standing

Cards: TypeAlias = tuple[int, ...]

_SURRENDER = -0.5
_building = Lock()


class _Rules(NamedTuple):
    """These are all the rules that bear on the play of a hand."""

    shoe: Shoe
    hit_soft_17: bool
    double_after_split: bool
    most_hands: int
    one_hand: bool


class Calculator:
    """It values play off a full shoe, or off `shoe`, which counts the cards of each value before the deal.

    It solves every hand against an upcard at once, unless `one_hand` says that only one will be asked about.
    """

    def __init__(
        self, options: BlackjackOptions, shoe: Sequence[int] = (), most_hands: int = MOST_HANDS, one_hand: bool = False
    ) -> None:
        self.options = options
        self.shoe = tuple(shoe) or full_shoe(options.decks)
        self._rules = _Rules(self.shoe, options.hit_soft_17, options.double_after_split, most_hands, one_hand)
        self._game_value: float | None = None

    def action_values(
        self, hand: Sequence[int], upcard: int, others: Sequence[int] = (), hands: int = 1, waiting: int = 0
    ) -> Mapping[str, float]:
        """Value each action of a hand that is not bust, even one that the table bars. At 21 there is only `stand`.

        After a split, `others` has the cards of the player's other hands, and `waiting` of its `hands` are still to
        be played. The value of a further split is then what it adds to theirs.
        """
        return _action_values(self._rules, tuple(sorted(hand)), upcard, tuple(sorted(others)), hands, waiting)

    def insurance_values(self, hand: Sequence[int]) -> Mapping[str, float]:
        """Value insurance on its own, since it is a side bet."""
        unseen = _shoe(self._rules, (ACE, *hand))
        tens = int(unseen[TEN - 1]) / int(unseen.sum())
        return {"insurance": (3 * tens - 1) / 2, "no_insurance": 0.0}

    def decision_values(self, observation: Observation, kind: str) -> Mapping[str, float]:
        """Value each action at an `action` or `insurance` decision of a match."""
        hands, active = observation["hands"], observation["active"]
        hand, upcard = points(hands[active]["cards"]), POINTS[observation["upcard"]]
        if kind == "insurance":
            return self.insurance_values(hand)
        others = [POINTS[card] for place, other in enumerate(hands) if place != active for card in other["cards"]]
        return self.action_values(hand, upcard, others, len(hands), len(hands) - active - 1)

    def opening_value(self, opening: Opening) -> float:
        """Return the value of an opening with best play, given that the dealer has no natural."""
        hand = (opening.first, opening.second)
        if count(hand)[0] == 21:
            return self.options.blackjack_pays
        values = self.action_values(hand, opening.upcard)
        return max(value for action, value in values.items() if action != "surrender" or self.options.surrender)

    def game_value(self) -> float:
        """Return the value of a round off this shoe with best play and no insurance."""
        with _building:
            if self._game_value is None:
                self._game_value = sum(map(self.share_of_game, OPENINGS))
            return self._game_value

    def share_of_game(self, opening: Opening) -> float:
        """Return the value of an opening before the dealer peeks, times the chance that it is dealt."""
        if not (chance := opening_chance(opening, self.shoe)):
            return 0.0
        natural = natural_chance(opening, self.shoe)
        played = (1 - natural) * self.opening_value(opening) if natural < 1 else 0.0
        return chance * (natural * against_natural(opening) + played)


def one_split_calculator(options: BlackjackOptions, shoe: Sequence[int], one_hand: bool = False) -> Calculator:
    """Return a calculator for the exams' rule that a pair is split only once, under which every value is exact."""
    return Calculator(options, shoe, most_hands=2, one_hand=one_hand)


def _shoe(rules: _Rules, seen: Cards) -> Ints:
    return np.array([max(cards - seen.count(value), 0) for value, cards in enumerate(rules.shoe, ACE)])


@lru_cache(maxsize=80)
def _unsplit_tree(rules: _Rules, upcard: int) -> Tree:
    return solve(_shoe(rules, (upcard,)), (), upcard, rules.hit_soft_17)


def _locate(rules: _Rules, hand: Cards, upcard: int, others: Cards) -> tuple[Tree, int]:
    """Return a solved tree that holds the hand, and its row. A split hand needs a tree for its own shoe."""
    if not others and not rules.one_hand:
        return _unsplit_tree(rules, upcard), card_sets().row[hand]
    return solve(_shoe(rules, (upcard, *hand, *others)), hand, upcard, rules.hit_soft_17), 0


@lru_cache(maxsize=1 << 15)
def _action_values(
    rules: _Rules, hand: Cards, upcard: int, others: Cards, hands: int, waiting: int
) -> Mapping[str, float]:
    tree, row = _locate(rules, hand, upcard, others)
    no_natural = float(tree.no_natural[row])
    values = {"stand": float(tree.stand[row]) / no_natural}
    if count(hand)[0] < 21:
        values["hit"] = float(tree.hit[row]) / no_natural
        if len(hand) == 2:
            values["double"] = float(tree.double[row]) / no_natural
            if hand[0] == hand[1] and hands < rules.most_hands:
                values["split"] = _split(rules, hand[0], upcard, others, hands, waiting) / no_natural
            if hands == 1:
                values["surrender"] = _SURRENDER
    return MappingProxyType(values)


def _one_card_hand(rules: _Rules, card: int, upcard: int, others: Cards) -> tuple[float, float]:
    """Return the value of a split hand that is never resplit: before its second card, and if that card pairs it."""
    shoe = _shoe(rules, (upcard, card, *others))
    if card == ACE:
        _, stand = standing(shoe, (ACE,), TEN, upcard, rules.hit_soft_17)
        best = stand[card_sets().after[0]]
    else:
        tree, row = _locate(rules, (card,), upcard, others)
        rows = card_sets().after[row]
        best = np.maximum(tree.stand[rows], tree.hit[rows])
        if rules.double_after_split:
            best = np.maximum(best, tree.double[rows])
    return float(shoe @ best / shoe.sum()), float(best[card - 1])


def _split(rules: _Rules, card: int, upcard: int, others: Cards, hands: int, waiting: int) -> float:
    """Return what the hands made by splitting are worth, resplitting only where that gains.

    Each hand is valued as if played from its own cards and those seen now, blind to what the others will draw. Cards
    that another hand draws then average out, except for the pair cards that lead to resplits. The effect of each of
    those on a hand's value is taken to equal that of the last one seen.
    """
    alone, paired = _one_card_hand(rules, card, upcard, (*others, card))
    if card == ACE or rules.most_hands == 2:
        return 2 * alone
    alone_before, paired_before = _one_card_hand(rules, card, upcard, others)
    shoe = _shoe(rules, (upcard, card, card, *others))
    pair_cards, cards = int(shoe[card - 1]), int(shoe.sum())

    def worth(to_play: int, made: int, gone: int) -> float:
        """Value so many one-card hands, when `made` hands exist and `gone` more pair cards have left the shoe."""
        if to_play == 0:
            return 0.0
        value = alone + gone * (alone - alone_before) + worth(to_play - 1, made, gone)
        if made < rules.most_hands and gone < pair_cards:
            kept = paired + gone * (paired - paired_before) + worth(to_play - 1, made, gone + 1)
            resplit = worth(to_play + 1, made + 1, gone + 1)
            value += (pair_cards - gone) / (cards - gone) * max(resplit - kept, 0.0)
        return value

    return worth(waiting + 2, hands + 1, 0) - worth(waiting, hands, 0)
