"""A catalogue groups a board's matches by the seed that they share."""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from feltbench.analysis.boards.labels import display_label
from feltbench.analysis.boards.pools import MatchPool
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import SeatScore

_MATCHES_A_PAGE = 1000


class Listed(NamedTuple):
    spec: MatchSpec
    labels: list[str]
    """These name the player in each seat."""
    scores: list[SeatScore] | None
    """A match that does not count yet has none."""
    seed_label: str

    @property
    def names(self) -> list[str]:
        """A common opponent may fill several seats, which are then told apart by number."""
        labels = self.labels
        return [label if labels.count(label) == 1 else f"{label} #{seat}" for seat, label in enumerate(labels, 1)]


class Catalogue:
    def __init__(self, pool: MatchPool, table_seeds: Container[str]) -> None:
        self._is_rated = pool.metric.rating
        scores = {match.spec.id: [seat.score for seat in match.seats] for match in pool.matches}
        by_seed: dict[str, list[Listed]] = defaultdict(list)
        for spec in sorted(pool.specs, key=lambda spec: spec.seed in table_seeds):
            labels = [display_label(player, pool.names[player.key]) for player in spec.players]
            by_seed[spec.seed].append(Listed(spec, labels, scores.get(spec.id), _label(spec, table_seeds)))
        self.seeds = [sorted(matches, key=lambda match: match.names) for matches in by_seed.values()]

    def pages(self) -> list[list[list[Listed]]]:
        """Divide the seeds into pages, without splitting any."""
        pages: list[list[list[Listed]]] = [[]]
        filled = 0
        for matches in self.seeds:
            if filled >= _MATCHES_A_PAGE:
                pages.append([])
                filled = 0
            pages[-1].append(matches)
            filled += len(matches)
        return pages

    def played_by(self, player_key: str) -> list[tuple[Listed, SeatScore]]:
        """Return the player's matches that count, the worst first."""
        played = [
            (match, score)
            for matches in self.seeds
            for match in matches
            for player, score in zip(match.spec.players, match.scores or (), strict=False)
            if player.key == player_key
        ]
        return sorted(played, key=lambda each: each[1].raw if self._is_rated else each[1].score)


def _label(spec: MatchSpec, table_seeds: Container[str]) -> str:
    if spec.imported:
        return f"Imported {spec.seed_number}"
    return "At the table" if spec.seed in table_seeds else f"Seed {spec.seed_number}"
