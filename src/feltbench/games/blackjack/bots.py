"""These are blackjack's scripted players. All but `random` bet the minimum and never insure."""

from collections.abc import Callable, Sequence
from functools import partial

from feltbench.core import Bot, Move, Turn
from feltbench.games.blackjack.engine.hands import POINTS, count, dealer_hits, points
from feltbench.games.blackjack.engine.observation import Observation
from feltbench.games.blackjack.engine.openings import VALUES
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import Calculator

# The usual chart for four to eight decks. Each row has a letter for each upcard: 2 to 9, ten, ace.
_HARD = {
    8: "HHHHHHHHHH",
    9: "HDDDDHHHHH",
    10: "DDDDDDDDHH",
    11: "DDDDDDDDDH",
    12: "HHSSSHHHHH",
    13: "SSSSSHHHHH",
    14: "SSSSSHHHHH",
    15: "SSSSSHHHRH",
    16: "SSSSSHHRRR",
    17: "SSSSSSSSSS",
    18: "SSSSSSSSSS",
}
_SOFT = {
    12: "HHHHHHHHHH",
    13: "HHHDDHHHHH",
    14: "HHHDDHHHHH",
    15: "HHDDDHHHHH",
    16: "HHDDDHHHHH",
    17: "HDDDDHHHHH",
    18: "SddddSSHHH",
    19: "SSSSSSSSSS",
    20: "SSSSSSSSSS",
}
_PAIRS = {
    1: "PPPPPPPPPP",
    2: "ppPPPP....",
    3: "ppPPPP....",
    4: "...pp.....",
    5: "..........",
    6: "pPPPP.....",
    7: "PPPPPP....",
    8: "PPPPPPPPPP",
    9: "PPPPP.PP..",
    10: "..........",
}
"""`p` splits only where a split hand may double. A dot leaves the pair to its total."""
_HARD_IF_SOFT_17_HITS = _HARD | {11: "DDDDDDDDDD", 15: "SSSSSHHHRR", 17: "SSSSSSSSSr"}
_SOFT_IF_SOFT_17_HITS = _SOFT | {18: "dddddSSHHH", 19: "SSSSdSSSSS"}
_PAIRS_IF_SOFT_17_HITS = _PAIRS | {8: "PPPPPPPPPx"}
_WISHES = {
    "H": ("hit",),
    "S": ("stand",),
    "D": ("double", "hit"),
    "d": ("double", "stand"),
    "R": ("surrender", "hit"),
    "r": ("surrender", "stand"),
    "P": ("split",),
    "p": ("split",),
    "x": ("surrender", "split"),
    ".": (),
}
"""Each letter stands for these actions, which are tried in order."""

_RANDOM_SPREAD = 5


def _hand(turn: Turn[Observation]) -> list[int]:
    return points(turn.observation["hands"][turn.observation["active"]]["cards"])


def chart_action(options: BlackjackOptions, hand: Sequence[int], upcard: int, actions: Sequence[str]) -> str:
    """Return the action of basic strategy, which never insures."""
    if "no_insurance" in actions:
        return "no_insurance"
    hard_rows, soft_rows, pair_rows = _HARD, _SOFT, _PAIRS
    if options.hit_soft_17:
        hard_rows, soft_rows, pair_rows = _HARD_IF_SOFT_17_HITS, _SOFT_IF_SOFT_17_HITS, _PAIRS_IF_SOFT_17_HITS
    column = VALUES.index(upcard)
    best, soft = count(hand)
    letters = (soft_rows[best] if soft else hard_rows[min(max(best, 8), 18)])[column]
    if "split" in actions and (pair_rows[hand[0]][column] != "p" or options.double_after_split):
        letters = pair_rows[hand[0]][column] + letters
    return next(action for letter in letters for action in _WISHES[letter] if action in actions)


def _by_the_chart(options: BlackjackOptions, turn: Turn[Observation]) -> str:
    return chart_action(options, _hand(turn), POINTS[turn.observation["upcard"]], turn.decision.actions)


def _by_value(calculator: Calculator, turn: Turn[Observation]) -> str:
    values = calculator.decision_values(turn.observation, "action")
    return max(turn.decision.actions, key=values.__getitem__)


def _like_the_dealer(turn: Turn[Observation]) -> str:
    return "hit" if dealer_hits(_hand(turn), hit_soft_17=False) else "stand"


def flat_bettor(play: Callable[[Turn[Observation]], str], turn: Turn[Observation]) -> Move:
    """Bet the minimum, decline insurance, and leave the hand to `play`."""
    if turn.decision.kind == "bet":
        return {"action": "bet", "amount": turn.decision.bounds["amount"][0]}
    return {"action": "no_insurance" if turn.decision.kind == "insurance" else play(turn)}


def _at_random(turn: Turn[Observation]) -> Move:
    if turn.decision.kind != "bet":
        return {"action": turn.chance.choice(turn.decision.actions)}
    # Bets up to the table maximum would end most matches within a few rounds.
    low, high = turn.decision.bounds["amount"]
    return {"action": "bet", "amount": turn.chance.between(low, min(high, _RANDOM_SPREAD * low))}


def bots_for(options: BlackjackOptions) -> dict[str, Bot[Observation]]:
    return {
        "basic": partial(flat_bettor, partial(_by_the_chart, options)),
        "optimal": partial(flat_bettor, partial(_by_value, Calculator(options))),
        "dealer": partial(flat_bettor, _like_the_dealer),
        "random": _at_random,
    }
