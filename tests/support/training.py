"""Plays an `Environment`, as a training loop does."""

SHORT_MATCHES = [
    ("blackjack", {"rounds": 3}),
    ("roulette", {"rounds": 3}),
    ("roulette", {"rounds": 3, "target": 1500}),
    ("holdem", {"hands": 3}),
    ("holdem", {"hands": 3, "seats": 3, "format": "freezeout"}),
    ("deal", {"max_turns": 8}),
]


def play(environment, seed, policy):
    """The feedback after each step of one match."""
    feedback, told = environment.reset(seed), []
    while not feedback.done:
        told.append(feedback := environment.step(policy(feedback)))
    return told


def random_policy(environment):
    """Random legal moves, by the game's own `bot:random`."""
    return lambda feedback: environment._table.match.bot_move("random")
