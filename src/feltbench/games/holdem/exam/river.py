"""A river question asks about one of two hands that need different moves at the same decision."""

from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from feltbench.core import Answer, Chance, Move, Question
from feltbench.games.holdem.engine.holdings import Flags, Floats, holding_cards, holding_number, weight_apart
from feltbench.games.holdem.engine.observation import actions_of
from feltbench.games.holdem.exam import topics
from feltbench.games.holdem.exam.exhibits import Key, by_starting_hand
from feltbench.games.holdem.exam.position import FIRST, Position, pose, subgame_at
from feltbench.games.holdem.exam.selection import BETTING, CALLING, RAISING, Limits, percentages, pick_pair
from feltbench.games.holdem.exam.self_play import Menu, Street, deal_street
from feltbench.games.holdem.solver.solving import Solver, Spot
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Kind, Node

_MENU = Menu(5, (0.5, 4), ([50, 100], [33, 75], [33, 100], [75], [50, 150], [33, 75, 150]), ([], [50], [100]))
_ROUGH = 0.005
"""A first look at a river stops at this exploitability, as a share of the pot."""
_CLEAR_RAISE = 0.03
"""A hand should raise where that is this many pots better than both a fold and a call."""
_RAREST_DECISION = 0.01
"""The solver's answer to a move that it hardly makes is poorly defined."""
_RAREST_HAND = 0.02
"""A hand that gets to a decision less often than this is there only because the solution is not exact."""
_LARGEST_DOUBT = 0.1
"""Two solutions may disagree on what a move gives up by this share of what random play does."""
_LEAST_ERROR = 0.001
_WEAK = 0.3
"""A hand that beats less of the rival's range than this can only be bluffing."""


class _Sort(NamedTuple):
    """This is a sort of pair that can be asked."""

    facing: str
    limits: Limits
    chance: float
    """A river is searched for it this often. The common sorts are often passed over, which evens out the topics."""
    has_a_raise: bool = False


_SORTS = (
    _Sort(topics.NOTHING, BETTING, 1),
    _Sort(topics.BET, RAISING, 1, has_a_raise=True),
    _Sort(topics.BET, CALLING, 1),
    _Sort(topics.RAISE, CALLING, 0.4),
    _Sort(topics.ALL_IN, CALLING, 0.4),
)


class _River:
    """A river is solved only roughly until it is known to have a question."""

    def __init__(self, subgame: Subgame) -> None:
        self.subgame, self.tree, self.solver = subgame, subgame.tree, Solver(subgame)

    @cached_property
    def second_opinion(self) -> Solver:
        """A subgame has many equilibria, and a move that the solver never makes may be worth more in another."""
        solver = Solver(self.subgame)
        solver.start_at_random(0)
        solver.solve()
        return solver

    def facing(self, number: int) -> str:
        bets = [action for step in self.tree.path(number) if (action := self.tree.nodes[step].action) != "check"]
        if len(bets) == 1:
            return topics.ALL_IN if bets[0] == "all_in" else topics.BET
        return topics.RAISE if bets else topics.NOTHING


class _Choice:
    """A choice is one decision of a river, as the solver sees it now. Its regrets are in pots."""

    def __init__(self, river: _River, number: int) -> None:
        self.river, self.number, self.spot = river, number, river.solver.spot(number)
        self.moves = river.tree.moves(number)
        self.pot = river.subgame.betting.pot + sum(river.tree.nodes[number].paid)
        self.regrets = self._regrets(self.spot)
        self.deals = self.spot.reach * weight_apart(self.spot.rival_reach) * (self.spot.reach >= _RAREST_HAND)
        """Each holding meets the decision this often."""

    def _regrets(self, spot: Spot) -> Floats:
        regrets: Floats = (spot.values.max(axis=0) - spot.values) / self.pot
        return regrets

    @cached_property
    def doubts(self) -> Floats:
        return np.abs(self.regrets - self._regrets(self.river.second_opinion.spot(self.number)))

    def is_sure(self) -> Flags:
        return np.asarray(self.doubts.max(axis=0) <= _LARGEST_DOUBT * self.regrets.mean(axis=0))

    def pair(self, chance: Chance, sort: _Sort, is_sure: Flags | bool = True) -> tuple[int, int] | None:
        if self.deals.sum() < _RAREST_DECISION * self.river.subgame.deals:
            return None
        raisers = self.regrets[:2].min(axis=0) > _CLEAR_RAISE if sort.has_a_raise else None
        return pick_pair(chance, self.regrets, self.deals * is_sure, sort.limits, raisers)

    def answers(self, hand: int) -> tuple[Answer, ...]:
        return tuple(
            Answer(
                node.label.replace("_", " "),
                _move(node),
                round(float(value) / self.pot, 4) + 0.0,
                round(max(float(doubt), _LEAST_ERROR), 4),
            )
            for node, value, doubt in zip(self.moves, self.spot.values[:, hand], self.doubts[:, hand], strict=True)
        )


