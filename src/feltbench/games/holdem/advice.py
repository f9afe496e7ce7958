"""The solver's answer for a position that a person types."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from feltbench.core import InputError, brief, read_number
from feltbench.games.holdem.engine.holdings import (
    STARTING_HAND,
    Floats,
    holding_number,
    weight_apart,
)
from feltbench.games.holdem.solver.ranges import card_letters, hand_name, read_cards, read_range, write_range
from feltbench.games.holdem.solver.tree import Betting, Kind, Node

_CHIPS = (0.01, 10**9)
_MOST_SIZES = 20
_DEEPEST = 1000
"""The stack over the pot. Deeper than this, the solver's arithmetic loses the pot among the stakes."""


@dataclass(frozen=True, slots=True)
class HoldemAdvice:
    """A solved game. Amounts are in chips, or in big blinds for push or fold."""

    value: float
    """What the first player expects: of the pot in a subgame, and in all as the small blind in push or fold."""
    exploitability: float
    """What a best response gains against the solution, as the mean over the two seats."""
    frequencies: dict[str, float]
    """How often the player to act makes each move, over its whole range."""
    values: dict[str, float] = field(default_factory=dict)
    """With a hand: what each move brings in from here on, so that a fold is worth 0."""
    mix: dict[str, float] = field(default_factory=dict)
    """With a hand: how often the solver makes each move."""
    best: str | None = None
    """With a hand: the move of the highest value."""
    playing: str | None = None
    """In push or fold: the hands with which the player to act goes all-in."""


def advise_holdem(
    board: str,
    first: str,
    second: str,
    pot: float,
    stack: float,
    *,
    bets: str | Sequence[float] = (50, 100),
    raises: str | Sequence[float] = (),
    hand: str | None = None,
    after: str = "",
    on_progress: Callable[[float], None] = lambda _: None,
) -> HoldemAdvice:
    """Solve a river or a turn, range against range. `first` acts first on each street, and each has `stack` behind.

    `bets` and `raises` are percentages of the pot, and all-in is always open. `hand` is that of the player to act
    `after` the moves so far on this street, such as "check, bet 100". `on_progress` gets a rough share of the
    work done.
    """
    cards = read_cards(board, "board")
    if len(cards) not in (4, 5):
        raise InputError(f"The board must be a turn of four cards or a river of five, and it has {len(cards)}.")
    ranges = read_range(first, "first range"), read_range(second, "second range")
    betting = Betting(
        _amount(pot, "pot", *_CHIPS), _amount(stack, "stack"), _sizes(bets, "bets"), _sizes(raises, "raises")
    )
    if betting.stack > _DEEPEST * betting.pot:
        raise InputError(f"The stack is over the limit of {_DEEPEST:,} times the pot.")
    holding = None if hand is None else _holding(hand, cards)

    from feltbench.games.holdem.solver.subgame import Solver, Subgame

    solver = Solver(Subgame(cards, ranges, betting))
    nodes = solver.tree.nodes
    number = _follow(nodes, after)
    player = nodes[number].player
    if holding is not None and not ranges[player][holding]:
        raise InputError(f"The hand {brief(hand)} is not in the {('first', 'second')[player]} range. Add it there.")
    solver.solve(on_progress=on_progress)
    spot, labels = solver.spot(number), [nodes[child].label for child in nodes[number].children]
    rivals = weight_apart(spot.rival_reach)
    deals = spot.reach * rivals
    if deals.sum() <= 0 or (holding is not None and rivals[holding] <= 1e-9 * spot.rival_reach.sum()):
        raise InputError("The opponent has no hand here: the cards, or the moves so far, rule out all of its range.")
    frequencies = (spot.mix * deals).sum(axis=1) / deals.sum()
    advice = HoldemAdvice(solver.value, solver.exploitability, _by_move(labels, frequencies))
    return advice if holding is None else _with_hand(advice, spot.values[:, holding], spot.mix[:, holding])


