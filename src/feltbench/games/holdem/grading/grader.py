"""The grader values a heads-up move, in big blinds, against the range of the house.

A move is worth what it brings in with the player's own cards, beyond a fold, if both then play as the house does. Its
advantage is that value less the value of the house's own mix in its place. By the performance difference lemma (Kakade
and Langford, 2002), a player's advantages add up, on average, to what it wins beyond what the house would in its seat.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from feltbench.core import Answer, Appraisal, Decision, Grader, MatchSpec, Move, hash_int
from feltbench.games.holdem.engine.holdings import Floats, holding_number
from feltbench.games.holdem.engine.observation import Observation
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.engine.sizing import check_or_call, kind_of, spelt_out
from feltbench.games.holdem.grading.leaks import leak_tallies
from feltbench.games.holdem.grading.position import Position
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import HOUSE_VERSION, move_chances
from feltbench.games.holdem.options import HoldemOptions
from feltbench.games.holdem.text.narration import move_label

CHOOSING_BATCHES, MEASURING_BATCHES = 8, 20
"""A batch has about 45 deals. The best move is picked on some and measured on others, or luck would flatter it."""
_DIGITS = 3
_FOLD: Move = {"action": "fold"}


class HouseGrader(Grader):
    def __init__(self, options: HoldemOptions) -> None:
        self._options = options

    def why_not(self, spec: MatchSpec, seat: int) -> str | None:
        if spec.imported:
            return "the opponents' ranges in an imported hand are unknown"
        if len(spec.players) != 2 or spec.players[1 - seat].source != "bot:house":
            return "Hold'em's moves are graded only heads-up against bot:house, whose range is known"
        if spec.bot_versions.get("house", 1) != HOUSE_VERSION:
            return "an earlier bot:house played, and its range is no longer known"
        return None

    def prepare(self) -> None:
        # Numba is imported only once a move has to be valued.
        from feltbench.games.holdem.grading.valuation import warm_up

        warm_up()

    def answers(self, decision: Decision, observation: Observation) -> tuple[Answer, ...]:
        """Return the values of a fold, a check or call, each of the house's sizes, and all-in."""
        if not (valued := _valued(self._options, observation, check_or_call(observation))):
            return ()
        values = np.vstack([valued.choosing, valued.measuring])
        return tuple(
            Answer(
                move_label(observation, move), move, float(column.mean()), _error(column) if valued.is_sampled else 0.0
            )
            for move, column in zip(valued.moves, values.T, strict=True)
        )

    def appraise(self, decision: Decision, observation: Observation, move: Move) -> Appraisal | None:
        position: dict[str, Any] = {**observation, "earlier": []}
        return _appraise(self._options, json.dumps([position, spelt_out(observation, move)], sort_keys=True))


class _Valued(NamedTuple):
    moves: list[Move]
    mix: Floats
    """This is the chance that the house would make each move with the player's cards."""
    choosing: Floats
    """These values have a row for each batch, or one row if they are exact. So have those in `measuring`."""
    measuring: Floats

    @property
    def is_sampled(self) -> bool:
        return len(self.measuring) > 1


# A training environment grades each step, and meets the same steps again when it scores the match.
@lru_cache(maxsize=2048)
def _appraise(options: HoldemOptions, seen_and_move: str) -> Appraisal | None:
    seen, move = json.loads(seen_and_move)
    if not (valued := _valued(options, seen, move)):
        return None
    moves, mix, choosing, measuring = valued
    played, labels = moves.index(move), [move_label(seen, each) for each in moves]
    # A wild move, such as a huge all-in, must lead by more than its own noise to be picked.
    best = int(np.argmax([column.mean() - _error(column) for column in choosing.T]))
    losses, values = measuring[:, best] - measuring[:, played], measuring.mean(axis=0)
    # No move is picked for the advantage, so it can use every batch.
    pooled = np.vstack([choosing, measuring]).mean(axis=0)
    return Appraisal(
        _listed(labels, values, top=best if values[best] > values[played] else played),
        labels[best],
        labels[played],
        round(float(losses.mean()), _DIGITS),
        round(float(values[best] - _value_at_random(seen, moves, values)), _DIGITS),
        round(_error(losses), _DIGITS),
        tallies=leak_tallies(STREETS[len(seen["board"])], kind_of(seen, move), float(pooled[played] - pooled @ mix)),
    )


def _listed(labels: Sequence[str], values: Floats, top: int) -> dict[str, float]:
    """List the values from `top` down. A move that was not picked, and only measured higher, is put level with it."""
    order = sorted(range(len(labels)), key=lambda place: (place != top, -values[place]))
    return {labels[place]: round(float(min(values[place], values[top])), _DIGITS) + 0.0 for place in order}


def _valued(options: HoldemOptions, seen: Observation, played: Move) -> _Valued | None:
    """Value the usual moves and the one that was played, or return None if the house cannot have played so."""
    from feltbench.games.holdem.grading.valuation import move_values

    position = Position.of(options, seen)
    if not position.weights.any():
        return None
    usual, chances = move_chances(seen)
    own_chances = chances[:, buckets(tuple(seen["board"]))[holding_number(seen["cards"])]]
    moves: list[Move] = []
    for move in (*usual, spelt_out(seen, {"action": "all_in"}), played):
        moves += [move] * (move not in moves)
    moves.sort(key=lambda move: move.get("raise_amount", -(move == _FOLD)))
    mix = np.array([own_chances[usual.index(move)] if move in usual else 0.0 for move in moves])
    # The move has no part in the seed, so all moves at one decision are graded on the same deals.
    named = [seen["hand"], seen["net"], seen["order"], seen["cards"], seen["board"], seen["actions"]]
    random = np.random.default_rng(hash_int(json.dumps(named)))
    values = move_values(position, moves, CHOOSING_BATCHES + MEASURING_BATCHES, random) / seen["big_blind"]
    return _Valued(moves, mix, values[:CHOOSING_BATCHES], values[-MEASURING_BATCHES:])


def _error(batches: Floats) -> float:
    return float(batches.std(ddof=1) / len(batches) ** 0.5) if len(batches) > 1 else 0.0


def _value_at_random(seen: Observation, moves: Sequence[Move], values: Floats) -> float:
    """Return the mean value over the open actions, where a raise stands for all the sizes that were valued."""
    raises = [value for move, value in zip(moves, values, strict=True) if move["action"] == "raise"]
    by_action = [values[moves.index(check_or_call(seen))], *([0.0] if seen["to_call"] else [])]
    return float(np.mean([*by_action, np.mean(raises), raises[-1]] if raises else by_action))
