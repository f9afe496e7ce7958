"""A Deal position set up card by card, and played on by reply text."""

import json
from collections import Counter

import pytest

from feltbench.core import IllegalMove
from feltbench.games.deal import Deal
from feltbench.games.deal.engine.cards import BUILDING_RENT, DECK
from feltbench.games.deal.engine.sets import PropertySet
from feltbench.games.deal.engine.state import Player, State
from feltbench.games.deal.options import DealOptions
from feltbench.match.prompts import request_prompt
from tests.support.replies import say

TWO_SETS = "brown: brown brown; utility: utility utility"
GREENS = "green: green green green"


def seat(hand="", bank="", sets=""):
    """Sets are written as "red: red wild_any; green: green green green house"."""
    groups = []
    for text in filter(None, sets.split(";")):
        colour, cards = (part.split() for part in text.split(":"))
        buildings = tuple(card for card in cards if card in BUILDING_RENT)
        groups.append(PropertySet(colour[0], tuple(card for card in cards if card not in buildings), buildings))
    return Player(tuple(hand.split()), tuple(bank.split()), tuple(groups))


class Table:
    """It is Player 1's turn, after the draw. Unless `deck` is given, all other cards are in the draw pile."""

    def __init__(self, *players, deck=None, **options):
        players = [*players] if len(players) > 1 else [*players, seat("1M")]
        self.game = Deal(DealOptions(seats=len(players), **options))
        top = tuple((deck or "").split())
        placed = [card for player in players for card in player.hand + player.bank]
        placed += [card for player in players for group in player.sets for card in group.cards + group.buildings]
        rest = tuple((Counter(DECK) - Counter([*placed, *top])).elements())
        pile, discards = (rest, ()) if deck is None else (top, rest)
        moves = self.game.options.max_moves
        self.state = State(self.game.options, "seed", players, pile, discards, turn=1, plays_left=3, moves_left=moves)
        self.events = []
        self.game.audit(self.state)

    def reply(self, text):
        events = say(self.game, self.state, text)
        self.game.audit(self.state)
        self.events += events
        return events

    def play(self, action, **fields):
        move = json.dumps({"reasoning": "It seems best.", "action": action, **fields})
        return self.reply(f"Here is my move.\n```json\n{move}\n```")

    def refuses(self, kind, action, **fields):
        before = self.state.copy()
        with pytest.raises(IllegalMove) as refusal:
            self.play(action, **fields)
        assert (refusal.value.kind, self.state) == (kind, before), refusal.value.reason
        return refusal.value.reason

    def fall_back(self):
        return self.reply(json.dumps(self.game.default_move(self.state)))

    @property
    def decision(self):
        return self.game.pending(self.state)

    @property
    def asked(self):
        """The player's number, and the kind of decision."""
        return self.decision and (self.decision.seat + 1, self.decision.kind)

    @property
    def observation(self):
        return self.game.observe(self.state, self.decision.seat)

    @property
    def prompt(self):
        return request_prompt(self.game, self.observation, self.decision)

    def hand(self, number):
        return " ".join(self.state.players[number - 1].hand)

    def bank(self, number):
        return " ".join(self.state.players[number - 1].bank)

    def sets(self, number):
        groups = self.state.players[number - 1].sets
        return "; ".join(f"{group.colour}: {' '.join(group.cards + group.buildings)}" for group in groups)

    def facts(self, kind):
        return [event.data for event in self.events if event.kind == kind]
