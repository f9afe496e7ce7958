"""The data card says what the file holds, which is counted as its rows go by."""

import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from feltbench.analysis.boards.labels import setting_text
from feltbench.core import MatchRecord
from feltbench.core.text import printable
from feltbench.formats.casino.columns import Row
from feltbench.formats.casino.selection import Selection, counted
from feltbench.games.betting import CENTS, signed_money

_MOST_FALLBACKS = 0.1
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKUP = re.compile(r"[\\`*\[\]|~$@<>&{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def card_path(data: Path) -> Path:
    """Return a path beside the data that is never the data itself or a folder's README."""
    taken = data.stem.lower() == "readme" or data.suffix.lower() == ".md"
    return data.with_name(f"{data.stem}.card.md" if taken else f"{data.stem}.md")


def as_text(text: str) -> str:
    r"""Return one line of Markdown that shows this text and does nothing else.

    >>> print(as_text("<b>gpt_4|[x](y)"))
    &lt;b&gt;gpt_4\|\[x\](y)
    """
    line = " ".join(printable(text).split())
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), line)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


@dataclass
class _Standing:
    display_name: str
    matches: int = 0
    profit: Counter[str] = field(default_factory=Counter)
    """This is counted in cents, by game."""
    outcomes: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[bool | None] = field(default_factory=Counter)
    latencies: "array[float]" = field(default_factory=lambda: array("d"))

    @property
    def fallback_rate(self) -> float | None:
        return None if self.fallbacks[None] else self.fallbacks[True] / self.fallbacks.total()

    @property
    def ranked(self) -> bool:
        return (self.fallback_rate or 0) <= _MOST_FALLBACKS

    def figures(self, games: Sequence[str]) -> list[str]:
        wins = self.outcomes["win"] + self.outcomes["blackjack"]
        decided = wins + self.outcomes["lose"]
        return [
            f"{self.matches:,}",
            signed_money(self.profit.total()),
            *(signed_money(self.profit[game]) if game in self.profit else "–" for game in games),
            f"{wins / decided:.1%}" if decided else "–",
            f"{median(self.latencies):,.0f} ms" if self.latencies else "–",
            "unknown" if self.fallback_rate is None else f"{self.fallback_rate:.1%}",
        ]


class Card:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._games = list(selection.options)
        self._standings: dict[str, _Standing] = {}
        self._actions: dict[str, Counter[str]] = defaultdict(Counter)
        self._outcomes: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, record: MatchRecord, rows: Sequence[Row]) -> None:
        game = record.spec.game
        standing = self._standings.setdefault(rows[0]["model_id"], _Standing(rows[0]["model_name"]))
        endings = [row for row in rows if row["outcome"]]
        outcomes = [row["outcome"] for row in endings]
        standing.matches += 1
        standing.profit[game] += sum(round(row["profit"] * CENTS) for row in endings)
        standing.outcomes.update(outcomes)
        standing.fallbacks.update(step.fallback for step in record.steps)
        standing.latencies.extend(row["latency_ms"] for row in rows if row["latency_ms"] is not None)
        self._actions[game].update(row["action"] for row in rows)
        self._outcomes[game].update(outcomes)

    def summary(self) -> str:
        rows = sum(actions.total() for actions in self._actions.values())
        rounds = sum(outcomes.total() for outcomes in self._outcomes.values())
        matches = counted(len(self._selection.specs), "match", "matches")
        players = counted(len(self._standings), "player")
        return f"{counted(rows, 'decision')} in {counted(rounds, 'round')} of {matches}, by {players}."

    def _leaderboard(self) -> str:
        rows = []
        profits = [standing.profit.total() for standing in self._standings.values() if standing.ranked]
        in_order = sorted(self._standings.items(), key=lambda item: (not item[1].ranked, -item[1].profit.total()))
        for name, standing in in_order:
            rank = str(1 + sum(profit > standing.profit.total() for profit in profits)) if standing.ranked else "–"
            label = name if standing.display_name == name else f"{standing.display_name} ({name})"
            rows.append([rank, as_text(label), *standing.figures(self._games)])
        figures = ["matches", "total profit", *self._games, "win rate", "median latency", "fallbacks"]
        return _table(["rank", "player", *figures], rows)

    def _counts(self, heading: str, by_game: dict[str, Counter[str]]) -> str:
        in_all = sum(by_game.values(), Counter[str]())
        rows = (
            [as_text(name), *(f"{by_game[game][name]:,}" for game in self._games), f"{count:,}"]
            for name, count in in_all.most_common()
        )
        return _table([heading, *self._games, "all"], rows)

    def _rules(self) -> str:
        rows = (
            [game, ", ".join(f"`{name}={json.dumps(value)}`" for name, value in options.items() if value is not None)]
            for game, options in self._selection.options.items()
        )
        return _table(["game", "options"], rows)

    def _settings(self) -> list[str]:
        players = {self._selection.names[spec.players[0].key]: spec.players[0] for spec in self._selection.specs}
        rows = [
            [
                as_text(name),
                as_text(", ".join(f"{key}={setting_text(value)}" for key, value in player.settings.items())),
            ]
            for name, player in players.items()
            if player.settings
        ]
        return ["## Settings", _table(["player", "settings"], rows)] if rows else []

    def markdown(self, file_name: str) -> str:
        sections = [
            f"# Casino benchmark data: {as_text(file_name)}",
            f"{self.summary()} Written by Feltbench, one row for each decision, in the 36 columns of the LLM Casino "
            "Benchmark data set (`nyuuzyou/casino-benchmark`).",
            "\n".join(f"- {note}" for note in self._selection.notes),
            "## Classic leaderboard",
            self._leaderboard(),
            "Win rate is (win + blackjack) / (win + blackjack + lose). A player whose moves were over "
            f"{_MOST_FALLBACKS:.0%} fallbacks is listed and not ranked. Profit over so few rounds is mostly luck: "
            "`feltbench import` and then `feltbench leaderboard` score these decisions with the luck taken out.",
            "## Actions",
            self._counts("action", self._actions),
            "## Outcomes",
            self._counts("outcome", self._outcomes),
            "## Rules",
            self._rules(),
            *self._settings(),
            "## Terms",
            "The `response` and `thinking_content` columns hold model outputs, which fall under their providers' "
            "terms. Check those terms before you publish this file or train on it.",
        ]
        return "\n\n".join(sections) + "\n"
