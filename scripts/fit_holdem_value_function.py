"""Fit the value function that takes the luck out of hands against the Hold'em house.

    python scripts/fit_holdem_value_function.py

It plays the house against every bot, and finds by ridge regression the weights that leave the least variance. Any
weights give the same mean. New ones change stored scores, so raise `HoldemScoring.version` with them.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from feltbench.core.chance import hash_hex
from feltbench.games.holdem import Holdem
from feltbench.games.holdem.engine.ledger import split_hands
from feltbench.games.holdem.grading import value_function
from feltbench.games.holdem.grading.aivat import Reckoning
from feltbench.games.holdem.grading.luck import sampler
from feltbench.games.holdem.grading.scoring import steps_of_the_house
from feltbench.games.holdem.options import HoldemOptions
from feltbench.match.selfplay import play_bots

RIDGE = 0.003


def sample_hands(rival, matches):
    """For each hand, the luck in every feature, and the result less the plain showdown term."""
    game = Holdem(HoldemOptions())
    reckonings = []
    for match in range(matches):
        record = play_bots(game, hash_hex(f"fit:{rival}:{match}"), ["house", rival])
        steps = steps_of_the_house(record)[0]
        for number, events in enumerate(split_hands(record.events()), 1):
            reckonings.append(Reckoning(events, steps[number], 0, sampler(record.spec.seed, number)))
    luck = np.array([reckoning.luck for reckoning in reckonings])
    return luck, np.array([reckoning.result for reckoning in reckonings]) - luck[:, value_function.SHOWDOWN]


def fit(samples):
    """Each rival counts alike, however large its pots. The showdown feature keeps a weight of 1."""
    luck = np.vstack([luck / rest.std() for luck, rest in samples])
    rest = np.concatenate([(rest - rest.mean()) / rest.std() for _, rest in samples])
    luck[:, value_function.SHOWDOWN] = 0
    gram = luck.T @ luck
    weights = np.linalg.solve(gram + np.diag(RIDGE * gram.diagonal() + 1e-9), luck.T @ rest)
    weights[value_function.SHOWDOWN] = 1
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--matches", type=int, default=60, help="of 50 hands, against each bot")
    parser.add_argument(
        "--output", type=Path, default=Path(value_function.__file__).with_name(value_function.WEIGHTS_FILE)
    )
    arguments = parser.parse_args()
    weights = fit([sample_hands(rival, arguments.matches) for rival in Holdem(HoldemOptions()).bots])
    arguments.output.write_text(json.dumps(weights.round(4).tolist()) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
