"""A view puts a game into words and pictures. It gets observations and events, never the state."""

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
    """A wording is one way to tell a model the rules and the position. All of a game's carry the same facts."""

    terms: ClassVar[Mapping[str, str]] = {}
    """These are its own words for the game's, one for one and in lower case, such as `{"bet": "commit"}`.

    They are put into the reply format, the valid actions and the reasons for a refusal, and read back in a reply.
    """

    @abstractmethod
    def rules(self) -> str:
        """State the rules and the aim. They are the same for every seat and decision, so that provider caches hit."""

    @abstractmethod
    def position(self, observation: ObservationT, decision: Decision) -> str:
        """State a bounded history, the position and the question. People at the terminal read this too."""

    def in_its_terms(self, value: Any) -> Any:
        """Return text or JSON, with the game's words replaced by `terms`."""
        return _each_text(value, lambda text: _WORD.sub(self._term, text)) if self.terms else value

    def in_game_terms(self, move: Move) -> Move:
        """Return a move that was written in `terms`, as the game reads it."""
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
    """A view is a game's standard wording, and all else that shows the game to a person."""

    def examples(self, observation: ObservationT, decision: Decision) -> list[Move]:
        """Return one legal move for each open action."""
        return [{"action": action} for action in decision.actions]

    def formats(self, observation: ObservationT, decision: Decision) -> list[Move]:
        """Return the forms of a reply that a prompt shows. Use `"<placeholders>"`, or copying one is a strategy."""
        examples = self.examples(observation, decision)
        with_fields = [move for move in examples if len(move) > 1]
        return [{"action": "<a valid action>"}, *with_fields] if len(with_fields) < len(examples) else with_fields

    def guide(self) -> str:
        """State the rules for a person, who never writes a move. A line that starts with `# ` is a heading."""
        return self.rules()

    def question(self, observation: ObservationT, decision: Decision) -> str:
        """Word the question for a person who sees the picture. The table puts names in place of `Player 1`."""
        return self.position(observation, decision).strip().rpartition("\n")[2].replace("_", " ")

    def place(self, observation: ObservationT, decision: Decision) -> str:
        """Say where in the match a decision falls, such as "Spin 4 of 10", if the picture before it does not."""
        return ""

    def choices(self, observation: ObservationT, decision: Decision) -> list[Choice]:
        """Return everything that a person may do now."""
        return [Choice(move["action"].replace("_", " "), move) for move in self.examples(observation, decision)]

    def label(self, observation: ObservationT, decision: Decision, move: Move) -> str | None:
        """Name a legal move as a `Grade` does, where that is more than its action and fields."""
        return None

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        """Return one line of a transcript, or "" for an event that needs none. `names` has a name for each seat."""
        return f"{event.kind}: {json.dumps(event.data, ensure_ascii=False)}"

    def commentary(self, event: Event, names: Sequence[str]) -> str:
        """Narrate for a person who watches, and who need not see cards named as a reply must name them."""
        return self.narrate(event, names)

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        """Yield the table after each event, from the events alone.

        It gets either those that one seat may see, or all of them; a card that no event has shown lies face down.
        """
        for _ in events:
            yield Picture(areas=())