def advise_push_fold(stack: float, ante: float = 0, *, hand: str | None = None, after: str = "") -> HoldemAdvice:
    """Solve heads-up push or fold exactly. `stack`, before the blinds and the `ante`, is in big blinds.

    The small blind is to act, or the big blind `after` "all_in". `hand` is two cards, or a starting hand such as "T3s".

    >>> round(advise_push_fold(10).frequencies["all_in"], 3)
    0.583
    """
    stack, ante = _amount(stack, "stack", _CHIPS[0], _DEEPEST), _amount(ante, "ante")
    moves = [_plain_move(move) for move in _moves(after)]
    if moves not in ([], ["allin"]):
        raise InputError(f"In push or fold, the only move that leaves a decision is all_in, not {brief(after)}.")
    starting_hand = None if hand is None else _starting_hand(hand)

    from feltbench.games.holdem.solver.push_fold import share_of_deals, solve_push_fold

    solution = solve_push_fold(stack, ante)
    rates, gains = (solution.calls, solution.call_gains) if moves else (solution.pushes, solution.push_gains)
    labels, share = ["fold", "call" if moves else "all_in"], share_of_deals(rates)
    playing = write_range(rates.round(2).tolist())
    advice = HoldemAdvice(solution.value, 0.0, _by_move(labels, (1 - share, share)), playing=playing)
    if starting_hand is None:
        return advice
    return _with_hand(advice, (0, gains[starting_hand]), (1 - rates[starting_hand], rates[starting_hand]))


def _by_move(labels: Iterable[str], figures: Iterable[float] | Floats) -> dict[str, float]:
    return {label: round(float(figure), 6) + 0.0 for label, figure in zip(labels, figures, strict=True)}


def _with_hand(advice: HoldemAdvice, values: Iterable[float] | Floats, mix: Iterable[float] | Floats) -> HoldemAdvice:
    by_move = _by_move(advice.frequencies, values)
    return replace(advice, values=by_move, mix=_by_move(by_move, mix), best=max(by_move, key=by_move.__getitem__))


def _amount(given: object, what: str, least: float = 0, most: float = _CHIPS[1]) -> float:
    try:
        amount = read_number(given)
    except ValueError as fault:
        raise InputError(f"Cannot read the {what}: {fault}.") from None
    if not least <= amount <= most:
        raise InputError(f"The {what} must be from {least:,} to {most:,}, not {amount:,.15g}.")
    return amount


def _sizes(given: str | Sequence[float], what: str) -> tuple[float, ...]:
    sizes = re.findall(r"[^\s,;%]+", given.lower()) if isinstance(given, str) else given
    if len(sizes) > _MOST_SIZES:
        raise InputError(f"The {what} have {len(sizes):,} sizes, and the limit is {_MOST_SIZES}.")
    percentages = [size for size in sizes if _plain_move(str(size)) not in ("none", "allin")]
    return tuple(_amount(size, f"percentage of the pot in the {what}", 1) / 100 for size in percentages)


def _holding(hand: str, board: Sequence[str]) -> int:
    cards = read_cards(hand, "hand")
    if len(cards) != 2:
        raise InputError(f'A hand is two cards, such as "Ah Kd", not {brief(hand)}.')
    for card in cards:
        if card in board:
            raise InputError(f"{card_letters(card)} is used twice: it is in the hand and on the board.")
    return holding_number(cards)


def _starting_hand(hand: str) -> int:
    names = {hand_name(number).lower(): number for number in range(169)}
    name = hand.strip().lower().replace("10", "t")
    return names[name] if name in names else int(STARTING_HAND[_holding(hand, ())])


def _moves(text: str) -> list[str]:
    return [move.strip() for move in re.split(r"[,;]", text) if move.strip()]


def _plain_move(move: str) -> str:
    return re.sub(r"[\s_-]|\bto\b", "", move.lower())


def _follow(nodes: Sequence[Node], after: str) -> int:
    """The decision that these moves lead to."""
    number = 0
    for move in _moves(after):
        children = {_plain_move(nodes[child].label): child for child in nodes[number].children}
        if _plain_move(move) not in children:
            labels = ", ".join(nodes[child].label for child in children.values())
            raise InputError(f"The move {brief(move)} is not open at that point. Choose from: {labels}.")
        number = children[_plain_move(move)]
        if nodes[number].kind != Kind.DECISION:
            raise InputError(f"The move {brief(move)} ends the betting on this street, so it leaves nothing to decide.")
    return number
