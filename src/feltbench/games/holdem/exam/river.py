"""River questions: pairs of hands that are scored, and close ones that test balance."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from feltbench.core import Answer, Chance, Move, Question
from feltbench.games.holdem.engine.holdings import (
    HOLDINGS,
    Flags,
    Floats,
    holding_cards,
    one_set,
    share_of,
    weight_apart,
    weight_by_starting_hand,
)
from feltbench.games.holdem.exam import topics
from feltbench.games.holdem.exam.exhibits import Key
from feltbench.games.holdem.exam.position import FIRST, pose
from feltbench.games.holdem.exam.selection import BETTING, CALLING, RAISING, percentages, pick, pick_pair
from feltbench.games.holdem.exam.self_play import River, deal_river
from feltbench.games.holdem.solver.ranges import read_range
from feltbench.games.holdem.solver.solving import Solver, Spot
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Betting, Kind, Node

CLOSE = 0.01
"""In pots: two moves whose values are within this are a close choice."""

_ROUGH = 0.005
"""The exploitability of a first look at a river, as a share of the pot."""
_CLEAR_RAISE = 0.03
"""In pots: how much better than both a fold and a call."""
_RAREST_DECISION = 0.01
"""The solver's answer to a move that it hardly makes is poorly defined."""
_RAREST_HAND = 0.02
"""A hand that gets to a decision less often than this is there only because the solution is not exact."""
_LARGEST_DOUBT = 0.1
"""How far two solutions may disagree on what a move gives up, as a share of what random play does."""
_LEAST_ERROR = 0.001
_WEAK = 0.3
"""A hand that beats less of the rival's range than this can only be bluffing."""


class _Solved:
    """A river, solved roughly to begin with."""

    def __init__(self, river: River) -> None:
        self.line, self.terms = river
        first, second = map(read_range, self.terms["ranges"])
        bets, raises = (tuple(size / 100 for size in sizes) for sizes in (self.terms["bets"], self.terms["raises"]))
        betting = Betting(self.terms["pot"], self.terms["stack"], bets, raises)
        self._subgame = Subgame(self.line.board, (first, second), betting)
        self.solver = Solver(self._subgame)
        self.solver.solve(_ROUGH)
        self.nodes = self.solver.tree.nodes

    @cached_property
    def second_opinion(self) -> Solver:
        """A subgame has many equilibria, and a move that the solver never makes may be worth more in another."""
        solver = Solver(self._subgame)
        solver.start_at_random(0)
        solver.solve()
        return solver

    def path(self, number: int) -> list[Node]:
        return [*self.path(self.nodes[number].parent), self.nodes[number]] if number else []

    def facing(self, number: int) -> str:
        bets = [node for node in self.path(number) if node.action != "check"]
        if len(bets) == 1:
            return topics.ALL_IN if bets[0].action == "all_in" else topics.BET
        return topics.RAISE if bets else topics.NOTHING


class _Choice(NamedTuple):
    """A decision of a solved subgame."""

    solved: _Solved
    number: int
    spot: Spot

    @property
    def moves(self) -> list[Node]:
        return [self.solved.nodes[child] for child in self.solved.nodes[self.number].children]

    @property
    def pot(self) -> float:
        """With the bets so far."""
        return self.solved.terms["pot"] + sum(self.solved.nodes[self.number].paid)

    def regrets(self, spot: Spot) -> Floats:
        regrets: Floats = (spot.values.max(axis=0) - spot.values) / self.pot
        return regrets

    def doubts(self) -> Floats:
        return np.abs(self.regrets(self.spot) - self.regrets(self.solved.second_opinion.spot(self.number)))

    def equities(self) -> Floats:
        """The share of the rival's range, as it stands, that each holding beats. Shared cards are not allowed for."""
        strengths = HOLDINGS.join(one_set(self.solved.line.board)).values()
        order = strengths.argsort(kind="stable")
        below = np.concatenate([[0], self.spot.rival_reach[order].cumsum()])
        weaker, not_stronger = (strengths[order].searchsorted(strengths, side) for side in ("left", "right"))
        equities: Floats = (below[weaker] + below[not_stronger]) / (2 * below[-1])
        return equities


def scored_pair(chance: Chance, facing: str, with_a_raise: bool = False) -> list[Question]:
    """Two hands at one decision. `with_a_raise` asks that one of them should raise the bet that it faces."""
    limits = RAISING if with_a_raise else BETTING if facing == topics.NOTHING else CALLING

    def pair_in(choice: _Choice, is_sure: Flags | bool = True) -> tuple[int, int] | None:
        regrets = choice.regrets(choice.spot)
        raisers = regrets[:2].min(axis=0) > _CLEAR_RAISE if with_a_raise else None
        return pick_pair(chance, regrets, _deals(choice.spot) * is_sure, limits, raisers)

    while True:
        choice = _find(chance, [facing], lambda choice: pair_in(choice) is not None)
        doubts = choice.doubts()
        if pair := pair_in(choice, doubts.max(axis=0) <= _LARGEST_DOUBT * choice.regrets(choice.spot).mean(axis=0)):
            return [_question(chance, choice, hand, _topic(choice, hand), doubts[:, hand]) for hand in pair]


