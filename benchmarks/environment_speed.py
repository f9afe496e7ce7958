"""Steps per second of CPU in `Environment`, beside TextArena. It needs `pip install textarena`.

A step is one text reply in and the next prompt out. Both play the same simple policy for the same number of hands, in
poker against a scripted seat that always calls. The time includes that seat's moves, each reset and each final reward.
"""

import random
import time

import textarena

from feltbench import Environment

TURNS, SECONDS_A_TURN = 10, 0.2
ARENA_GAMES = {
    "blackjack": {"Blackjack-v0": 5, "Blackjack-v0-long": 15},
    "holdem": {"Poker-v0": 10, "Poker-v0-extreme": 50},
}


def choose(chance, actions):
    """Hit or stand at random. In poker mostly check or call, and raise the least, so that nobody goes broke."""
    dice = chance.random()
    if "hit" in actions:
        return "hit" if dice < 0.5 else "stand"
    if "raise" in actions and dice < 0.2:
        return "raise"
    if "call" in actions:
        return "fold" if dice > 0.7 else "call"
    return "check" if "check" in actions else actions[-1]


def ours(game, hands):
    if game == "blackjack":
        environment = Environment(game, options={"rounds": hands})
    else:
        environment = Environment(game, options={"hands": hands}, opponent="bot:station")

    def play(seed, chance):
        feedback, steps = environment.reset(seed), 0
        while not feedback.done:
            action = choose(chance, feedback.valid_actions)
            size = ', "amount": 10' if action == "bet" else ', "raise_amount": 200' if action == "raise" else ""
            feedback, steps = environment.step(f'{{"action": "{action}"{size}}}'), steps + 1
            assert not feedback.error
        return steps

    return play


def arena_actions(state):
    if "player_bets" not in state.game_state:
        return ("hit", "stand")
    facing_bet = state.game_state["current_bet"] > state.game_state["player_bets"][state.current_player_id]
    return ("call" if facing_bet else "check", "raise")


def arena(name):
    def play(seed, chance):
        # Its wrappers keep every observation that they have seen, so each match takes a new environment.
        environment = textarena.make(name)
        environment.reset(num_players=1 if name.startswith("Blackjack") else 2, seed=seed)
        state, done, steps = environment.state, False, 0
        while not done:
            action = arena_actions(state)[0]
            if state.current_player_id == 0:
                environment.get_observation()
                action, steps = choose(chance, arena_actions(state)), steps + 1
            if action == "raise":
                action = "raise 20" if state.game_state["current_bet"] else "bet 20"
            done, _ = environment.step(f"[{action}]")
        environment.close()
        return steps

    return play


def steps_per_second(*sides):
    """They take turns, so that a change in the machine's load falls on all. The first turn warms up."""
    steps, seconds, chance, seed = dict.fromkeys(sides, 0), dict.fromkeys(sides, 0.0), random.Random(0), 0
    for turn in range(TURNS + 1):
        for play in sides:
            started, played = time.process_time(), 0
            while time.process_time() - started < SECONDS_A_TURN:
                played += play(seed := seed + 1, chance)
            if turn:
                steps[play] += played
                seconds[play] += time.process_time() - started
    return [steps[play] / seconds[play] for play in sides]


if __name__ == "__main__":
    print("| game | hands | Feltbench | TextArena | TextArena's `-train` form |\n|---|---|---|---|---|")
    for game, names in ARENA_GAMES.items():
        for name, hands in names.items():
            rates = steps_per_second(ours(game, hands), arena(name), arena(f"{name}-train"))
            print(f"| {game} | {hands} | " + " | ".join(f"{rate:,.0f}" for rate in rates) + " |", flush=True)
