"""Early warnings let a bad setting be noticed before it has been paid for thousands of times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from feltbench.core.calls import TOOL_CALL, RejectionCause, Reply
from feltbench.match.facts import Answered, Fact, Played, Rejected
from feltbench.players.backend import Fault
from feltbench.players.spec import PlayerSpec

_AT_LEAST = 3
_SHARE = 0.2


class Diagnosis(NamedTuple):
    """`problem` describes unusable replies in words that follow "it was" or "they were". `remedy` says what to do."""

    problem: str
    remedy: str


_DIAGNOSES = {
    "truncated": Diagnosis("cut off at the token limit", "Raise max_tokens (--max-tokens), or lower reasoning_effort"),
    "empty": Diagnosis("empty", "If it thinks before answering, raise max_tokens (--max-tokens)"),
    "unparsable": Diagnosis("without usable JSON", "--structured helps, if the provider takes a schema"),
    "refused": Diagnosis("refused by the model or its provider's filter", "Another --wording may be accepted"),
}
_ONLY_A_TOOL_CALL = Diagnosis(
    "a tool call with no text, though no tools are offered",
    "Switch off the server's tool-call parser (vLLM's --enable-auto-tool-choice), or try --structured",
)
_ONLY_THINKING = Diagnosis(
    "all in reasoning_content, with no content and a normal stop",
    "The server takes the answer for thinking. Correct or drop vLLM's --reasoning-parser, or switch off LM Studio's "
    "setting that separates reasoning_content",
)


def diagnosis(reply: Reply, failure: RejectionCause) -> Diagnosis | None:
    """Explain why a reply was unusable. Return None for an illegal move, which no setting mends."""
    if failure == "empty" and reply.finish_reason == TOOL_CALL:
        return _ONLY_A_TOOL_CALL
    if failure == "empty" and reply.thinking:
        return _ONLY_THINKING
    return _DIAGNOSES.get(failure)


class EarlyWarnings:
    """It watches replies and faults, and gives each warning once for a player."""

    def __init__(self, players: Mapping[str, PlayerSpec], warn: Callable[[str], None]) -> None:
        self._players = players
        self._warn = warn
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._last_answer: dict[str, Answered] = {}
        self._said: set[tuple[str, str]] = set()
        self.served_models: dict[str, str] = {}
        """This holds the first model that answered in this run, by player key."""

    def _say_once(self, player: str, topic: str, text: str) -> None:
        if (player, topic) not in self._said and self._players[player].kind != "human":
            self._said.add((player, topic))
            self._warn(f"{self._players[player].name}: {text}")

    def _count(self, player: str, found: Diagnosis, of: str) -> None:
        counts, (problem, remedy) = self._counts[player], found
        counts[problem] += 1
        if counts[problem] >= max(_AT_LEAST, _SHARE * counts[of]):
            self._say_once(
                player, problem, f"{counts[problem]} of its first {counts[of]} {of} were {problem}. {remedy}."
            )

    def note(self, facts: Iterable[Fact]) -> None:
        """Look at facts on their way to the store."""
        # A verdict follows the reply of the same match, which tells whose it is.
        for fact in facts:
            if isinstance(fact, Answered):
                self._last_answer[fact.match_id] = fact
                self._note_reply(fact.player_key, fact.reply, is_first=fact.call == 0)
            elif isinstance(fact, Rejected) and (last := self._last_answer.get(fact.match_id)):
                if found := diagnosis(last.reply, fact.rejection.failure):
                    self._count(last.player_key, found, "replies")
            elif (
                isinstance(fact, Played) and (last := self._last_answer.pop(fact.match_id, None)) and fact.step.fallback
            ):
                found = Diagnosis("fallbacks, and over 10% goes unranked", "--structured or more --retries may help")
                self._count(last.player_key, found, "moves")

    def _note_reply(self, player: str, reply: Reply, is_first: bool) -> None:
        self._counts[player].update(["replies", "moves"] if is_first else ["replies"])
        if adjusted := reply.sent.get("adjusted"):
            self._say_once(player, adjusted, adjusted)
        if (served := reply.served_model) and (first := self.served_models.setdefault(player, served)) != served:
            self._say_once(player, served, f"The served model changed from {first} to {served}. Its score mixes them.")

    def note_unknown_cost(self, player: str) -> None:
        """Say that a function or a command has replied under a budget, and has reported no cost."""
        self._say_once(player, "cost", "It reports no cost, so the budget does not limit what it spends.")

    def note_fault(self, player: str, fault: Fault) -> None:
        """Calls that are lost after the model began work cost money, though they are tried again."""
        if fault.may_be_billed:
            counts = self._counts[player]
            counts["lost"] += 1
            if counts["lost"] >= max(_AT_LEAST, _SHARE * counts["replies"]):
                lost = f"{counts['lost']} calls were dropped or broke off, and each may have been billed."
                self._say_once(player, "lost", f"{lost} The last: {fault}")
