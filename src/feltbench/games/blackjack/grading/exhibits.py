"""These exhibits show a player's strategy charts and costliest habits. Fallbacks are left out."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from feltbench.core import Cell, Exhibit, Grid, Listing, Moment, Step
from feltbench.games.blackjack.engine.hands import ACE, POINTS, count, points
from feltbench.games.blackjack.engine.openings import VALUES

_HABITS = 10
_LETTERS = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}
_NOTE = (
    "The most frequent play against each upcard: H hit, S stand, D double, P split, R surrender. "
    "Colour shows the value lost per decision, in opening bets."
)


class Play(NamedTuple):
    """A play is one choice, as it is kept in `SeatScore.detail`."""

    chart: str
    """This is `hard`, `soft`, `pair` or `insurance`."""
    row: int
    """This is the total, or the value of a pair's card."""
    upcard: int
    action: str
    best: str
    regret: float
    cost: float
    """This is the regret, times the round's weight."""
    step: int


_Plays: TypeAlias = list[tuple[str, Play]]
"""Each play comes with its match's id."""


def _card(value: int) -> str:
    return "A" if value == ACE else str(value)


# Totals that no opening hand has share a row with a neighbour, so that the grid fills every cell.
_CHARTS: dict[str, tuple[str, dict[str, tuple[int, ...]]]] = {
    "hard": ("Hard totals", {"4–5": (4, 5), **{str(row): (row,) for row in range(6, 19)}, "19–20": (19, 20)}),
    "soft": ("Soft totals", {"12–13": (12, 13), **{str(row): (row,) for row in range(14, 21)}}),
    "pair": ("Pairs", {f"{_card(value)},{_card(value)}": (value,) for value in VALUES}),
}


def situation(step: Step) -> tuple[str, int, int]:
    """Return the chart, row and upcard of a decision. A pair that cannot be split counts as its total."""
    if step.kind == "insurance":
        return "insurance", 0, ACE
    observation = step.observation
    hand, upcard = points(observation["hands"][observation["active"]]["cards"]), POINTS[observation["upcard"]]
    if "split" in step.actions:
        return "pair", hand[0], upcard
    best, soft = count(hand)
    return "soft" if soft else "hard", best, upcard


def exhibits_from(details: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Exhibit]:
    met: dict[tuple[str, int, int], _Plays] = defaultdict(list)
    for match_id, detail in details:
        for play in map(Play._make, detail.get("plays", ())):
            met[play.chart, play.row, play.upcard].append((match_id, play))
    if not met:
        return []
    exhibits: list[Exhibit] = []
    for chart, (title, rows) in _CHARTS.items():
        cells = tuple(
            tuple(_cell([made for row in totals for made in met.get((chart, row, upcard), ())]) for upcard in VALUES)
            for totals in rows.values()
        )
        exhibits.append(Grid(title, tuple(rows), tuple(map(_card, VALUES)), cells, _NOTE))
    habits = _habits(list(met.values()), sum(detail.get("weight", 0) for _, detail in details))
    return [*exhibits, habits] if habits.rows else exhibits


def _costliest(plays: _Plays) -> Moment:
    match_id, play = max(plays, key=lambda made: made[1].regret)
    return Moment(match_id, play.step)


def _cell(plays: _Plays) -> Cell | None:
    if not plays:
        return None
    actions = Counter(play.action for _, play in plays).most_common()
    loss = sum(play.regret for _, play in plays) / len(plays)
    hint = ", ".join(f"{action} ×{times:,}" for action, times in actions)
    better = Counter(play.best for _, play in plays if play.regret)
    if better:
        hint += f". Better: {', '.join(f'{action} ×{times:,}' for action, times in better.most_common())}"
        hint += f". Lost {loss:.4f} bets a decision"
    return Cell(_LETTERS[actions[0][0]], loss, f"{hint}.", _costliest(plays) if better else None)


def _habits(situations: list[_Plays], weight: float) -> Listing:
    found = []
    for plays in situations:
        mistakes: dict[tuple[str, str], _Plays] = defaultdict(list)
        for match_id, play in plays:
            if play.regret:
                mistakes[play.action, play.best].append((match_id, play))
        for actions, made in mistakes.items():
            cost = 100 * sum(play.cost for _, play in made) / weight
            played, better = (action.replace("_", " ") for action in actions)
            row = (_name(made[0][1]), played, better, f"{len(made):,} of {len(plays):,}", f"{cost:.3f}")
            found.append((cost, row, _costliest(made)))
    worst = sorted(found, reverse=True)[:_HABITS]
    headings = ("Position", "Played", "Better", "Times", "Bets lost per 100 rounds")
    return Listing("Costliest habits", headings, tuple(row for _, row, _ in worst), tuple(at for *_, at in worst))


def _name(play: Play) -> str:
    if play.chart == "insurance":
        return "Insurance offered"
    hand = f"Pair of {_card(play.row)}s" if play.chart == "pair" else f"{play.chart.capitalize()} {play.row}"
    return f"{hand.replace('As', 'aces')} against {_card(play.upcard)}"