def close_question(chance: Chance, topic: str) -> Question:
    """A bluff-catcher that may as well call as fold, or a weak hand that may as well bluff as check."""

    def weights_in(choice: _Choice) -> Floats:
        return _deals(choice.spot) * _is_close(choice, topic)

    facing = [topics.NOTHING] if topic == topics.BLUFFING else [topics.BET, topics.ALL_IN]
    choice = _find(chance, facing, lambda choice: bool(weights_in(choice).any()))
    hand = pick(chance, weights_in(choice))
    return _question(chance, choice, hand, topic, np.zeros(len(choice.moves)), scored=False)


def _find(chance: Chance, facing: Sequence[str], has_hands: Callable[[_Choice], bool]) -> _Choice:
    """A decision that the solver often meets and that has hands to ask about, in as many rivers as it takes."""

    def will_do(number: int) -> bool:
        spot = solved.solver.spot(number)
        return _deals(spot).sum() >= _RAREST_DECISION * in_all and has_hands(_Choice(solved, number, spot))

    while True:
        solved = _Solved(deal_river(chance))
        decisions = [number for number, node in enumerate(solved.nodes) if node.kind == Kind.DECISION]
        numbers = [number for number in chance.shuffled(decisions) if solved.facing(number) in facing]
        in_all = _deals(solved.solver.spot(0)).sum()
        # Most rivers have no such decision, and a rough solution shows that at a fifth of the cost.
        if promising := list(filter(will_do, numbers)):
            solved.solver.solve()
            if found := list(filter(will_do, promising)):
                return _Choice(solved, found[0], solved.solver.spot(found[0]))


def _deals(spot: Spot) -> Floats:
    """How often each holding meets the decision."""
    return spot.reach * weight_apart(spot.rival_reach) * (spot.reach >= _RAREST_HAND)


def _is_close(choice: _Choice, topic: str) -> Flags:
    regrets = choice.regrets(choice.spot)
    if topic == topics.BLUFFING:
        return np.asarray((np.maximum(regrets[0], regrets[1:].min(axis=0)) <= CLOSE) & (choice.equities() < _WEAK))
    return np.asarray(regrets[:2].max(axis=0) <= CLOSE)


def _topic(choice: _Choice, hand: int) -> str:
    facing, equity = choice.solved.facing(choice.number), choice.equities()[hand]
    if facing == topics.NOTHING:
        return topics.BLUFFING if equity < _WEAK else topics.VALUE_BETTING
    if facing == topics.RAISE:
        return topics.FACING_A_RAISE
    should_raise = choice.moves[int(choice.spot.values[:, hand].argmax())].action not in ("fold", "call")
    return topics.RAISING if should_raise else topics.BLUFF_CATCHING


def _move(node: Node) -> Move:
    if node.action in ("bet", "raise"):
        return {"action": "raise", "raise_amount": round(node.level)}
    return {"action": node.action}


def _question(chance: Chance, choice: _Choice, hand: int, topic: str, doubts: Floats, scored: bool = True) -> Question:
    solved, number, spot = choice
    player, terms = solved.nodes[number].player, solved.terms.copy()
    if player != FIRST:
        terms["ranges"] = terms["ranges"][::-1]
    answers = tuple(
        Answer(
            node.label.replace("_", " "),
            _move(node),
            round(float(value) / choice.pot, 4) + 0.0,
            round(max(float(doubt), _LEAST_ERROR), 4),
        )
        for node, value, doubt in zip(choice.moves, spot.values[:, hand], doubts, strict=True)
    )
    line = solved.line.then(*map(_move, solved.path(number)))
    decision, position = pose(line.hand(player, holding_cards(hand)), answers, chance, terms)
    possible = weight_by_starting_hand(HOLDINGS.apart_from(one_set(line.board)).astype(np.float64))
    held, rival_held = weight_by_starting_hand(spot.reach), weight_by_starting_hand(spot.rival_reach)
    shown = percentages(share_of(held, possible))
    mixes = [share_of(weight_by_starting_hand(spot.reach * row), held) * np.sign(shown) for row in spot.mix]
    key = Key(
        mix=[round(float(share), 3) for share in spot.mix[:, hand]],
        held=shown,
        rival_held=percentages(share_of(rival_held, possible)),
        mixes=[percentages(row) for row in mixes],
    )
    return Question(topic, decision, position, answers, key, scored)
