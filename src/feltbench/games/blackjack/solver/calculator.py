"""The expected value of each action, per unit of opening bet, from the cards that the player can see.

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
    against_natural,
    in_shoe,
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
    """All that bears on the play of a hand."""

    shoe: tuple[int, ...]
    """How many cards of each value there are before the deal, aces first."""
    hit_soft_17: bool
    double_after_split: bool
    most_hands: int


class Calculator:
    """For a full shoe, unless `shoe` counts the cards of each value before the deal, aces first."""

    def __init__(self, options: BlackjackOptions, shoe: Sequence[int] = (), most_hands: int = MOST_HANDS) -> None:
        self.options = options
        shoe = shoe or [in_shoe(value, options.decks) for value in range(ACE, TEN + 1)]
        self._rules = _Rules(tuple(shoe), options.hit_soft_17, options.double_after_split, most_hands)
        self._game_value: float | None = None

    def action_values(
        self, hand: Sequence[int], upcard: int, others: Sequence[int] = (), hands: int = 1, waiting: int = 0
    ) -> Mapping[str, float]:
        """For a hand that is not bust, whether or not the table allows each action. At 21 there is only `stand`.

        After a split, `others` has the cards of the player's other hands, and `waiting` of its `hands` are still to
        be played. The value of a further split is then what it adds to theirs.
        """
        return _action_values(self._rules, tuple(sorted(hand)), upcard, tuple(sorted(others)), hands, waiting)

    def insurance_values(self, hand: Sequence[int]) -> Mapping[str, float]:
        """Insurance is a side bet, valued on its own."""
        unseen = _shoe(self._rules, (ACE, *hand))
        tens = int(unseen[TEN - 1]) / int(unseen.sum())
        return {"insurance": (3 * tens - 1) / 2, "no_insurance": 0.0}

    def decision_values(self, observation: Observation, kind: str) -> Mapping[str, float]:
        """The values at an `action` or `insurance` decision of a match."""
        hands, active = observation["hands"], observation["active"]
        hand, upcard = points(hands[active]["cards"]), POINTS[observation["upcard"]]
        if kind == "insurance":
            return self.insurance_values(hand)
        others = [POINTS[card] for place, other in enumerate(hands) if place != active for card in other["cards"]]
        return self.action_values(hand, upcard, others, len(hands), len(hands) - active - 1)

    def opening_value(self, opening: Opening) -> float:
        """With best play, given that the dealer has no natural."""
        hand = (opening.first, opening.second)
        if count(hand)[0] == 21:
            return self.options.blackjack_pays
        values = self.action_values(hand, opening.upcard)
        return max(value for action, value in values.items() if action != "surrender" or self.options.surrender)

    def game_value(self) -> float:
        """The value of a round off a full shoe with best play, which never takes insurance."""
        with _building:
            if self._game_value is None:
                self._game_value = sum(map(self._share_of_game, OPENINGS))
            return self._game_value

    def _share_of_game(self, opening: Opening) -> float:
        natural = natural_chance(opening, self.options.decks)
        value = natural * against_natural(opening) + (1 - natural) * self.opening_value(opening)
        return opening_chance(opening, self.options.decks) * value


def _shoe(rules: _Rules, seen: Cards) -> Ints:
    return np.array([max(cards - seen.count(value), 0) for value, cards in enumerate(rules.shoe, ACE)])


@lru_cache(maxsize=80)
def _unsplit_tree(rules: _Rules, upcard: int) -> Tree:
    return solve(_shoe(rules, (upcard,)), (), upcard, rules.hit_soft_17)


def _locate(rules: _Rules, hand: Cards, upcard: int, others: Cards) -> tuple[Tree, int]:
    """A solved tree with the hand in it, and its row. Other hands' cards change the shoe, and so need their own."""
    if not others:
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
    """A split hand that is never resplit: its value before its second card, and its value if that card pairs it."""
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
    """What the hands made by splitting are worth, resplitting only where that gains.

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
        """Of so many one-card hands, when `made` hands exist and `gone` more pair cards have left the shoe."""
        if to_play == 0:
            return 0.0
        value = alone + gone * (alone - alone_before) + worth(to_play - 1, made, gone)
        if made < rules.most_hands and gone < pair_cards:
            kept = paired + gone * (paired - paired_before) + worth(to_play - 1, made, gone + 1)
            resplit = worth(to_play + 1, made + 1, gone + 1)
            value += (pair_cards - gone) / (cards - gone) * max(resplit - kept, 0.0)
        return value

    return worth(waiting + 2, hands + 1, 0) - worth(waiting, hands, 0)
