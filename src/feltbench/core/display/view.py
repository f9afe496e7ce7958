"""How a game is put into words and pictures. A view gets observations and events, never the state."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from feltbench.core.display.choices import Choice
from feltbench.core.display.picture import Picture
from feltbench.core.moves import Decision, Event, Move
from feltbench.core.parsing import read_word

ObservationT = TypeVar("ObservationT", bound=Mapping[str, Any])

_WORD = re.compile(r"[^\W\d]\w*")


class Wording(ABC, Generic[ObservationT]):
    """One way of telling a model the rules and the position. Every wording of a game carries the same facts."""

    terms: ClassVar[Mapping[str, str]] = {}
    """Its own words for the game's, one for one and in lower case, such as `{"bet": "commit"}`.

    They are put into the reply format, the valid actions and the reasons for a refusal, and read back in a reply.
    """

    @abstractmethod
    def rules(self) -> str:
        """The rules and the aim. They are the same for every seat and decision, so that provider caches hit."""

    @abstractmethod
    def position(self, observation: ObservationT, decision: Decision) -> str:
        """Bounded history, then the position and the question. People at the terminal read this too."""

    def in_its_terms(self, value: Any) -> Any:
        """Text or JSON, with the game's words replaced by `terms`."""
        return _each_text(value, lambda text: _WORD.sub(self._term, text)) if self.terms else value

    def in_game_terms(self, move: Move) -> Move:
        """A move that was written in `terms`, as the game reads it."""
        back = {term: word for word, term in self.terms.items()}
        return _each_text(move, lambda text: back.get(read_word(text), text)) if back else move

    def _term(self, found: re.Match[str]) -> str:
        term = self.terms.get(found[0].lower(), found[0])
        return term[0].upper() + term[1:] if found[0][0].isupper() else term


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


class View(Wording[ObservationT]):
    """A game's standard wording, and all else that shows it to a person."""

    def examples(self, observation: ObservationT, decision: Decision) -> list[Move]:
        """One legal move for each open action."""
        return [{"action": action} for action in decision.actions]

    def formats(self, observation: ObservationT, decision: Decision) -> list[Move]:
        """The forms of a reply that a prompt shows. Write `"<placeholders>"` in them, or copying one is a strategy."""
        examples = self.examples(observation, decision)
        with_fields = [move for move in examples if len(move) > 1]
        return [{"action": "<a valid action>"}, *with_fields] if len(with_fields) < len(examples) else with_fields

    def guide(self) -> str:
        """The rules for a person, who chooses moves and never writes one. A line that starts with `# ` is a heading."""
        return self.rules()

    def question(self, observation: ObservationT, decision: Decision) -> str:
        """What to ask a person who sees the picture. Here and in a choice, the table puts names for `Player 1`."""
        return self.position(observation, decision).strip().rpartition("\n")[2].replace("_", " ")

    def place(self, observation: ObservationT, decision: Decision) -> str:
        """Say where in the match a decision falls, such as "Spin 4 of 10", if the picture before it does not."""
        return ""

    def choices(self, observation: ObservationT, decision: Decision) -> list[Choice]:
        """Everything that a person may do now."""
        return [Choice(move["action"].replace("_", " "), move) for move in self.examples(observation, decision)]

    def label(self, observation: ObservationT, decision: Decision, move: Move) -> str | None:
        """A legal move as a `Grade` names it, where that is more than its action and fields."""
        return None

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        """One line of a transcript, or "" for an event that needs none. `names` has a name for each seat."""
        return f"{event.kind}: {json.dumps(event.data, ensure_ascii=False)}"

    def commentary(self, event: Event, names: Sequence[str]) -> str:
        """As `narrate`, for a person who watches, and need not see cards named as a reply must name them."""
        return self.narrate(event, names)

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        """The table after each event, from the events alone.

        It gets either those that one seat may see, or all of them; a card that no event has shown lies face down.
        """
        for _ in events:
            yield Picture(areas=())
