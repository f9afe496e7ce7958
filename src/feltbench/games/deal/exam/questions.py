"""This module chooses the basic exam's positions. Importing it imports Numba.

At most positions, almost any sensible action begins the best turn, so a player need not read its cards. A position is
asked only where that is not so. The choice rests on the moves' values alone, and on no bot's answer.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from feltbench.core import AnyGame, Chance, Question
from feltbench.games.deal.bots.candidates import MOST_LISTED, listed_plays
from feltbench.games.deal.engine.cards import cash
from feltbench.games.deal.engine.legal_moves import open_actions
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.exam.positions import games, posed
from feltbench.games.deal.exam.topics import TOPICS
from feltbench.games.deal.grading.grader import random_odds
from feltbench.games.deal.grading.moves import Valuation
from feltbench.games.deal.grading.search.turns import table_of, widest

Losses = Mapping[str, list[float]]
"""Each open action has the losses of its moves, in their usual order, as shares of what random play gives up."""

CLEAR_LOSS = 0.5
"""A move is clearly wrong if it gives up this share of what random play does."""
_SCREENING_ROLLOUTS = 600
_LEAST_STAKES = 0.025


def _needs_the_right_move(losses: Losses, actions: tuple[str, ...]) -> bool:
    """Knowing the action is not enough here, since the first and the last move of every action are clearly wrong."""
    return all(min(each[0], each[-1]) >= CLEAR_LOSS for each in losses.values())


def _needs_the_right_action(losses: Losses, actions: tuple[str, ...]) -> bool:
    """One of the actions is best here, and every move of any other is clearly wrong."""
    return all(min(each) >= CLEAR_LOSS for action, each in losses.items() if action not in actions)


class Kind(NamedTuple):
    """A kind of question has its share of the paper, in per cent. One of its `actions` must be open."""

    share: int
    actions: tuple[str, ...]
    test: Callable[[Losses, tuple[str, ...]], bool] = _needs_the_right_action
    stakes: tuple[float, float] = (0.04, 0.25)
    """What random play gives up lies in this range, so that the key is sure and no question outweighs many others."""


KINDS = (
    Kind(40, ("lay", "move", "forced_deal"), _needs_the_right_move),
    Kind(14, ("sly_deal", "forced_deal", "deal_breaker")),
    Kind(10, ("rent", "birthday", "debt_collector", "house", "hotel")),
    Kind(6, ("bank", "end_turn")),
    Kind(10, ("just_say_no",), stakes=(0.04, 0.1)),
    Kind(10, ("accept",), stakes=(0.04, 0.1)),
    Kind(4, ("pay",), stakes=(0.03, 0.25)),
    Kind(6, ("discard",), stakes=(0.03, 0.25)),
)


def _values(state: State, plays: list[Play]) -> Iterator[list[float]]:
    """Yield the moves' values by the network alone, where it has any, and then after a few rollouts."""
    if state.phase == "play":
        search = widest(table_of(state), (3, 1))
        children = search.first_moves()
        yield [search.values[children[play]] for play in plays]
    yield [value.chance for value in Valuation(state, "screening", _SCREENING_ROLLOUTS).values(plays).values()]


def _suits(state: State, kind: Kind) -> bool:
    # Pass Go is hardly ever a clear mistake, and a debt that the bank covers is nearly always paid from the bank.
    actions = open_actions(state)
    if set(kind.actions).isdisjoint(actions) or "pass_go" in actions:
        return False
    if state.phase == "pay" and cash(state.players[state.asked].bank) >= state.debt:
        return False
    if not 1 < len(plays := listed_plays(state)) <= MOST_LISTED:
        return False
    for values in _values(state, plays):
        top = max(values)
        stakes = sum((top - value) * odds for value, odds in zip(values, random_odds(state, plays), strict=True))
        if not kind.stakes[0] <= stakes <= kind.stakes[1]:
            return False
        losses: dict[str, list[float]] = {}
        for play, value in zip(plays, values, strict=True):
            losses.setdefault(play.action, []).append((top - value) / stakes)
        if not kind.test(losses, kind.actions):
            return False
    return True


def set_question(game: AnyGame, seed: str) -> Question:
    """Draw a kind from the seed. Return the first position of that kind which still has stakes once its key is made."""
    assert game.grader is not None
    chance = Chance(seed, "question")
    kind = chance.choice([kind for kind in KINDS for _ in range(kind.share)])
    positions = (position for found in games(game, chance) for position in found if _suits(position.state, kind))
    while True:
        decision, observation = posed(game, next(positions))
        answers = game.grader.answers(decision, observation)
        best = max(answers, key=lambda answer: answer.value)
        question = Question(TOPICS[best.move["action"]], decision, observation, answers)
        if question.random_regret >= _LEAST_STAKES:
            return question
