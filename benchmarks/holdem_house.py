"""The house plays every other bot on deals that had no part in its training, and the score's variance is measured."""

import sys

from benchmarks.holdem_luck import duel
from feltbench.games.holdem import Holdem
from feltbench.games.holdem.bots.scripted import SCRIPTED
from feltbench.games.holdem.options import HoldemOptions

DEALS = 4000


def main() -> int:
    deals = int(sys.argv[1]) if sys.argv[1:] else DEALS
    game, missed = Holdem(HoldemOptions(hands=1)), False
    print(f"The house's bb/100 with 95% intervals, over {deals:,} deals played from both seats")
    for rival in SCRIPTED:
        found = duel(game, "house", rival, deals)
        print(f"{rival:8} {found}", flush=True)
        missed |= found.low <= 0 or abs(found.bias_z) > 3
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
