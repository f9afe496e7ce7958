"""This is the player of every seat in a rollout. It reads no other hand, and never misses a win by laying and moving.

At a width of 0 it makes the quick policy's moves. At a greater width it searches each turn, which is a little stronger
and over ten times as slow, so that serves only to check the grader.
"""

from typing import Any

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.policy import choose
from feltbench.games.deal.grading.rollouts.rules import act, asked, forced_action, is_turn_over, next_turn, plainly
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled
from feltbench.games.deal.grading.search.hands import hide_hands
from feltbench.games.deal.grading.search.network import chance_to_win
from feltbench.games.deal.grading.search.tree import grow, would_refuse
from feltbench.games.deal.grading.search.wins import steps_to_win

_MOST_NODES = 400


@compiled
def _follow(tree: Record, table: Record) -> int:
    """Play the best line up to its first move that meets hidden cards, and return that edge, or `NONE` if it has none.

    The seat is copied from the search, since a node may have been reached first in another order of play.
    """
    number, place = 0, tree.nodes[0].best
    while place != NONE:
        action = tree.edges[place].play[0].action
        if action == t.PASS_GO or action >= t.RENT:
            break
        number = tree.edges[place].child
        place = tree.nodes[number].best
    reached = tree.tables[number]
    table.seats[table.active] = reached.seats[table.active]
    for card in range(t.CARD_COUNT):
        table.discards[card] = reached.discards[card]
    # A line that only lays and banks is followed by one more search, which tries every free move.
    table.phase = reached.phase if tree.every_move else t.PLAYING
    table.plays_left, table.moves_left = reached.plays_left, reached.moves_left
    return int(place)


@compiled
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
        play = plainly(table, action)
        if action == NONE and table.phase == t.PLAYING and tree.width:
            tree.tables[0] = table
            hide_hands(tree.tables[0])
            tree.every_move, tree.most_nodes = not table.plays_left, _MOST_NODES
            if grow(tree, fitted):
                place = _follow(tree, table)
                if place == NONE:
                    continue
                play = tree.edges[place].play[0]
        act(table, choose(tree.mind[0], table, fitted.policy) if play.action == NONE else play)


@compiled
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
