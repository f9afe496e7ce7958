"""Deal's grader values a decision from what its seat could see. It imports Numba only when it is asked."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from feltbench.core import Answer, Appraisal, Chance, Decision, Grader, Move, Question
from feltbench.games.deal.bots.candidates import listed_plays, overpays, play_meant
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.observation import pictured
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.choices import move_label, plan_label

if TYPE_CHECKING:
    from feltbench.games.deal.grading.moves import Valuation

DIGITS = 4


def random_odds(state: State, plays: Sequence[Play]) -> list[float]:
    """Return how often random play makes each move. Like `bot:random`, it picks an action first, and never overpays."""
    alike = Counter(play.action for play in plays if not overpays(state, play))
    return [0.0 if overpays(state, play) else 1 / len(alike) / alike[play.action] for play in plays]


def expert_policy(state: State, chance: Chance) -> Play:
    """Play the grader's choice, as `bot:expert` does."""
    from feltbench.games.deal.grading.moves import expert_move

    return expert_move(state, chance.new_seed())


class DealGrader(Grader):
    """A move's value is its chance to win against strong players. Another `seed` measures it in other worlds."""

    version = 3
    is_slow = True

    def __init__(self, options: DealOptions, seed: str = "") -> None:
        self._options, self._seed = options, seed

    def _valuation(self, state: State) -> "Valuation":
        from feltbench.games.deal.grading.moves import Valuation

        return Valuation(state, self._seed)

    def answers(self, decision: Decision, observation: Any, also: Sequence[Play] = ()) -> tuple[Answer, ...]:
        """Value every legal move; but of very many payments or discards, only the likeliest and those in `also`."""
        state = pictured(self._options, observation, decision)
        valuation = self._valuation(state)
        plays = listed_plays(state) or list(dict.fromkeys([*valuation.plays, *also]))
        return tuple(
            Answer(
                move_label(state, play),
                as_move(state, play),
                round(chance, DIGITS),
                round(error, DIGITS),
                round(odds, 8),
            )
            for (play, (chance, error, _)), odds in zip(
                valuation.values(plays).items(), random_odds(state, plays), strict=True
            )
        )

    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal:
        state = pictured(self._options, observation, decision)
        valuation, played = self._valuation(state), play_meant(state, move)
        best, plays = valuation.best, valuation.plays
        values = valuation.values([best, *plays, played])
        chances = {play: round(value.chance, DIGITS) for play, value in values.items()}
        by_chance = sum(chances[play] * odds for play, odds in zip(plays, random_odds(state, plays), strict=True))
        return Appraisal(
            {move_label(state, play): chances[play] for play in sorted(chances, key=lambda play: -chances[play])},
            move_label(state, best),
            move_label(state, played),
            round(chances[best] - chances[played], DIGITS),
            round(chances[best] - by_chance, DIGITS),
            round(values[played].error, DIGITS),
            chances=[round(chance, DIGITS) for chance in values[played].chances],
        )

    def appraise_plan(self, state: State, moves: Sequence[Move], question: Question) -> Appraisal:
        """Value a legal plan beside the key's, in the same worlds."""
        best, played = question.best, plan_label(state, moves)
        loss = error = 0.0
        if played != best.label:
            from feltbench.games.deal.grading.plans import WORLDS, Plans

            plans = Plans(state, self._seed)
            top, found = plans.measure([plans.outcomes(best.move["moves"]), plans.outcomes(moves)], WORLDS)
            loss, error = round(top.mean - found.mean, DIGITS), round(found.error, DIGITS)
        values = {played: round(min(max(best.value - loss, 0.0), 1.0), DIGITS), best.label: best.value}
        return Appraisal(values, best.label, played, loss, question.random_regret, error)
