"""`bot:house` plans the rest of its turn by beam search, and judges where a plan ends by the fitted values.

It plans as if nobody holds a Just Say No, and plans afresh at every decision. Its work is bounded by a count of
positions, never by the clock, and it uses no chance.
"""

from dataclasses import dataclass
from typing import NamedTuple

from feltbench.core import Chance
from feltbench.games.deal.bots.house.strength import Values, fitted, live_breakers
from feltbench.games.deal.bots.simple import progress, sparing_payment, urgency, worth_keeping
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import ANY_WILD, UNSEEN, in_order, less
from feltbench.games.deal.engine.legal_moves import open_actions, plays_of
from feltbench.games.deal.engine.payments import cheapest, payable
from feltbench.games.deal.engine.sets import NEW_SET, Held
from feltbench.games.deal.engine.state import HAND_LIMIT, Play, Player, State

_WON = 10**9
_MOVES_PER_ACTION = 5
_LONGEST_PLAN = 5
_SILENT = rules.Log()


class _Plan(NamedTuple):
    worth: int
    plays: tuple[Play, ...]
    state: State


def _after(state: State, play: Play) -> State:
    """Return the state once the play is made, any action has gone through, and its debts are paid."""
    state = state.copy()
    rules.act(state, play, _SILENT)
    while state.demand is not None:
        answer = sparing_payment(state.players[state.asked], state.debt) if state.phase == "pay" else Play("accept")
        rules.act(state, answer, _SILENT)
    return state


def _candidates(state: State) -> list[Play]:
    found = []
    for action in open_actions(state)[:-1]:
        plays = list(plays_of(state, action))
        if action == "move":
            # An any-colour wild that stands alone does nothing.
            plays = [play for play in plays if play.at != NEW_SET or play.own.card != ANY_WILD]
        if len(plays) > _MOVES_PER_ACTION:
            plays = sorted(plays, key=lambda play: -urgency(state, play))[:_MOVES_PER_ACTION]
        found += plays
    return found


@dataclass(frozen=True, slots=True)
class House:
    values: Values
    width: int = 2
    """So many plans are kept at each depth, and one more for its sets, so that a win in steps is found."""
    positions: int = 80
    """No plan is extended once this many positions have been judged."""

    def decide(self, state: State) -> Play:
        seat = state.asked
        if state.phase == "respond":
            answers = (Play("accept"), Play("just_say_no", "just_say_no"))
            return max(answers, key=lambda answer: self._outlook(_after(state, answer), seat))
        if state.phase == "pay":
            return self._payment(state)
        if state.phase == "discard":
            return self._discard(state)
        return self.plan(state)[0]

    def plan(self, state: State) -> tuple[Play, ...]:
        """Plan the rest of the turn. A Pass Go comes first, since what it draws may change the plan."""
        best = self._search(state)
        draws = [play for play in best.plays if play.action == "pass_go"]
        return (draws[0],) if draws and best.worth < _WON else (*best.plays, Play("end_turn"))

    def _search(self, state: State) -> _Plan:
        seat = state.active
        best = _Plan(self._worth(state, seat), (), state)
        beam, seen = [best], set[object]()
        for _ in range(_LONGEST_PLAN):
            grown = []
            for plan in beam:
                if len(seen) >= self.positions or best.worth == _WON:
                    return best
                for play in _candidates(plan.state):
                    reached = _after(plan.state, play)
                    player = reached.players[seat]
                    key = (frozenset(player.sets), play.target, *sorted(player.hand), None, *sorted(player.bank))
                    if key not in seen:
                        seen.add(key)
                        grown.append(_Plan(self._worth(reached, seat), (*plan.plays, play), reached))
                        # Strictly better only, so a free move is never made for nothing.
                        best = grown[-1] if grown[-1].worth > best.worth else best
            grown.sort(key=lambda plan: -plan.worth)
            beam = grown[: self.width]
            if rest := [plan for plan in grown[self.width :] if plan.state.plays_left]:
                beam.append(max(rest, key=lambda plan: progress(plan.state.players[seat].sets)))
        return best

    def _outlook(self, state: State, seat: int) -> int:
        return self._search(state).worth if seat == state.active else self._worth(state, seat)

    def _worth(self, state: State, seat: int) -> int:
        """Return the seat's lead if the turn ends here: over its strongest rival, and over its average one."""
        players, active = state.players, state.active
        mover = players[active]
        if rules.has_won(mover):
            return _WON if seat == active else -_WON
        if len(mover.hand) > HAND_LIMIT:
            kept = sorted(mover.hand, key=lambda card: 5 if card == UNSEEN else worth_keeping(card))[-HAND_LIMIT:]
            players = [*players[:active], Player(tuple(kept), mover.bank, mover.sets), *players[active + 1 :]]
        next_seat, breakers = (active + 1) % len(players), live_breakers(players, state.discards)
        rivals = [self.values.strength(players, other, next_seat, breakers) for other in range(len(players))]
        own = rivals.pop(seat)
        return len(rivals) * (2 * own - max(rivals)) - sum(rivals)

    def _payment(self, state: State) -> Play:
        """Return the better of two payments: money first, or the cards that would each be missed least."""
        seat = state.asked
        alone = state.copy()
        assert state.demand is not None
        alone.demand = state.demand._replace(targets=(seat,))

        def worth(cards: tuple[Held, ...]) -> int:
            return self._worth(_after(alone, Play("pay", cards=cards)), seat)

        means, untouched = payable(state.players[seat]), worth(())
        loss = {held: max(1, untouched - worth((held,))) for held in dict.fromkeys(means)}
        offers = (sparing_payment(state.players[seat], state.debt).cards, cheapest(means, state.debt, loss.__getitem__))
        return Play("pay", cards=max(offers, key=worth))

    def _discard(self, state: State) -> Play:
        """Drop the card that is missed least, until seven are left."""
        seat, players = state.active, state.copy().players
        hand, breakers, dropped = players[seat].hand, live_breakers(players, state.discards), []

        def strength_without(card: str) -> int:
            players[seat].hand = less(hand, card)
            return self.values.strength(players, seat, (seat + 1) % len(players), breakers)

        while len(hand) > HAND_LIMIT:
            dropped.append(max(dict.fromkeys(in_order(hand)), key=strength_without))
            hand = less(hand, dropped[-1])
        return Play("discard", cards=tuple(map(Held, dropped)))


def house_policy(state: State, chance: Chance) -> Play:
    return House(fitted()).decide(state)
