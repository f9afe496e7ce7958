import pytest

from feltbench.core.cards import DECK
from feltbench.core.game import match_spec
from feltbench.core.records import MatchRecord, Step
from feltbench.core.registry import load_game
from feltbench.games.blackjack.engine.rules import State
from feltbench.match.selfplay import bot_entrant


class Match:
    """A match played by hand, with a record of it."""

    def __init__(self, options):
        self.game = load_game("blackjack", options)
        self.state, self.opening = self.game.start("seed")
        self.steps = []

    @property
    def decision(self):
        return self.game.pending(self.state)

    @property
    def record(self):
        spec = match_spec(self.game, "seed", 0, [bot_entrant("basic")])
        return MatchRecord(spec, self.opening, self.steps, None if self.decision else self.game.result(self.state))

    @property
    def settlement(self):
        return [event.data for event in self.record.events() if event.kind == "settle"][-1]

    def play(self, moves, fallback=False):
        """A number is a bet."""
        for word in moves.split():
            decision, observation = self.decision, self.game.observe(self.state, 0)
            move = {"action": "bet", "amount": int(word)} if word.isdigit() else {"action": word}
            move, events = self.game.apply(self.state, move)
            self.steps.append(
                Step(len(self.steps), 0, decision.kind, decision.actions, observation, move, events, fallback)
            )
            self.game.audit(self.state)
        return self


@pytest.fixture
def stacked(monkeypatch):
    """Starts a match whose cards have these ranks: player, upcard, player, hole, then the draws."""

    def start(ranks, **options):
        coming = ranks.split()

        def draw(table):
            rank = coming.pop(0)
            card = next(card for card in DECK if card[:-1] == rank and card in table.shoe)
            table.shoe.remove(card)
            return card

        monkeypatch.setattr(State, "_draw", draw)
        match = Match({"rounds": 1, **options})
        match.undealt = coming
        return match

    return start
