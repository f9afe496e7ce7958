"""This measures hands a second in random play, beside PokerKit, and what scoring a hand costs."""

import random
import sys
import time

from pokerkit import Automation, NoLimitTexasHoldem

from feltbench.games.holdem import Holdem
from feltbench.games.holdem.options import HoldemOptions
from feltbench.match.selfplay import play_bots

TURNS, HANDS_A_TURN = 30, 100
LEAST_SPEEDUP = 5
TABLES = (["tight", "loose"], ["station"] * 2, ["loose"] * 6, ["station"] * 9, ["house", "tight"], ["house", "station"])


def pick(chance: random.Random, facing_bet: bool, bounds: tuple[int, int] | None) -> str | int:
    """Choose for either engine whether to fold, call, or raise to any legal total."""
    move = chance.choice(["call", *["fold"] * facing_bet, *["raise"] * bool(bounds)])
    return chance.randint(*bounds) if move == "raise" else move


def play_ours(seats: int, hands: int, seed: int) -> None:
    """Play through `apply`, with every move validated and every event made."""
    game, chance = Holdem(HoldemOptions(seats=seats, hands=hands)), random.Random(seed)
    state, _ = game.start(f"speed:{seed}")
    while decision := game.pending(state):
        move = pick(chance, "call" in decision.actions, decision.bounds.get("raise_amount"))
        game.apply(state, {"action": move} if isinstance(move, str) else {"action": "raise", "raise_amount": move})


def play_pokerkit(seats: int, hands: int, seed: int) -> None:
    game, chance = NoLimitTexasHoldem(tuple(Automation), True, 0, (50, 100), 100), random.Random(seed)
    for _ in range(hands):
        state = game(10_000, seats)
        while state.status:
            least = state.min_completion_betting_or_raising_to_amount
            bounds = least and (least, state.max_completion_betting_or_raising_to_amount)
            move = pick(chance, state.checking_or_calling_amount > 0, bounds)
            if move == "fold":
                state.fold()
            elif move == "call":
                state.check_or_call()
            else:
                state.complete_bet_or_raise_to(move)


def hands_per_second(seats: int) -> tuple[float, float]:
    """Return our speed and PokerKit's. They take turns, so that a change in the machine's load falls on both."""
    spent = {play_ours: 0.0, play_pokerkit: 0.0}
    for turn in range(TURNS + 1):
        for play in spent:
            started = time.process_time()
            play(seats, HANDS_A_TURN, turn)
            spent[play] += time.process_time() - started if turn else 0
    return tuple(TURNS * HANDS_A_TURN / seconds for seconds in spent.values())


def scoring_ms(bots: list[str]) -> float:
    game = Holdem(HoldemOptions(seats=len(bots), hands=500))
    warm_up, record = (play_bots(game, seed, bots) for seed in ("warm-up", "speed"))
    game.scoring.score(warm_up)
    started = time.process_time()
    game.scoring.score(record)
    return (time.process_time() - started) * 1000 / game.options.hands


def main() -> int:
    missed = False
    for seats in (2, 6):
        ours, theirs = hands_per_second(seats)
        print(f"{seats} seats: {ours:,.0f} hands/s, PokerKit {theirs:,.0f}: {ours / theirs:.1f} times")
        missed |= ours < LEAST_SPEEDUP * theirs
    for bots in TABLES:
        cost = scoring_ms(bots)
        print(f"scoring {len(bots)} seats, {' and '.join(dict.fromkeys(bots))}: {cost:.2f} ms a hand")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
