"""This module puts Deal behind the game protocol."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from feltbench.core import Chance, Decision, Event, Game, IllegalMove, Move, MoveForm, Result
from feltbench.games.deal.bots.house.search import house_policy
from feltbench.games.deal.bots.simple import as_bot, greedy_policy, random_policy
from feltbench.games.deal.engine import judge, rules
from feltbench.games.deal.engine.cards import CARDS, DECK, PROPERTIES, SET_SIZE
from feltbench.games.deal.engine.legal_moves import as_move, default_play, open_actions
from feltbench.games.deal.engine.move_forms import FORMS, SYNONYMS
from feltbench.games.deal.engine.observation import Observation, holdings, observe
from feltbench.games.deal.engine.state import State
from feltbench.games.deal.exam.advanced import DealAdvancedExam
from feltbench.games.deal.exam.basic import DealExam
from feltbench.games.deal.grading.grader import DealGrader, expert_policy
from feltbench.games.deal.grading.scoring import METRIC, DealScoring
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.narration import PLAYER_NAMES, narrate
from feltbench.games.deal.text.prompt import DealView
from feltbench.games.deal.text.wordings.brief import Brief
from feltbench.games.deal.text.wordings.prose import Prose

HISTORY_LINES_PER_SEAT = 14

_WHOLE_DECK = sorted(DECK)


class _EventLog(rules.Log):
    """This log keeps what happens as events, and the public part as the state's history."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.events: list[Event] = []

    def public(self, kind: str, changed: tuple[int, ...] = (), **facts: Any) -> None:
        state = self.state
        if changed:
            # With these, a picture or a score needs no rule about where a card ends up.
            facts["holdings"] = [holdings(state, seat) for seat in changed]
        event = Event(kind, facts)
        self.events.append(event)
        state.history += (narrate(event, PLAYER_NAMES),)
        if not state.options.full_history:
            state.history = state.history[-HISTORY_LINES_PER_SEAT * len(state.players) :]

    def private(self, kind: str, seat: int, **facts: Any) -> None:
        self.events.append(Event(kind, {"seat": seat, **facts}, seen_by=(seat,)))


class Deal(Game[DealOptions, State, Observation]):
    name = "deal"
    title = "Deal"
    options_type = DealOptions
    forms = FORMS
    synonyms = SYNONYMS
    round_key = "turn"
    secret_kinds = ("respond",)
    unannounced_kinds = ("pay",)
    slow_bots = ("expert",)
    bot_versions: ClassVar[Mapping[str, int]] = {"expert": 3}

    def __init__(self, options: DealOptions) -> None:
        super().__init__(options)
        self.seats = options.seats
        self.view = DealView(options)
        self.wordings = {"brief": Brief(options), "prose": Prose(options)}
        self.scoring = DealScoring(METRIC)
        self.grader = DealGrader(options)
        policies = {"greedy": greedy_policy, "random": random_policy, "house": house_policy, "expert": expert_policy}
        self.bots = {name: as_bot(policy, options) for name, policy in policies.items()}
        self._bounds = {"player": (1, options.seats), "double": (0, CARDS["double_rent"].copies)}

    def start(self, seed: str) -> tuple[State, list[Event]]:
        state = rules.new_game(self.options, seed)
        log = _EventLog(state)
        rules.deal(state, log)
        return state, log.events

    def pending(self, state: State) -> Decision | None:
        if state.phase == "over":
            return None
        return Decision(state.asked, state.phase, open_actions(state), self._bounds if state.phase == "play" else {})

    def observe(self, state: State, seat: int) -> Observation:
        return observe(state, seat)

    def name_action(self, decision: Decision, word: str) -> str:
        return "accept" if word == "pass" and decision.kind == "respond" else super().name_action(decision, word)

    def refusal(self, state: State, move: Mapping[str, Any]) -> IllegalMove:
        return judge.refusal(state, move)

    def transition(self, state: State, move: MoveForm) -> list[Event]:
        log = _EventLog(state)
        rules.perform(state, judge.judge(state, move), log)
        return log.events

    def default_move(self, state: State) -> Move:
        return as_move(state, default_play(state))

    def result(self, state: State) -> Result:
        drawn = state.winner is None
        shares = tuple(1 / self.seats if drawn else float(seat == state.winner) for seat in range(self.seats))
        return Result(shares, {"winner": state.winner, "turns": state.turn})

    def redraw(self, state: State, seat: int, chance: Chance) -> State:
        copy = state.copy()
        others = [player for other, player in enumerate(copy.players) if other != seat]
        unseen = tuple(chance.shuffled(sorted([*state.deck, *(card for player in others for card in player.hand)])))
        for player in others:
            player.hand, unseen = unseen[: len(player.hand)], unseen[len(player.hand) :]
        copy.deck, copy.seed = unseen, chance.new_seed()
        return copy

    def exam(self) -> DealExam:
        return DealExam(Deal(DealOptions()))

    def advanced_exam(self) -> DealAdvancedExam:
        return DealAdvancedExam(Deal(DealOptions()))

    def decision_key(self, state: State) -> tuple[str | int, ...]:
        answering = (state.demand.targets[0], state.demand.refusals) if state.demand else ()
        return (state.turn, state.phase, state.plays_left, state.moves_left, *answering)

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        return {"observation": "millions", "payoff": "share of the win"}

    def audit(self, state: State) -> None:
        for player in state.players:
            assert PROPERTIES.isdisjoint(player.bank), "a property is in a bank"
            for group in player.sets:
                assert 0 < len(group.cards) <= SET_SIZE[group.colour], "a set is empty or too large"
                assert not group.buildings or group.complete, "a building stands on a broken set"
        cards = sorted(state.cards())
        assert cards == _WHOLE_DECK, f"the {len(cards)} cards in play are not the deck"
