"""Fits the values that Deal's `bot:house` and luck term use, by seeded self-play.

    python scripts/train_deal_house.py [-o FILE]

`greedy` plays the first round of games, and the house, with the weights so far, plays each later one. Some moves are
random, so that the fit also sees positions that the players would avoid. After each round a softmax over the seats'
strengths is fitted to every position between two turns, as seen by one seat and with all hands open. New weights
change the house's play and the scores: raise `Deal.rules_version` and `DealScoring.version` with them.
"""

import argparse
import json
import time
from array import array
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import softmax

from feltbench.core import Chance, Decision
from feltbench.games.deal.bots.house import strength
from feltbench.games.deal.bots.house.search import House
from feltbench.games.deal.bots.simple import greedy_policy, random_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import UNSEEN
from feltbench.games.deal.engine.observation import observe, pictured
from feltbench.games.deal.engine.state import Play, Player, State
from feltbench.games.deal.options import DealOptions

SEED = "deal-house-1"
ROUNDS = (3000, 1000, 1000)
SEATS = (2, 2, 2, 2, 3, 2, 2, 2, 4, 2, 2, 2, 3, 2, 2, 5)
EXPLORATION = 0.06
LOOK_AHEAD = 0.6
"""The lambda of TD(lambda): a position's target blends the fitted chances of later ones with the outcome."""
OLDER_ROUND_WEIGHT = 0.6
RIDGE = 4.0
KINSHIP = 40.0
"""How hard a feature's weights in the two roles are pulled together."""
NEWTON_STEPS = 10
ROLES = ("next", "waiting")

_WIDEST = max(SEATS)


class Positions:
    """A sparse row of features for each seat of each position. The positions of one series follow one another."""

    def __init__(self) -> None:
        self.columns: dict[tuple[str, str], int] = {}
        self._column, self._amount, self._row_ends = array("i"), array("f"), array("i", [0])
        self.seats, self.winner, self.left, self.round = array("i"), array("i"), array("i"), array("i")

    def add_series(self, views: list[tuple[list[Player], int, int]], winner: int, round_number: int) -> None:
        for place, (players, next_seat, breakers) in enumerate(views):
            for seat in range(_WIDEST):
                if seat < len(players):
                    role = ROLES[seat != next_seat]
                    for name, amount in strength.features(players, seat, breakers):
                        if amount:
                            self._column.append(self.columns.setdefault((role, name), len(self.columns)))
                            self._amount.append(amount)
                self._row_ends.append(len(self._column))
            self.seats.append(len(players))
            self.winner.append(winner)
            self.left.append(len(views) - 1 - place)
            self.round.append(round_number)

    def matrix(self) -> sparse.csr_array:
        rows = sparse.csr_array((np.array(self._amount), np.array(self._column), np.array(self._row_ends)))
        rows.sum_duplicates()
        return rows


def masked(players: list[Player], viewer: int | None) -> list[Player]:
    return [
        Player(player.hand if viewer in (None, seat) else (UNSEEN,) * len(player.hand), player.bank, player.sets)
        for seat, player in enumerate(players)
    ]


class Boundaries(rules.Log):
    """Notes the position before each turn's draw."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.seen: list[tuple[list[Player], int, int]] = []

    def public(self, kind: str, changed: tuple[int, ...] = (), **facts: object) -> None:
        if kind == "turn":
            players = self.state.copy().players
            self.seen.append((players, self.state.active, strength.live_breakers(players, self.state.discards)))


def play(seed: str, seats: int, house: House | None) -> tuple[State, Boundaries]:
    state, chance = rules.new_game(DealOptions(seats=seats, max_turns=80), seed), Chance(seed, "training")
    log = Boundaries(state)
    rules.deal(state, log)
    plan: tuple[Play, ...] = ()
    while state.phase != "over":
        if chance.fraction() < EXPLORATION:
            plan = (random_policy(state, chance),)
        elif house is None:
            plan = (greedy_policy(state, chance),)
        elif not plan:
            seen = pictured(state.options, observe(state, state.asked), Decision(state.asked, state.phase, ()))
            plan = house.plan(seen) if state.phase == "play" else (house.decide(seen),)
        turn = state.turn
        rules.perform(state, plan[0], log)
        # A plan holds until another player has had a say.
        plan = plan[1:] if plan[0].action in ("bank", "lay", "move") and state.turn == turn else ()
    return state, log


def targets(chances: np.ndarray, positions: Positions) -> np.ndarray:
    blended, left = np.eye(_WIDEST)[np.array(positions.winner)], np.array(positions.left)
    for steps in range(1, left.max() + 1):
        at = np.flatnonzero(left == steps)
        blended[at] = LOOK_AHEAD * blended[at + 1] + (1 - LOOK_AHEAD) * chances[at + 1]
    return blended


def penalty(columns: dict[tuple[str, str], int]) -> np.ndarray:
    matrix = RIDGE * np.eye(len(columns))
    for role, name in columns:
        if role == ROLES[0] and (ROLES[1], name) in columns:
            pair = [columns[each, name] for each in ROLES]
            matrix[np.ix_(pair, pair)] += KINSHIP * np.array([[1, -1], [-1, 1]])
    return matrix


def fit(positions: Positions) -> strength.Weights:
    """Newton's method on the cross-entropy. The first steps aim at the outcome alone."""
    rows, rounds = positions.matrix(), np.array(positions.round)
    count = len(rounds)
    absent = np.where(np.arange(_WIDEST) < np.array(positions.seats)[:, None], 0, -np.inf)
    share = (OLDER_ROUND_WEIGHT ** (rounds.max() - rounds))[:, None]
    weights, outcome = np.zeros(rows.shape[1]), np.eye(_WIDEST)[np.array(positions.winner)]
    prior = penalty(positions.columns)
    for step in range(NEWTON_STEPS):
        chances = softmax((rows @ weights).reshape(count, _WIDEST) + absent, axis=1)
        aim = outcome if step < 3 else targets(chances, positions)
        slope = rows.T @ (share * (aim - chances)).ravel() - prior @ weights
        pooling = ((share**0.5 * chances).ravel(), np.arange(count * _WIDEST), np.arange(count + 1) * _WIDEST)
        means = sparse.csr_array(pooling) @ rows
        curve = rows.T @ (sparse.diags_array((share * chances).ravel()) @ rows) - means.T @ means
        weights += np.linalg.solve(curve.toarray() + prior, slope)
    whole = {key: round(strength.LOGIT * weights[column]) for key, column in sorted(positions.columns.items())}
    return {role: {name: weight for (of, name), weight in whole.items() if of == role} for role in ROLES}


def train(rounds: tuple[int, ...] = ROUNDS) -> strength.Weights:
    positions, house, weights = Positions(), None, {}
    for round_number, games in enumerate(rounds):
        for number in range(games):
            seats = SEATS[number % len(SEATS)]
            state, log = play(f"{SEED}:{round_number}:{number}", seats, house)
            if state.winner is not None:
                for viewer in (number // len(SEATS) % seats, None):
                    views = [(masked(players, viewer), *rest) for players, *rest in log.seen]
                    positions.add_series(views, state.winner, round_number)
        weights = fit(positions)
        house = House(strength.Values(weights), width=1, positions=40)
        print(f"round {round_number + 1}: {len(positions.winner):,} positions, {time.process_time():.0f} s of CPU")
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, default=Path(strength.__file__).with_name(strength.WEIGHTS_FILE))
    output = parser.parse_args().output
    output.write_text(json.dumps(train(), indent=1) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
