"""This module chooses the basic exam's positions. Importing it imports Numba.

At most positions, almost any sensible action begins the best turn, so a player need not read its cards. A position is
asked only where that is not so. The choice rests on the moves' values alone, and on no bot's answer.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from feltbench.core import AnyGame, Chance, Question
from feltbench.games.deal.bots.candidates import MOST_LISTED, listed_plays
from feltbench.games.deal.engine.cards import cash
from feltbench.games.deal.engine.legal_moves import open_actions
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.exam.positions import games, posed
from feltbench.games.deal.exam.topics import TOPICS
from feltbench.games.deal.grading.grader import random_odds
from feltbench.games.deal.grading.moves import Valuation
from feltbench.games.deal.grading.search.turns import table_of, widest

CLEAR_LOSS = 0.5
"""A move is clearly wrong if it gives up this share of what random play does."""
_SCREENING_ROLLOUTS = 600
_LEAST_STAKES = 0.025


class Kind(NamedTuple):
    """A kind of question has its share of the paper, in per cent. Its best move is of one of its `actions`."""

    share: int
    actions: tuple[str, ...]
    needs_the_right_move: bool = False
    """The first, the last and a random move of every action are then clearly wrong. Otherwise, other actions are."""
    stakes: tuple[float, float] = (0.04, 0.25)
    """What random play gives up lies in this range, so that the key is sure and no question outweighs many others."""

    @property
    def is_on_own_turn(self) -> bool:
        return self.actions[0] not in ("just_say_no", "accept", "pay", "discard")


_THEFTS = ("sly_deal", "forced_deal", "deal_breaker")
# A player that always takes one action wins every kind in which that action is enough. So those kinds are small, or
# offset each other.
KINDS = (
    Kind(20, ("lay",), needs_the_right_move=True),
    Kind(17, _THEFTS, needs_the_right_move=True),
    Kind(3, _THEFTS),
    Kind(3, ("rent", "birthday", "debt_collector", "house", "hotel")),
    Kind(14, ("bank",)),
    Kind(5, ("end_turn",)),
    Kind(16, ("just_say_no",), stakes=(0.04, 0.1)),
    Kind(16, ("accept",), stakes=(0.04, 0.1)),
    Kind(3, ("pay",), stakes=(0.03, 0.25)),
    Kind(3, ("discard",), stakes=(0.03, 0.25)),
)


def _values(state: State, plays: list[Play]) -> Iterator[list[float]]:
    """Yield the moves' values by the network alone, where it has any, and then after a few rollouts."""
    if state.phase == "play":
        search = widest(table_of(as_seen(state)), (3, 1))
        children = search.first_moves()
        yield [search.values[children[play]] for play in plays]
    yield [value.chance for value in Valuation(state, "screening", _SCREENING_ROLLOUTS).values(plays).values()]


def _fits(kind: Kind, plays: Sequence[Play], odds: Sequence[float], values: Sequence[float]) -> bool:
    top = max(values)
    stakes = sum((top - value) * share for value, share in zip(values, odds, strict=True))
    if not kind.stakes[0] <= stakes <= kind.stakes[1] or plays[values.index(top)].action not in kind.actions:
        return False
    losses: dict[str, list[float]] = {}
    for play, value in zip(plays, values, strict=True):
        losses.setdefault(play.action, []).append((top - value) / stakes)
    if kind.needs_the_right_move:
        return all(min(each[0], each[-1], fmean(each)) >= CLEAR_LOSS for each in losses.values())
    return all(min(each) >= CLEAR_LOSS for action, each in losses.items() if action not in kind.actions)


def _suits(state: State, kind: Kind) -> bool:
    actions = open_actions(state)
    # Pass Go is hardly ever a clear mistake, and nor is a free move, which can be taken back.
    if set(kind.actions).isdisjoint(actions) or "pass_go" in actions or "move" in actions:
        return False
    # A debt that the bank covers is nearly always paid from the bank.
    if state.phase == "pay" and cash(state.players[state.asked].bank) >= state.debt:
        return False
    if not 1 < len(plays := listed_plays(state)) <= MOST_LISTED:
        return False
    # A move that is neither the first nor the last of its action is one of three at least.
    counts = Counter(play.action for play in plays)
    if kind.needs_the_right_move and max(counts[action] for action in kind.actions) < 3:
        return False
    odds = random_odds(state, plays)
    return all(_fits(kind, plays, odds, values) for values in _values(state, plays))


def set_question(game: AnyGame, seed: str) -> Question:
    """Draw a kind from the seed. Return the first position of that kind which still has stakes once its key is made."""
    assert game.grader is not None
    chance = Chance(seed, "question")
    kind = chance.choice([kind for kind in KINDS for _ in range(kind.share)])
    played = games(game, chance, until_free_move=kind.is_on_own_turn)
    positions = (position for found in played for position in found if _suits(position.state, kind))
    while True:
        decision, observation = posed(game, next(positions))
        answers = game.grader.answers(decision, observation)
        best = max(answers, key=lambda answer: answer.value)
        question = Question(TOPICS[best.move["action"]], decision, observation, answers)
        if question.random_regret >= _LEAST_STAKES:
            return question
