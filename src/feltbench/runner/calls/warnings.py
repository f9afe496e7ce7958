"""Early warnings, so that a bad setting is noticed before it has been paid for thousands of times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from feltbench.core.facts import Answered, Fact, Played, Rejected
from feltbench.players.spec import PlayerSpec

_AT_LEAST = 3
_SHARE = 0.2

_REMEDIES = {
    "truncated": "were cut off at the token limit. Raise max_tokens (--max-tokens), or lower reasoning_effort",
    "empty": "were empty. If it thinks before answering, raise max_tokens (--max-tokens)",
    "unparsable": "held no usable JSON. --structured helps, if the provider takes a schema",
}


class EarlyWarnings:
    def __init__(self, players: Mapping[str, PlayerSpec], warn: Callable[[str], None]) -> None:
        self._players = players
        self._warn = warn
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._last_asked: dict[str, str] = {}
        self._said: set[tuple[str, str]] = set()

    def _say_once(self, player: str, topic: str, text: str) -> None:
        if (player, topic) not in self._said and self._players[player].kind != "human":
            self._said.add((player, topic))
            self._warn(f"{self._players[player].name}: {text}")

    def _count(self, player: str, topic: str, remedy: str, of: str) -> None:
        counts = self._counts[player]
        counts[topic] += 1
        if counts[topic] >= max(_AT_LEAST, _SHARE * counts[of]):
            self._say_once(player, topic, f"{counts[topic]} of its first {counts[of]} {of} {remedy}.")

    def note(self, facts: Iterable[Fact]) -> None:
        # A verdict follows the reply of the same match, which tells whose it is.
        for fact in facts:
            if isinstance(fact, Answered):
                self._last_asked[fact.match_id] = player = fact.player_key
                self._counts[player].update(["replies", "moves"] if fact.attempt == 0 else ["replies"])
                if adjusted := fact.reply.sent.get("adjusted"):
                    self._say_once(player, adjusted, adjusted)
            elif isinstance(fact, Rejected) and fact.match_id in self._last_asked:
                if remedy := _REMEDIES.get(fact.rejection.failure):
                    self._count(self._last_asked[fact.match_id], fact.rejection.failure, remedy, "replies")
            elif isinstance(fact, Played) and fact.step.fallback and fact.match_id in self._last_asked:
                remedy = "were fallbacks, and over 10% goes unranked. --structured or more --retries may help"
                self._count(self._last_asked[fact.match_id], "fallback", remedy, "moves")
