"""20,000 random games of Deal at two to five seats: all end, with the 106 cards accounted for after every move."""

import sys
import time
from collections import Counter

from feltbench.core import Chance
from feltbench.games.deal import Deal
from feltbench.games.deal.bots.simple import random_policy
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.options import DealOptions

GAMES = 20_000


def play_random_games(count: int) -> Counter[str]:
    """Every move goes through the judge as JSON. `audit` raises if a card is made or lost."""
    games, totals = [Deal(DealOptions(seats=seats)) for seats in range(2, 6)], Counter[str]()
    for number in range(count):
        game, chance = games[number % len(games)], Chance("random games", number)
        state, _ = game.start(chance.new_seed())
        while state.phase != "over":
            game.apply(state, as_move(state, random_policy(state, chance)))
            game.audit(state)
            totals["moves"] += 1
        totals["drawn" if state.winner is None else "won"] += 1
        totals["reshuffles"] += state.reshuffles
    return totals


def main() -> int:
    totals = play_random_games(GAMES)
    print(f"{GAMES:,} games: {totals['won']:,} won, {totals['drawn']:,} drawn, {totals['reshuffles']:,} reshuffles")
    print(f"{totals['moves']:,} moves, each audited, in {time.process_time():.0f} s of CPU")
    return int(totals["won"] + totals["drawn"] != GAMES)


if __name__ == "__main__":
    sys.exit(main())
