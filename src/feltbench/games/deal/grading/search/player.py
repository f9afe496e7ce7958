"""The quick policy plays every seat in a rollout, except that no seat misses a win by laying and moving."""

from typing import Any

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.policy import choose
from feltbench.games.deal.grading.rollouts.rules import act, asked, forced_action, is_turn_over, next_turn, plainly
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, inlined
from feltbench.games.deal.grading.search.hands import hide_hands
from feltbench.games.deal.grading.search.network import chance_to_win
from feltbench.games.deal.grading.search.replies import would_refuse
from feltbench.games.deal.grading.search.wins import steps_to_win


@inlined
def play_turn(tree: Record, table: Record, fitted: Record) -> None:
    """Play on until the turn or the game is over."""
    seat = table.seats[table.active]
    while not is_turn_over(table):
        if table.phase == t.PLAYING and steps_to_win(seat, table.plays_left, table.moves_left) != NONE:
            table.phase, table.winner = t.OVER, table.active
            return
        action = forced_action(table)
        if action == t.ACCEPT and asked(table) != table.active and would_refuse(tree.mind[0], table, fitted):
            table.cleared |= 1 << table.target
        act(table, choose(tree.mind[0], table, fitted.policy) if action == NONE else plainly(table, action))


@inlined
def chance_seen_by(tree: Record, table: Record, seat: int, fitted: Record) -> float:
    """Return the network's value of a seat's position, as if its own turn had just ended."""
    tree.tables[0] = table
    seen = tree.tables[0]
    seen.active = seat
    hide_hands(seen)
    return chance_to_win(tree.notes[0], tree.mind[0], seen, fitted)


@compiled
def roll_out(tree: Record, table: Record, own: int, rounds: int, fitted: Record, shares: Any) -> None:
    """Play until `own` has ended so many further turns, and write each seat's chance to win into `shares`."""
    rounds += table.active == own
    while table.phase != t.OVER:
        play_turn(tree, table, fitted)
        rounds -= table.active == own
        if table.phase == t.OVER or not rounds:
            break
        next_turn(table)
    if table.phase == t.OVER:
        for seat in range(table.seat_count):
            shares[seat] = 1 / table.seat_count if table.winner == NONE else 1.0 * (seat == table.winner)
        return
    others = 0.0
    for seat in range(table.seat_count):
        shares[seat] = chance_seen_by(tree, table, seat, fitted) if seat == own or table.seat_count > 2 else 1.0
        others += shares[seat] * (seat != own)
    for seat in range(table.seat_count):
        if seat != own:
            shares[seat] *= (1 - shares[own]) / others
