"""What a person is told when play stops: why it paused, or a review of their match."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from feltbench.analysis.formatting import figure
from feltbench.analysis.pools import match_score
from feltbench.core.exhibits import Moment
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSpec
from feltbench.report import addresses
from feltbench.report.display import amount, capital, move_text, spoken
from feltbench.report.frames import tell
from feltbench.report.replay import seen_by
from feltbench.store.reader import read_run

_MOST_MISTAKES = 20
_MAY_QUOTE_THE_PROMPT = {
    "server": "its server failed",
    "broken_reply": "its server sent a broken reply",
    "context_window": "the request was too long for it",
    "bad_request": "its server refused the request",
}


def pause_reason(folder: Path, match_id: str, players: Sequence[PlayerSpec], reason: str) -> str:
    """A server's own words are left out where they may quote a prompt, and so an opponent's cards."""
    with read_run(folder) as reader:
        faults = [(key, kind) for match, key, kind in reader.faults() if match == match_id]
    for player in players:
        kinds = [kind for key, kind in faults if key == player.entrant().key]
        if kinds and kinds[-1] in _MAY_QUOTE_THE_PROMPT and reason.startswith(f"{player.name}: "):
            return f"{player.name} cannot go on: {_MAY_QUOTE_THE_PROMPT[kinds[-1]]}. The terminal has the details."
    return printable(reason)


def review(folder: Path, game: AnyGame, match_id: str, seat: int) -> dict[str, Any]:
    """The seat's own score and its costliest mistakes."""
    with read_run(folder) as reader:
        record, score = reader.record(match_id), match_score(reader, game, match_id)
    metric, own = game.scoring.metric, score.seats[seat]
    figures = {} if metric.rating else {metric.score.label: figure(metric.score.format, own.score)}
    figures[metric.raw.label] = figure(metric.raw.format, own.raw)

    events, before = seen_by(record, seat)
    names = [player.display_name or player.name for player in record.spec.players]
    captions = ["", *(picture.caption for _, picture in tell(game.view, events, names))]
    # The live replay counts this seat's own decisions.
    steps = enumerate(step for step in record.steps if step.seat == seat)
    graded = [(score.grades[step.number], step, place) for place, step in steps if step.number in score.grades]
    mistakes = sorted((made for made in graded if made[0].regret > 0), key=lambda made: -made[0].regret)
    return {
        "figures": [(capital(label), value) for label, value in figures.items()],
        "graded": len(graded),
        "mistaken": len(mistakes),
        "mistakes": [
            {
                "where": printable(captions[before[place]]),
                "played": printable(move_text(step.move)),
                "best": printable(spoken(grade.best)),
                "cost": amount(metric.score, grade.regret),
                "link": addresses.moment_link(Moment(match_id, place)),
            }
            for grade, step, place in mistakes[:_MOST_MISTAKES]
        ],
        "replay": addresses.replay_link(match_id),
        "board": addresses.board_page(addresses.board_name(game.name, setup_key(game))),
    }
