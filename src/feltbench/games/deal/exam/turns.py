"""This module chooses the advanced exam's turns, and makes their keys. Importing it imports Numba."""

from dataclasses import replace
from itertools import islice
from typing import Any

from feltbench.core import Answer, AnyGame, Chance, Decision, Question
from feltbench.games.deal.bots.simple import random_policy
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.plans import plan_of
from feltbench.games.deal.engine.state import PLAYS, State
from feltbench.games.deal.exam.positions import games, posed
from feltbench.games.deal.exam.topics import topic_of_plan
from feltbench.games.deal.grading.grader import DIGITS
from feltbench.games.deal.grading.plans import WORLDS, Plans
from feltbench.games.deal.grading.search.turns import Table, table_of, whole_turn
from feltbench.games.deal.text.choices import plan_label

LEAST_CARDS, LEAST_POSITIONS = 5, 600
"""A rich turn has so many cards in hand, and the search meets so many positions in it."""
OPEN_GAME = (0.15, 0.85)
"""The seat's chance to win lies in this range."""
GOOD_PLANS, LEAST_SPREAD = 8, 0.04
"""The best so many ends of the turn are spread over at least this much chance to win."""
LEAST_COST_OF_GREED = 0.03
"""The plan that gains most on the table gives up at least this much, so counting alone does not find the best."""
_OTHER_PLANS = 52
LEAST_STAKES = 0.08
"""Random plans give up at least this much on average."""
_RANDOM_PLANS, _RANDOM_WORLDS = 32, 60


def _lead(end: Table) -> tuple[int, int]:
    """Return how far the first seat is ahead on the table, in complete sets and then in millions."""
    own, other = end[0]["seats"][:2]
    return own["complete"] - other["complete"], own["cash"] + own["worth"] - other["cash"] - other["worth"]


def _suits(state: State) -> bool:
    hand = state.players[state.active].hand
    is_start = state.phase == "play" and (state.plays_left, state.moves_left) == (PLAYS, state.options.max_moves)
    if not is_start or "pass_go" in hand or len(hand) < LEAST_CARDS:
        return False
    search = whole_turn(table_of(as_seen(state)))[0]
    if len(search.nodes) < LEAST_POSITIONS or not OPEN_GAME[0] <= search.values[0] <= OPEN_GAME[1]:
        return False
    lines = search.lines()
    good = list(islice(lines, GOOD_PLANS))
    if good[-1].regret < LEAST_SPREAD:
        return False
    richest = max([*good, *islice(lines, _OTHER_PLANS)], key=lambda line: _lead(search.table(line.nodes[-1])))
    return richest.regret >= LEAST_COST_OF_GREED


def solved(state: State, decision: Decision, observation: Any) -> Question:
    """Return the question of a position, with its best plan and what random plans lose."""
    plans, chance = Plans(state), Chance("random plans", state.turn)
    best, *others = plans.best()
    chances = [each.mean for each in plans.measure([plans.outcomes(moves) for moves in (best, *others)], WORLDS)]
    at_random = [plan_of(state, lambda now: random_policy(now, chance))["moves"] for _ in range(_RANDOM_PLANS)]
    top, *rest = plans.measure([plans.outcomes(moves) for moves in (best, *at_random)], _RANDOM_WORLDS)
    return Question(
        topic_of_plan(best),
        decision,
        observation,
        (Answer(plan_label(state, best), {"action": "plan", "moves": best}, round(chances[0], DIGITS)),),
        {
            "next": [
                [plan_label(state, moves), round(mean, DIGITS)] for moves, mean in zip(others, chances[1:], strict=True)
            ]
        },
        random_losses=tuple(round(max(top.mean - each.mean, 0.0), DIGITS) for each in rest),
    )


def set_question(game: AnyGame, seed: str) -> Question:
    """Return the first turn that suits, in games that follow from the seed."""
    positions = (position for found in games(game, Chance(seed, "turn")) for position in found)
    while True:
        position = next(position for position in positions if _suits(position.state))
        decision, observation = posed(game, position)
        question = solved(as_seen(position.state), replace(decision, actions=("plan",), bounds={}), observation)
        if question.random_regret >= LEAST_STAKES:
            return question
