"""An exam tells a player the game's own rules and position, and then what the exam asks."""

from feltbench.core import Choice, Decision, Move, Wording
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.text.choices import plan_label
from feltbench.games.deal.text.prompt import DealView, move_formats

_OPPONENT = "Your opponent is a strong player."
MOVE_TASK = (
    f"{_OPPONENT} Choose the move that gives you the best chance to win the game. On your own turn, a move is worth "
    "the best turn that it can begin."
)
PLAN_TASK = f"""\
{_OPPONENT} Here you do not reply once for each play. Instead, give your whole turn as one plan, with its "moves" in \
order, free moves included. Choose the plan that gives you the best chance to win the game. The turn ends after the \
last move, so end_turn is not needed, and a move may leave out a field that has only one possible value. Your \
opponent may answer with just_say_no, and chooses what to pay. A later move may rely on a card that you hope to take \
or be paid. One that the opponent's reply has made impossible is skipped, and nothing is played in its \
place, so list no more plays than you have left. A just_say_no that you hold is played for you where that is best. \
If you end with more than 7 cards, the best discard is made for you, unless your last move is a discard."""
_PLAN_REQUEST = "Give your whole turn as one plan."


class TaskWording(Wording[Observation]):
    """This is one of the game's wordings, with an exam's task after its rules."""

    def __init__(self, words: Wording[Observation], task: str, request: str = "") -> None:
        self._words, self._task, self._request = words, task, request

    def rules(self) -> str:
        return f"{self._words.rules()}\n\n{self._task}"

    def position(self, observation: Observation, decision: Decision) -> str:
        return f"{self._words.position(observation, decision)}\n{self._request}".strip()


def plan_wording(words: Wording[Observation]) -> TaskWording:
    return TaskWording(words, PLAN_TASK, _PLAN_REQUEST)


class MoveView(DealView):
    def rules(self) -> str:
        return f"{super().rules()}\n\nYOUR TASK\n{MOVE_TASK}"

    def guide(self) -> str:
        return f"{super().guide()}\n\n# The exam\n{MOVE_TASK}"


class PlanView(DealView):
    def rules(self) -> str:
        return f"{super().rules()}\n\nYOUR TASK\n{PLAN_TASK}"

    def position(self, observation: Observation, decision: Decision) -> str:
        return f"{super().position(observation, decision)}\n{_PLAN_REQUEST}"

    def question(self, observation: Observation, decision: Decision) -> str:
        return _PLAN_REQUEST

    def examples(self, observation: Observation, decision: Decision) -> list[Move]:
        return [{"action": "plan", "moves": []}]

    def formats(self, observation: Observation, decision: Decision) -> list[Move]:
        """Show the form of each move that the hand could make at some point of the turn."""
        held = {"rent" if card.startswith("rent_") else card for card in observation["hand"]}
        return [{"action": "plan", "moves": move_formats(held | {"bank", "lay", "move"})}]

    def choices(self, observation: Observation, decision: Decision) -> list[Choice]:
        return [Choice("end the turn at once", {"action": "plan", "moves": []})]

    def label(self, observation: Observation, decision: Decision, move: Move) -> str:
        return plan_label(pictured(self.options, observation, decision), move["moves"])
