"""The exact chance that each policy doubles $1,000 in 25 spins, and the time to build the table that scores it."""

import sys
import time
from collections import Counter, defaultdict

from feltbench.core import Chance, Turn
from feltbench.games.betting import CENTS
from feltbench.games.roulette import Roulette, RouletteOptions
from feltbench.games.roulette.layout import POCKETS, returned
from feltbench.games.roulette.rules import DECISION
from feltbench.games.roulette.solver.chances import Chances

OPTIONS = RouletteOptions(target=2000)
FIGURES = {"optimal": 0.49010, "bold": 0.47288, "red for at most $100": 0.03280, "pass": 0.0}


def exact_chance(bot) -> float:
    """Carry the whole distribution of the balance through every spin. The bot must not use history or chance."""
    spread, reached = {OPTIONS.balance: 1.0}, 0.0
    for number in range(1, OPTIONS.rounds + 1):
        later = defaultdict(float)
        for balance, probability in spread.items():
            observation = {"round": number, "balance": balance * CENTS, "history": []}
            bets = bot(Turn(observation, DECISION, Chance(), lambda: None)).get("bets", ())
            kept = balance - sum(bet["amount"] for bet in bets)
            for after, pockets in Counter(kept + returned(bets, pocket) for pocket in range(POCKETS)).items():
                if after >= OPTIONS.target:
                    reached += probability * pockets / POCKETS
                elif after >= OPTIONS.min_bet:
                    later[after] += probability * pockets / POCKETS
        spread = later
    return reached


def exact_chances() -> dict[str, float]:
    timid = Roulette(RouletteOptions(target=OPTIONS.target, max_bet=100)).bots["bold"]
    bots = {**Roulette(OPTIONS).bots, "red for at most $100": timid}
    return {name: exact_chance(bots[name]) for name in FIGURES}


def main() -> int:
    started = time.process_time()
    Chances(OPTIONS)
    print(f"table built in {time.process_time() - started:.2f} s of CPU")
    found = exact_chances()
    for name, published in FIGURES.items():
        print(f"{name:22} {found[name]:.5f}  (expected {published:.5f})")
    return int(any(abs(found[name] - published) > 5e-6 for name, published in FIGURES.items()))


if __name__ == "__main__":
    sys.exit(main())
