"""The exam sets its three kinds of question in turn, checks an answer's form, and shows it beside the solver's."""

from pathlib import Path
from typing import ClassVar

from feltbench.core import (
    AdvancedExam,
    AnyGame,
    Appraisal,
    Area,
    Chance,
    Exhibit,
    IllegalMove,
    InputError,
    MixGrid,
    Move,
    MoveForm,
    Picture,
    Pile,
    Question,
    card_face,
)
from feltbench.games.holdem.exam.advanced.bots import equal_shares, textbook
from feltbench.games.holdem.exam.advanced.grader import StrategyGrader, appraise, keyed
from feltbench.games.holdem.exam.advanced.habits import HABITS
from feltbench.games.holdem.exam.advanced.key import key_of, problem_of
from feltbench.games.holdem.exam.advanced.problem import (
    GRAIN,
    STRATEGY,
    TOPICS,
    Problem,
    StrategyForm,
    asked_in,
    subgame_of,
)
from feltbench.games.holdem.exam.advanced.prompt import Brief, Prose, StrategyView
from feltbench.games.holdem.exam.exhibits import range_grid
from feltbench.games.holdem.solver.leanings import frequencies
from feltbench.games.holdem.solver.names import decision_name
from feltbench.games.holdem.solver.ranges import read_cards
from feltbench.games.holdem.solver.strategy import read_strategy
from feltbench.games.holdem.solver.subgame import Strategy, Subgame


class HoldemAdvancedExam(AdvancedExam[Problem]):
    forms: ClassVar = {STRATEGY: StrategyForm}
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "textbook"
    grain = GRAIN
    unit = "% of the pot"
    method = (
        "An answer says how a whole range plays at some decisions of a river or a turn. Its loss is the value of the "
        "subgame, less its value with those decisions locked and all else solved again by discounted CFR. Random play "
        "gives every move an equal share."
    )
    habits = HABITS

    def __init__(self, game: AnyGame) -> None:
        wordings = {"brief": Brief(), "prose": Prose()}
        super().__init__(game, StrategyView(), {"textbook": textbook}, wordings, StrategyGrader())

    def topic_at(self, number: int) -> str:
        return TOPICS[number % len(TOPICS)]

    def questions(self, seed: str, number: int) -> list[Question]:
        # This imports Numba, which is slow to load.
        from feltbench.games.holdem.exam.advanced.setting import find_problem

        topic = self.topic_at(number)
        return [keyed(topic, *find_problem(Chance(seed, "holdem advanced exam"), topic))]

    def solve(self, question: Question, seed: str, number: int) -> Question:
        return keyed(question.topic, problem_of(question))

    def check(self, question: Question, move: MoveForm) -> None:
        assert isinstance(move, StrategyForm)
        problem = problem_of(question)
        subgame = subgame_of(problem)
        try:
            read_strategy(subgame, move.decisions, asked_in(subgame, problem))
        except InputError as fault:
            raise IllegalMove(str(fault), "bad_strategy") from None

    def random_move(self, question: Question, chance: Chance) -> Move:
        return equal_shares(problem_of(question))

    def appraise(self, question: Question, move: Move) -> Appraisal:
        return appraise(question, move)

    def picture(self, observation: Problem) -> Picture:
        board = read_cards(observation["board"], "board")
        middle = Area((Pile(tuple(map(card_face, board))),), "Board", f"Pot {observation['pot']}")
        caption = f"acts {('first', 'second')[observation['player']]} · {observation['stack']} behind each"
        return Picture((middle,), f"{'turn' if len(board) == 4 else 'river'} · the player {caption}")

    def exhibits(self, question: Question) -> list[Exhibit]:
        problem = problem_of(question)
        subgame, player = subgame_of(problem), problem["player"]
        ranges = {"The player's range": subgame.ranges[player], "The opponent's range": subgame.ranges[1 - player]}
        return [range_grid(title, weights, subgame.possible) for title, weights in ranges.items()]

    def explain(self, question: Question, move: Move) -> list[Exhibit]:
        """Draw the answer beside the solver at each decision that either of them gets to."""
        subgame, solution = key_of(question)
        answered = {**solution.strategy, **read_strategy(subgame, move["decisions"])}
        grids: list[Exhibit] = []
        for number in asked_in(subgame, problem_of(question)):
            pair = (
                _grid("This answer", subgame, answered, number),
                _grid("The solver", subgame, solution.strategy, number),
            )
            if any(cell.weight for grid in pair for row in grid.cells for cell in row):
                grids += pair
        return grids


def _grid(whose: str, subgame: Subgame, strategy: Strategy, number: int) -> MixGrid:
    labels = [node.label.replace("_", "-") for node in subgame.tree.moves(number)]
    reach, shares = subgame.reach(number, strategy), strategy[number]
    made = ", ".join(f"{label} {share:.0%}" for label, share in zip(labels, frequencies(shares, reach), strict=True))
    title = f'{whose} at "{decision_name(subgame.tree, number).replace("_", "-")}"'
    note = f"In all: {made}." if reach.any() else "No hand gets here."
    return range_grid(title, reach, subgame.possible, dict(zip(labels, shares, strict=True)), note)
