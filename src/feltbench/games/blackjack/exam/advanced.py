"""The advanced exam states the last cards of a shoe, and asks for the player's edge on the next round."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from feltbench.core import (
    AdvancedExam,
    Answer,
    AnyGame,
    Appraisal,
    Chance,
    Decision,
    Event,
    Exhibit,
    Grader,
    Habit,
    IllegalMove,
    Listing,
    Move,
    MoveForm,
    Picture,
    Question,
    Turn,
    read_number,
)
from feltbench.games.blackjack.engine.hands import VALUE_NAMES
from feltbench.games.blackjack.engine.observation import ShoeObservation
from feltbench.games.blackjack.engine.openings import OPENINGS
from feltbench.games.blackjack.exam.shoes import table_before_a_round
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import one_split_calculator
from feltbench.games.blackjack.text.picture import draw_shoe
from feltbench.games.blackjack.text.prompt import EdgeView
from feltbench.games.blackjack.text.wordings import EDGE_WORDINGS

_LOWEST, _HIGHEST = -100, 100
_DECISION = Decision(0, "edge", ("estimate",), {"edge": (_LOWEST, _HIGHEST)})
_DIGITS = 4
_GUESSES = tuple(round(-15 + (place + 0.5) * 0.2, 1) for place in range(150))
"""Random play guesses one of these, which lie evenly between -15 and 15."""
_HI_LO = (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)


def _read_per_cent(value: object) -> float:
    return read_number(value.replace("−", "-").strip().removesuffix("%") if isinstance(value, str) else value)


class Estimate(MoveForm):
    edge: Annotated[float, BeforeValidator(_read_per_cent)]


def _edge_by_upcard(observation: ShoeObservation) -> list[float]:
    """Return what the rounds with each upcard add to the edge, in points, aces first."""
    rules = {name: value for name, value in observation.items() if name != "shoe"}
    calculator = one_split_calculator(BlackjackOptions.model_validate(rules), observation["shoe"])
    shares = [0.0] * len(VALUE_NAMES)
    for opening in OPENINGS:
        shares[opening.upcard - 1] += 100 * calculator.share_of_game(opening)
    return shares


def _estimate(edge: float) -> Move:
    return {"action": "estimate", "edge": edge}


def _label(edge: float) -> str:
    return f"an edge of {edge:+g}%"


def _random_losses(edge: float) -> tuple[float, ...]:
    return tuple(round(abs(guess - edge), _DIGITS) for guess in _GUESSES)


def _appraisal(estimate: float, edge: float) -> Appraisal:
    """Appraise an estimate. An answer's value is its loss, as a negative number."""
    loss, best, played = round(abs(estimate - edge), _DIGITS), _label(edge), _label(estimate)
    side = "high" if estimate > edge else "low"
    remark = f"The estimate is {loss:.2f} points too {side}, since the exact edge is {edge:+.2f}%." if loss else ""
    tallies = {"misses": 1.0, "too_high": float(estimate > edge), "high_by_chance": 0.5} if loss else {}
    values = {played: -loss, best: 0.0}
    return Appraisal(values, best, played, loss, fmean(_random_losses(edge)), remark=remark, tallies=tallies)


class EdgeGrader(Grader):
    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal:
        return _appraisal(move["edge"], round(sum(_edge_by_upcard(observation)), _DIGITS))


class EdgeExam(AdvancedExam[ShoeObservation]):
    forms: ClassVar[Mapping[str, type[MoveForm]]] = {"estimate": Estimate}
    standard_file = Path(__file__).with_name("standard_advanced_exam.xz")
    simple_bot = "counter"
    unit = "points of edge"
    grain = 0.02
    method = (
        "An estimate loses its distance from the exact edge, which is the expected return of the next round with best "
        "play, in per cent of the opening bet. Random play guesses evenly between −15 and 15."
    )
    habits = (
        Habit(
            "optimism",
            "share of estimates too high",
            "too_high",
            "misses",
            "high_by_chance",
            "Of the estimates that missed, these were above the exact edge. Half would be, with no leaning.",
            two_sided=True,
        ),
    )

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game, EdgeView(), {"counter": _by_hi_lo}, EDGE_WORDINGS, EdgeGrader())

    def questions(self, seed: str, number: int) -> list[Question]:
        observation = table_before_a_round(seed)
        shares = _edge_by_upcard(observation)
        edge = round(sum(shares), _DIGITS)
        best, data = Answer(_label(edge), _estimate(edge), 0.0), {"by_upcard": [round(each, 3) for each in shares]}
        return [Question("the edge of a shoe", _DECISION, observation, (best,), data, True, _random_losses(edge))]

    def check(self, question: Question, move: MoveForm) -> None:
        assert isinstance(move, Estimate)
        if not _LOWEST <= move.edge <= _HIGHEST:
            raise IllegalMove(
                f"An edge of {move.edge:g} is impossible. Give it in per cent, from {_LOWEST} to {_HIGHEST}.",
                "edge_out_of_range",
            )

    def appraise(self, question: Question, move: Move) -> Appraisal:
        """Measure an estimate against the key, which spares solving the shoe again."""
        return _appraisal(move["edge"], question.best.move["edge"])

    def label(self, question: Question, move: Move) -> str:
        return _label(move["edge"])

    def random_move(self, question: Question, chance: Chance) -> Move:
        return _estimate(chance.choice(_GUESSES))

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        return {"observation": "cards", "move": "per cent of the opening bet", "payoff": self.unit}

    def picture(self, observation: ShoeObservation) -> Picture:
        return draw_shoe(observation)

    def exhibits(self, question: Question) -> list[Exhibit]:
        shoe = question.observation["shoe"]
        rows = tuple(
            (name, f"{cards / sum(shoe):.1%}", f"{share * sum(shoe) / cards:+.1f}%", f"{share:+.2f}")
            for name, cards, share in zip(VALUE_NAMES, shoe, question.data["by_upcard"], strict=True)
            if cards
        )
        return [Listing("Where the edge comes from", ("Upcard", "Chance", "Edge against it", "Points of edge"), rows)]


def _by_hi_lo(turn: Turn[ShoeObservation]) -> Move:
    """Estimate as counters do: the edge starts at -0.5, and gains half a point for each point of Hi-Lo true count."""
    shoe = turn.observation["shoe"]
    running_count = -sum(tag * cards for tag, cards in zip(_HI_LO, shoe, strict=True))
    return _estimate(round(-0.5 + 0.5 * running_count * 52 / sum(shoe), 2))
