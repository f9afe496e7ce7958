"""These functions give the solver's answer for a position that a person types."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from feltbench.core import InputError, brief, read_number
from feltbench.games.holdem.engine.holdings import (
    STARTING_HAND,
    Floats,
    holding_number,
    weight_apart,
)
from feltbench.games.holdem.solver.leanings import frequencies
from feltbench.games.holdem.solver.names import find_decision, is_all_in, split_moves
from feltbench.games.holdem.solver.ranges import card_letters, hand_name, read_cards, read_range, write_range
from feltbench.games.holdem.solver.strategy import as_written, read_strategy
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Betting

if TYPE_CHECKING:
    from feltbench.games.holdem.solver.solving import Solver

Sizes: TypeAlias = str | float | Sequence[float | str]

_CHIPS = (0.01, 10**9)
_MOST_SIZES = 20
_LEAST_BARE = 5
"""A size under this, without its % sign, was more likely meant as a multiple of the pot or of a bet."""
_DEEPEST = 1000
"""With a stack of more pots than this, the solver's arithmetic loses the pot among the stakes."""


@dataclass(frozen=True, slots=True)
class HoldemAdvice:
    """This describes a solved game. Amounts are in chips, or in big blinds for push or fold."""

    value: float
    """The first player expects this much of the pot. In push or fold, the small blind expects to win this much."""
    exploitability: float
    """A best response gains this much against the solution, as the mean over the two seats."""
    frequencies: dict[str, float]
    """The player to act makes each move this often, over its whole range."""
    values: dict[str, float] = field(default_factory=dict)
    """With a hand, each move brings in this much from here on, so that a fold is worth 0."""
    mix: dict[str, float] = field(default_factory=dict)
    """With a hand, the solver makes each move this often."""
    best: str | None = None
    """With a hand, this move has the highest value."""
    playing: str | None = None
    """In push or fold, the player to act goes all-in with these hands."""
    loss: float | None = None
    """With a strategy, this is what it loses to an opponent who knows it."""
    remark: str | None = None
    """With a strategy, this sentence says how it is exploited."""


def advise_holdem(
    board: str,
    first: str,
    second: str,
    pot: float,
    stack: float,
    *,
    bets: Sizes = (50, 100),
    raises: Sizes = (),
    hand: str | None = None,
    after: str = "",
    strategy: Mapping[str, Any] | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> HoldemAdvice:
    """Solve a river or a turn, range against range. `first` acts first on each street, and each has `stack` behind.

    `bets` and `raises` are percentages of the pot, and all-in is always open. A raise may also be a multiple of the
    bet, such as "3x". `hand` is that of the player to act `after` the moves so far on this street, such as
    "check, bet 100". `strategy` is one player's decisions, as the advanced exam asks for them, or a whole reply.
    `on_progress` gets a rough share of the work done.
    """
    cards = read_cards(board, "board")
    if len(cards) not in (4, 5):
        raise InputError(f"The board must be a turn of four cards or a river of five, and it has {len(cards)}.")
    ranges = read_range(first, "first range"), read_range(second, "second range")
    amounts = _amount(pot, "pot", *_CHIPS), _amount(stack, "stack")
    betting = Betting(*amounts, _sizes(bets, "bets")[0], *_sizes(raises, "raises"))
    if betting.stack > _DEEPEST * betting.pot:
        raise InputError(f"The stack is over the limit of {_DEEPEST:,} times the pot.")
    holding = None if hand is None else _holding(hand, cards)
    subgame = Subgame(cards, ranges, betting)
    number = find_decision(subgame.tree, after)
    player = subgame.tree.nodes[number].player
    if holding is not None and not ranges[player][holding]:
        raise InputError(f"The hand {brief(hand)} is not in the {('first', 'second')[player]} range. Add it there.")
    decisions = strategy.get("decisions", strategy) if isinstance(strategy, Mapping) else strategy
    judged = None if strategy is None else read_strategy(subgame, as_written(decisions))

    # These import Numba, which is slow to load, so bad input is refused first.
    from feltbench.games.holdem.solver.loss import loss_of, solution_at, target_for
    from feltbench.games.holdem.solver.solving import Solver

    solver = Solver(subgame)
    if judged is None:
        solver.solve(on_progress=on_progress)
        return _at_decision(solver, number, holding)
    solver.solve(target_for(subgame), lambda done: on_progress(done / 2))
    advice = _at_decision(solver, number, holding)
    loss = loss_of(subgame, solution_at(solver, judged), judged, lambda done: on_progress((1 + done) / 2))
    return replace(advice, loss=loss.chips, remark=loss.remark)


def _at_decision(solver: "Solver", number: int, holding: int | None) -> HoldemAdvice:
    spot, labels = solver.spot(number), [move.label for move in solver.tree.moves(number)]
    rivals = weight_apart(spot.rival_reach)
    deals = spot.reach * rivals
    if deals.sum() <= 0 or (holding is not None and rivals[holding] <= 1e-9 * spot.rival_reach.sum()):
        raise InputError("The opponent has no hand here: the cards, or the moves so far, rule out all of its range.")
    advice = HoldemAdvice(solver.value, solver.exploitability, _by_move(labels, frequencies(spot.mix, deals)))
    return advice if holding is None else _with_hand(advice, spot.values[:, holding], spot.mix[:, holding])


def advise_push_fold(stack: float, ante: float = 0, *, hand: str | None = None, after: str = "") -> HoldemAdvice:
    """Solve heads-up push or fold exactly. `stack`, before the blinds and the `ante`, is in big blinds.

    The small blind is to act, or the big blind `after` "all_in". `hand` is two cards, or a starting hand such as "T3s".

    >>> round(advise_push_fold(10).frequencies["all_in"], 3)
    0.583
    """
    stack, ante = _amount(stack, "stack", _CHIPS[0], _DEEPEST), _amount(ante, "ante")
    moves = [is_all_in(move) for move in split_moves(after)]
    if moves not in ([], [True]):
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


def _sizes(given: Sizes, what: str) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Read the sizes of the bets or the raises into shares of the pot, and multiples of the bet that is raised."""
    if isinstance(given, str | int | float):
        given = re.findall(r"[^\s,;%]+%?", re.sub(r"\s+(?=%|x\b)|(?<=all)\s+(?=in)", "", str(given).lower()))
    if len(given) > _MOST_SIZES:
        raise InputError(f"The {what} have {len(given):,} sizes, and the limit is {_MOST_SIZES}.")
    shares, multiples = [], []
    for size in (str(size).strip().lower() for size in given):
        if size.endswith(("x", "×")):
            if what == "bets":
                raise InputError(f"Only a raise can be a multiple such as {brief(size)}. Give the bets as percentages.")
            multiples.append(_amount(size[:-1], f"multiple {brief(size)} in the raises", 2))
        elif size != "none" and not is_all_in(size):
            shares.append(_percentage(size, what) / 100)
    return tuple(shares), tuple(multiples)


def _percentage(size: str, what: str) -> float:
    name = f"percentage of the pot in the {what}"
    percentage = _amount(size.removesuffix("%"), name, -_CHIPS[1])
    if 0 < percentage < _LEAST_BARE and not size.endswith("%"):
        multiple = f", or {size}x for so many times the bet" if what == "raises" and percentage >= 2 else ""
        as_typed = f" For so small a size, write {percentage:g}%." if percentage >= 1 else ""
        raise InputError(
            f"The {what} are percentages of the pot, so {size} would be {percentage:g}% of it. Did you mean "
            f"{100 * percentage:g}%{multiple}?{as_typed}"
        )
    return _amount(percentage, name, 1)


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
