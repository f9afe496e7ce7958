"""The compiled engine, driven one move at a time."""

import numpy as np
from numba import njit

from feltbench.games.deal.engine.cards import in_order
from feltbench.games.deal.engine.sets import PropertySet
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves
from feltbench.games.deal.grading.rollouts.outlook import MIND
from feltbench.games.deal.grading.rollouts.piles import deal_unseen, shuffle
from feltbench.games.deal.grading.rollouts.rules import perform
from feltbench.games.deal.grading.rollouts.sets import recount


@njit
def _perform(tables):
    perform(tables[0], tables[0].move[0])


@njit
def _list_moves(minds, tables):
    list_moves(minds[0], tables[0])


@njit
def _recount(tables):
    for seat in range(tables[0].seat_count):
        recount(tables[0].seats[seat])


@njit
def _shuffle(tables):
    shuffle(tables[0], tables[0].unseen)


@njit
def _deal_unseen(tables):
    deal_unseen(tables[0])


def _names(counts):
    return [name for name, count in zip(t.CARD_NAMES, counts.tolist(), strict=True) for _ in range(count)]


def contents(state):
    players = [(in_order(each.hand), len(each.hand), in_order(each.bank), list(each.sets)) for each in state.players]
    demand = state.demand and (state.demand.targets[0], len(state.demand.targets), *state.demand[2:])
    turn = (state.phase, state.turn, state.active, state.plays_left, state.moves_left, state.winner)
    return players, list(state.deck), in_order(state.discards), turn, demand


class Copy:
    """Of a state. It also stands in for the rules' `Chance`, so that both reshuffle alike."""

    def __init__(self, state):
        self._tables, self._minds = t.table_of(state), np.zeros(1, MIND)
        _recount(self._tables)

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
        table, players = self._tables[0], []
        for seat in table["seats"][: table["seat_count"]]:
            sets = [
                PropertySet(
                    t.COLOUR_NAMES[colour],
                    tuple(t.CARD_NAMES[card] for card in cards[:size]),
                    ("house",) * house + ("hotel",) * hotel,
                )
                for colour, size, _, house, hotel, cards in seat["sets"][: seat["set_count"]].tolist()
            ]
            players.append((_names(seat["hand"]), seat["hand_size"], _names(seat["bank"]), sets))
        deck = [t.CARD_NAMES[card] for card in table["deck"][: table["deck_size"]].tolist() if card != t.NONE]
        phase, winner = t.PHASES[table["phase"]], None if table["winner"] == t.NONE else table["winner"]
        demand = tuple(table[field] for field in ("target", "targets_left", "debt", "refusals"))
        turn = (phase, table["turn"], table["active"], table["plays_left"], table["moves_left"], winner)
        return players, deck, _names(table["discards"]), turn, demand if phase in ("respond", "pay") else None


def hands_dealt(state, seat, worlds):
    """How often a seat got each card."""
    root, total = t.table_of(state), 0
    for world in range(worlds):
        tables = root.copy()
        tables["dice"] = world << 20
        _deal_unseen(tables)
        total += tables[0]["seats"][seat]["hand"]
    return total
