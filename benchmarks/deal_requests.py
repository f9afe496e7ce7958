"""The size of Deal's requests, system prompt included: a typical one, the longest met, and a built worst case.

With the path of a `tokenizer.json` (and `tokenizers` 1.0 or later) it counts real tokens. Without, it allows a token
for every 2.5 characters, which is more than common tokenizers need for these prompts.
"""

import sys
from collections.abc import Callable
from statistics import median

from feltbench.core import Decision
from feltbench.games.deal import Deal
from feltbench.games.deal.engine.cards import CARDS, DECK, PROPERTIES, less
from feltbench.games.deal.engine.sets import PropertySet
from feltbench.games.deal.engine.state import Player, State
from feltbench.games.deal.options import DealOptions
from feltbench.match.prompts import request_prompt, system_prompt
from feltbench.match.selfplay import play_bots

TYPICAL_TOKENS = 4_000
MOST_CHARS = 18_000
CHARS_PER_TOKEN = 2.5


def request(game: Deal, observation, decision: Decision) -> str:
    return f"{system_prompt(game)}\n{request_prompt(game, observation, decision)}"


def requests_of(game: Deal, seed: str, bot: str) -> list[str]:
    decisions: list[Decision] = []
    record = play_bots(game, seed, [bot] * game.seats, lambda state, decision: decisions.append(decision))
    return [request(game, step.observation, decision) for step, decision in zip(record.steps, decisions, strict=True)]


def worst_request(owners: int) -> str:
    """Five seats, the moves listed, a full history, every action in hand, and each property in a set of its own.

    The properties are spread over the first `owners` seats.
    """
    game = Deal(DealOptions(seats=5, list_moves=True))
    hand = (*(name for name, card in CARDS.items() if card.kind in ("action", "rent")), "double_rent")
    players, rest = [Player(hand), *(Player() for _ in range(4))], DECK
    for card in hand:
        rest = less(rest, card)
    for count, card in enumerate(rest):
        if card in PROPERTIES:
            players[count % owners].sets += (PropertySet(CARDS[card].colours[0], (card,)),)
        else:
            players[count % 5].bank += (card,)
    state = State(game.options, "", players, (), turn=196, plays_left=3, moves_left=5, history=("x" * 99,) * 70)
    game.audit(state)
    return request(game, game.observe(state, 0), game.pending(state))


def token_counter() -> Callable[[str], float]:
    if len(sys.argv) == 1:
        return lambda text: len(text) / CHARS_PER_TOKEN
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(sys.argv[1]).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def main() -> int:
    tokens, missed = token_counter(), False
    for seats in (2, 5):
        game = Deal(DealOptions(seats=seats))
        games = [requests_of(game, f"requests:{number}", "greedy") for number in range(20)]
        typical = median(tokens(requests[len(requests) // 2]) for requests in games)
        listing = Deal(DealOptions(seats=seats, list_moves=True))
        longest = max((text for n in range(20) for text in requests_of(listing, f"long:{n}", "random")), key=len)
        print(f"{seats} seats: a mid-game request has {typical:,.0f} tokens (median of 20 games)")
        print(f"  longest of 20 random games, moves listed: {len(longest):,} characters, {tokens(longest):,.0f} tokens")
        missed |= typical > TYPICAL_TOKENS or len(longest) > MOST_CHARS
    worst = max(map(worst_request, range(1, 6)), key=len)
    print(f"built worst case: {len(worst):,} characters (the bound is {MOST_CHARS:,})")
    return int(missed or len(worst) > MOST_CHARS)


if __name__ == "__main__":
    sys.exit(main())
