"""The compiled engine, driven one move at a time."""

import numpy as np
from numba import njit

from feltbench.games.deal.engine.cards import in_order
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves
from feltbench.games.deal.grading.rollouts.outlook import MIND
from feltbench.games.deal.grading.rollouts.piles import shuffle
from feltbench.games.deal.grading.rollouts.rules import perform
from feltbench.games.deal.grading.search.hands import deal_unseen, note_refusals
from feltbench.games.deal.grading.search.kernels import fitted
from feltbench.games.deal.grading.search.turns import table_of
from feltbench.games.deal.grading.search.wins import steps_to_win


@njit
def _perform(tables):
    perform(tables[0], tables[0].move[0])


@njit
def _list_moves(minds, tables):
    list_moves(minds[0], tables[0])


@njit
def _shuffle(tables):
    shuffle(tables[0], tables[0].unseen)


@njit
def _hands_dealt(tables, fits, seat, hands, odds):
    note_refusals(odds, tables[0], seat, fits[0])
    for world in range(len(hands)):
        tables[1] = tables[0]
        tables[1].dice = world << 20
        deal_unseen(tables[1], tables[1].active, fits[0])
        for card in range(t.CARD_COUNT):
            hands[world, card] = tables[1].seats[seat].hand[card]


@njit
def _steps_to_win(tables):
    return steps_to_win(tables[0].seats[tables[0].active], tables[0].plays_left, tables[0].moves_left)


def _names(counts):
    return [name for name, count in zip(t.CARD_NAMES, counts.tolist(), strict=True) for _ in range(count)]


def _holdings(player):
    return in_order(player.hand), in_order(player.bank), player.sets


def _turn(phase, number, active, plays_left, moves_left, winner):
    """The compiled engine forgets the plays that were left when a turn ended."""
    return phase, number, active, 0 if phase in ("discard", "over") else plays_left, moves_left, winner


def contents(state):
    players = list(map(_holdings, state.players))
    demand = state.demand and (state.demand.targets[0], len(state.demand.targets), *state.demand[2:])
    turn = _turn(state.phase, state.turn, state.active, state.plays_left, state.moves_left, state.winner)
    return players, list(state.deck), in_order(state.discards), turn, demand


class Copy:
    """Of a state. It also stands in for the rules' `Chance`, so that both reshuffle alike."""

    def __init__(self, state):
        self._tables, self._minds = table_of(state), np.zeros(1, MIND)

    def legal_moves(self):
        _list_moves(self._minds, self._tables)
        return sorted(map(t.play_of, self._minds[0]["plays"][: self._minds[0]["count"]]), key=repr)

    def perform(self, play):
        self._dice = int(self._tables[0]["dice"])
        t.write_move(self._tables[0], play)
        _perform(self._tables)

    def shuffled(self, cards):
        spare = np.zeros(1, t.TABLE)
        spare["dice"], spare["unseen"] = self._dice, [cards.count(name) for name in t.CARD_NAMES]
        _shuffle(spare)
        self._dice = int(spare[0]["dice"])
        return [t.CARD_NAMES[card] for card in spare[0]["deck"][: len(cards)]]

    def contents(self):
        table = self._tables[0]
        players = [_holdings(t.player_of(seat)) for seat in table["seats"][: table["seat_count"]]]
        deck = [t.CARD_NAMES[card] for card in table["deck"][: table["deck_size"]].tolist() if card != t.NONE]
        phase, winner = t.PHASES[table["phase"]], None if table["winner"] == t.NONE else table["winner"]
        demand = tuple(table[field] for field in ("target", "targets_left", "debt", "refusals"))
        turn = _turn(phase, table["turn"], table["active"], table["plays_left"], table["moves_left"], winner)
        return players, deck, _names(table["discards"]), turn, demand if phase in ("respond", "pay") else None


def hands_dealt(state, seat, worlds):
    """Return a seat's hand in each world, and the search's odds that it holds at least so many Just Say No cards."""
    hands, odds = np.empty((worlds, t.CARD_COUNT), np.int64), np.empty(5)
    _hands_dealt(np.concatenate([table_of(state)] * 2), fitted(), seat, hands, odds)
    return hands, odds


def fewest_steps(state):
    steps = _steps_to_win(table_of(state))
    return None if steps == t.NONE else steps
