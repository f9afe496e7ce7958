"""A move is named as its node's label spells it, and a decision by the moves that lead to it."""

import re

from feltbench.core import InputError, brief
from feltbench.games.holdem.solver.tree import Kind, Node, Tree

START = "start"

_ALL_IN = ("allin", "a", "shove", "jam", "push")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?![\dx]))")
_FILLER = re.compile(r"[\s_()-]|(?<![a-z])(?:to|for)(?![a-z])")
_MOVE = re.compile(r"([a-z]*)(?:(\d{1,15}(?:\.\d{1,15})?)(x?))?")
_NEAR = 1e-3


def decision_name(tree: Tree, number: int) -> str:
    return ", ".join(tree.nodes[step].label for step in tree.path(number)) or START


def split_moves(text: str) -> list[str]:
    """
    >>> split_moves("check, bet 1,200; all-in"), split_moves("Start")
    (['check', 'bet 1200', 'all-in'], [])
    """
    moves = [move.strip() for move in re.split(r"[,;]", _THOUSANDS.sub("", text)) if move.strip()]
    return moves[1:] if moves and moves[0].lower() == START else moves


def is_all_in(move: str) -> bool:
    return _FILLER.sub("", move.lower()) in _ALL_IN


def find_move(tree: Tree, number: int, move: str) -> int:
    """Return the place of a move among those of a decision, or raise `InputError` if it is not open there."""
    node, moves = tree.nodes[number], tree.moves(number)
    labels = [child.label for child in moves]
    if move in labels:
        return labels.index(move)
    if found := _MOVE.fullmatch(_FILLER.sub("", _THOUSANDS.sub("", move.lower()))):
        word, amount, times = found.groups()
        total = None if amount is None else float(amount) * (node.level if times else 1)
        for place, child in enumerate(moves):
            if _is_named(node, child, word or ("raise" if times else ""), total):
                return place
    where = decision_name(tree, number)
    raise InputError(f'The move {brief(move)} is not open at "{where}". Choose from: {", ".join(labels)}.')


def find_decision(tree: Tree, name: str) -> int:
    """Return the decision of the first street that these moves lead to, or raise `InputError`."""
    number = 0
    for move in split_moves(name):
        number = tree.nodes[number].children[find_move(tree, number, move)]
        if tree.nodes[number].kind != Kind.DECISION:
            raise InputError(f"The move {brief(move)} ends the betting on this street, so it leaves nothing to decide.")
    return number


def _is_named(node: Node, child: Node, word: str, total: float | None) -> bool:
    word = "all_in" if word in _ALL_IN else word
    if total is None:
        return word == child.action and word not in ("bet", "raise")
    if child.action == "call":
        return word == "call" and min(abs(total - node.level), abs(total - abs(node.paid[0] - node.paid[1]))) < _NEAR
    # An all-in may also be named as the bet or the raise that it is.
    return word in (child.action, "raise" if node.level else "bet") and total > 0 and abs(total - child.level) < _NEAR
