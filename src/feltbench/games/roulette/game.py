"""This module puts roulette behind the game protocol. A player bets or passes until the match ends."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from feltbench.core import Chance, Decision, Event, Game, Move, MoveForm, Result
from feltbench.games.betting import CENTS, UNITS
from feltbench.games.roulette import rules
from feltbench.games.roulette.bets import BetForm, check_bets
from feltbench.games.roulette.bots import bots_for
from feltbench.games.roulette.exam import RouletteExam
from feltbench.games.roulette.grader import RouletteGrader
from feltbench.games.roulette.layout import returned, spin
from feltbench.games.roulette.observation import Observation
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.prompt import RouletteView
from feltbench.games.roulette.rules import DECISION, State
from feltbench.games.roulette.scoring import ClassicScoring, TargetScoring
from feltbench.games.roulette.wordings import wordings_for


class Roulette(Game[RouletteOptions, State, Observation]):
    name = "roulette"
    title = "Roulette"
    options_type = RouletteOptions
    forms: ClassVar[Mapping[str, type[MoveForm]]] = {"bet": BetForm, "pass": MoveForm}
    synonyms: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("place_bet", "place_bets"), "bet"),
        **dict.fromkeys(("skip", "no_bet", "sit_out"), "pass"),
    }

    def __init__(self, options: RouletteOptions) -> None:
        super().__init__(options)
        self.view = RouletteView(options)
        self.wordings = wordings_for(options)
        self.grader = grader = None if options.target is None else RouletteGrader(options)
        self.scoring = TargetScoring(options, grader) if grader else ClassicScoring(options)
        self.bots = bots_for(options)

    def start(self, seed: str) -> tuple[State, list[Event]]:
        state = State(seed, self.options.balance * CENTS)
        return state, rules.opening(state)

    def pending(self, state: State) -> Decision | None:
        over = (
            state.spins == self.options.rounds
            or not self.options.can_bet(state.balance)
            or rules.reached_target(self.options, state.balance)
        )
        return None if over else DECISION

    def observe(self, state: State, seat: int) -> Observation:
        return rules.observe(state)

    def transition(self, state: State, move: MoveForm) -> list[Event]:
        bets = []
        if isinstance(move, BetForm):
            check_bets(self.options, move.bets, state.balance)
            bets = [bet.model_dump(exclude_none=True) for bet in move.bets]
        # The wheel turns after a pass too, so that spin n is the same for every player.
        pocket = spin(state.seed, state.spins + 1)
        staked = sum(bet["amount"] for bet in bets)
        return rules.settle(state, bets, staked * CENTS, pocket, returned(bets, pocket) * CENTS)

    def default_move(self, state: State) -> Move:
        return {"action": "pass"}

    def result(self, state: State) -> Result:
        return rules.result(state)

    def redraw(self, state: State, seat: int, chance: Chance) -> State:
        return replace(state, seed=chance.new_seed())

    def exam(self) -> RouletteExam:
        return RouletteExam(self)

    def decision_key(self, state: State) -> tuple[int]:
        return (state.spins,)

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        return UNITS

    def audit(self, state: State) -> None:
        assert state.balance == self.options.balance * CENTS - state.staked + state.paid, "money was made or lost"
        assert state.balance >= 0, "the balance is negative"