def scored_pair(chance: Chance) -> list[Question]:
    """Deal rivers until one has two hands to ask about."""
    while True:
        street = deal_street(chance, _MENU)
        river = _River(subgame_at(street.line.board, street.terms))
        river.solver.solve(_ROUGH)
        for sort, number in _promising(chance, river):
            river.solver.solve()
            choice = _Choice(river, number)
            # A second opinion costs as much as the first, so it is asked only where there still is a pair.
            if choice.pair(chance, sort) and (pair := choice.pair(chance, sort, choice.is_sure())):
                return [_question(chance, street, choice, hand) for hand in pair]


def answers_at(position: Position) -> tuple[Answer, ...]:
    """Solve a river question again from what it states."""
    terms = position["river"]
    assert terms is not None
    in_order = terms.copy()
    in_order["ranges"] = [terms["ranges"][seat] for seat in position["order"]]
    river, number = _River(subgame_at(position["board"], in_order)), 0
    for made in actions_of(position):
        if made.street == "river":
            children = river.tree.nodes[number].children
            number = next(child for child in children if river.tree.nodes[child].level == made.to)
    river.solver.solve()
    return _Choice(river, number).answers(holding_number(position["cards"]))


def _promising(chance: Chance, river: _River) -> Iterator[tuple[_Sort, int]]:
    """Yield the decisions that seem to have a pair of hands, each with its sort."""
    decisions = chance.shuffled([number for number, node in enumerate(river.tree.nodes) if node.kind == Kind.DECISION])
    facing, choice_at = {number: river.facing(number) for number in decisions}, cache(partial(_Choice, river))
    for sort in _SORTS:
        for number in decisions if chance.fraction() < sort.chance else ():
            if facing[number] == sort.facing and choice_at(number).pair(chance, sort):
                yield sort, number


def _topic(choice: _Choice, hand: int) -> str:
    facing = choice.river.facing(choice.number)
    if facing == topics.NOTHING:
        is_weak = choice.river.subgame.shares_beaten(choice.spot.rival_reach)[hand] < _WEAK
        return topics.BLUFFING if is_weak else topics.VALUE_BETTING
    if facing == topics.RAISE:
        return topics.FACING_A_RAISE
    should_raise = choice.moves[int(choice.spot.values[:, hand].argmax())].action not in ("fold", "call")
    return topics.RAISING if should_raise else topics.BLUFF_CATCHING


def _move(node: Node) -> Move:
    if node.action in ("bet", "raise"):
        return {"action": "raise", "raise_amount": round(node.level)}
    return {"action": node.action}


def _question(chance: Chance, street: Street, choice: _Choice, hand: int) -> Question:
    tree, spot, possible = choice.river.tree, choice.spot, choice.river.subgame.possible
    player, terms, answers = tree.nodes[choice.number].player, street.terms.copy(), choice.answers(hand)
    if player != FIRST:
        terms["ranges"] = terms["ranges"][::-1]
    line = street.line.then(*(_move(tree.nodes[step]) for step in tree.path(choice.number)))
    decision, position = pose(line.hand(player, holding_cards(hand)), answers, terms)
    held, mixes = by_starting_hand(spot.reach, possible, spot.mix)
    key = Key(
        mix=[round(float(share), 3) for share in spot.mix[:, hand]],
        held=percentages(held),
        rival_held=percentages(by_starting_hand(spot.rival_reach, possible)[0]),
        mixes=[percentages(row) for row in mixes],
    )
    return Question(_topic(choice, hand), decision, position, answers, key)
