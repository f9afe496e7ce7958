"""A strategy is written as a range for each move of each decision, with an `otherwise` move for the rest."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from feltbench.core import InputError, brief
from feltbench.games.holdem.engine.holdings import HOLE_CARDS, Floats, holding_cards
from feltbench.games.holdem.solver.names import decision_name, find_decision, find_move
from feltbench.games.holdem.solver.ranges import card_letters, read_weights, write_holdings
from feltbench.games.holdem.solver.subgame import Strategy, Subgame

Written: TypeAlias = dict[str, dict[str, str]]
"""This is a reply's `decisions`, such as `{"start": {"bet 594": "QQ+,T9s:0.4", "otherwise": "check"}}`."""

OTHERWISE = "otherwise"

_EXAMPLE = '{"start": {"all_in": "QQ+,T9s:0.4", "otherwise": "check"}}'
_NO_HANDS = ("none", "nothing", "never")
_DECIMALS = 4
_UNPLAYED = 1e-6


def as_written(given: object) -> Written:
    """Check the shape of a reply's `decisions`, or raise `InputError`."""
    if not isinstance(given, Mapping) or not given:
        raise InputError(f"A strategy gives a range for the moves of each decision, such as {_EXAMPLE}.")
    written: Written = {}
    for name, moves in given.items():
        if not isinstance(moves, Mapping):
            raise InputError(f"The decision {brief(name)} needs a range for each move, as in {_EXAMPLE}.")
        written[str(name)] = {str(move): _text(name, move, hands) for move, hands in moves.items() if hands is not None}
    return written


def read_strategy(subgame: Subgame, written: Written, asked: Sequence[int] = ()) -> Strategy:
    """Read one player's decisions, or raise `InputError` with the decision, move or range that is wrong.

    Where some decisions are `asked`, it must give just those.
    """
    tree, strategy = subgame.tree, {}

    def listed(numbers: Sequence[int]) -> str:
        return ", ".join(f'"{decision_name(tree, number)}"' for number in numbers)

    for name, moves in written.items():
        try:
            number = find_decision(tree, name)
        except InputError as fault:
            hint = f"Give just these: {listed(asked)}." if asked else fault
            raise InputError(f"There is no decision {brief(name)}. {hint}") from None
        if asked and number not in asked:
            raise InputError(f"The decision {brief(name)} is not asked. Give just these: {listed(asked)}.")
        if number in strategy:
            raise InputError(f"The decision {listed([number])} is given twice.")
        strategy[number] = _shares(subgame, number, moves)
    if missing := [number for number in asked if number not in strategy]:
        raise InputError(f"The strategy must also say how you play at {listed(missing)}.")
    by_player = {tree.nodes[number].player: decision_name(tree, number) for number in strategy}
    if len(by_player) > 1:
        raise InputError(
            f'A strategy is one player\'s, but "{by_player[0]}" is a decision of the first player, and '
            f'"{by_player[1]}" is one of the second.'
        )
    return strategy


def write_strategy(subgame: Subgame, strategy: Strategy) -> Written:
    """Write a strategy for the hands of the player's range, with each share to four decimals."""
    written = {}
    for number, shares in strategy.items():
        held, moves = subgame.ranges[subgame.tree.nodes[number].player] > 0, subgame.tree.moves(number)
        usual = int(shares[:, held].sum(axis=1).argmax())
        ranges = {
            move.label: write_holdings(row.round(_DECIMALS), held)
            for place, (move, row) in enumerate(zip(moves, shares, strict=True))
            if place != usual
        }
        made = {label: hands for label, hands in ranges.items() if hands}
        written[decision_name(subgame.tree, number)] = {**made, OTHERWISE: moves[usual].label}
    return written


def same_for_all(shares: Floats) -> Floats:
    """Return the play of a decision that ignores the cards, from a share for each move."""
    return np.repeat(shares[:, None], len(HOLE_CARDS), axis=1)


def _shares(subgame: Subgame, number: int, moves: Mapping[str, str]) -> Floats:
    tree, name = subgame.tree, decision_name(subgame.tree, number)
    shares, given, rest = np.zeros((len(tree.nodes[number].children), len(HOLE_CARDS))), set(), None
    for move, text in moves.items():
        is_rest = move.strip().lower() == OTHERWISE
        place = find_move(tree, number, text if is_rest else move)
        if (key := OTHERWISE if is_rest else tree.moves(number)[place].label) in given:
            raise InputError(f'At "{name}", "{key}" is given twice.')
        given.add(key)
        if is_rest:
            rest = place
        elif text.strip().lower() not in _NO_HANDS:
            shares[place] = read_weights(text, f'range for "{key}" at "{name}"')
    total = shares.sum(axis=0)
    shares /= np.maximum(total, 1)
    if rest is not None:
        shares[rest] += np.maximum(1 - total, 0)
    elif len(left := np.flatnonzero((total < 1 - _UNPLAYED) & (subgame.ranges[tree.nodes[number].player] > 0))):
        hand = "".join(map(card_letters, holding_cards(left[-1])))
        raise InputError(f'At "{name}", some hands have no move, such as {hand}. Name their move as "{OTHERWISE}".')
    return shares


def _text(name: object, move: object, hands: object) -> str:
    if isinstance(hands, list) and all(isinstance(term, str) for term in hands):
        return ",".join(hands)
    if not isinstance(hands, str):
        wanted = "the name of a move" if move == OTHERWISE else 'a range in quotes, such as "QQ+,T9s:0.4"'
        raise InputError(f"At {brief(name)}, {brief(move)} must be {wanted}, not {brief(hands)}.")
    return hands
