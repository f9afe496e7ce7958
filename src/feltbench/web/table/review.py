"""The review of a finished match gives a person their score, and each mistake with the better move."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from feltbench.analysis.boards.pools import match_score
from feltbench.analysis.formatting import capital, figure, spoken
from feltbench.core.display.exhibits import Moment
from feltbench.core.display.picture import Area, Picture
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import MatchRecord
from feltbench.core.registry import game_of
from feltbench.core.scoring import MatchScore
from feltbench.core.text import printable
from feltbench.match.stepper import Stepper
from feltbench.report import addresses
from feltbench.report.display import amount, match_figure, move_text
from feltbench.report.replay.frames import Lexicon, tell
from feltbench.report.replay.match import seen_by
from feltbench.store.reader import read_run
from feltbench.web.table.seat import with_names


def _cards(area: Area) -> str:
    """Name the playing cards of the hand that is in play, or else of each pile in turn."""
    piles = [pile for pile in area.piles if pile.in_play] or area.piles
    hands = (" ".join(face.text + face.suit for face in pile.faces if face.suit) for pile in piles)
    return " / ".join(filter(None, hands))


def _holding(picture: Picture, seat: int) -> str:
    """Name the playing cards of the seat and of the middle. In a game without any, name the seat's first pile."""
    areas = [area for area in picture.areas if area.seat == seat] + [a for a in picture.areas if a.seat is None]
    parts = [
        f"{area.title if area.seat is None else 'You'}: {cards}".removeprefix(": ")
        for area in areas
        if (cards := _cards(area))
    ]
    if parts or not areas:
        return " · ".join(parts)
    hand = [face.text for pile in areas[0].piles[:1] for face in pile.faces if not face.round and not face.face_down]
    return f"You held: {', '.join(hand)}" if hand else areas[0].note


def _mistakes(
    game: AnyGame, record: MatchRecord, score: MatchScore, seat: int, lexicon: Lexicon
) -> Iterator[tuple[float, dict[str, Any]]]:
    names = [player.display_name or player.name for player in record.spec.players]
    events, before = seen_by(record, seat)
    told = [("", Picture(())), *tell(game.view, events, names)]
    # The live replay counts this seat's own decisions.
    match, place, last_seat = Stepper(game, record.spec), 0, seat
    for step in record.steps:
        grade = score.grades.get(step.number)
        if step.seat == seat and grade and grade.is_mistake:
            line, picture = told[before[place]]
            # The picture before a bet still has the caption of the round before.
            asked = match.observation, match.decision
            picture = picture._replace(caption=game.view.place(*asked) or picture.caption)
            played = game.view.label(*asked, step.move) or move_text(step.move)
            mistake = {
                "where": printable(picture.caption),
                "hand": printable(_holding(picture, seat)),
                "faced": printable(line) if last_seat != seat else "",
                "played": with_names(spoken(played), names),
                "best": with_names(spoken(grade.best), names),
                "remark": with_names(grade.remark, names),
                "cost": amount(game.scoring.metric.grade_scale, grade.regret),
                "link": addresses.moment_link(Moment(record.spec.id, place)),
                "frame": lexicon.frames([(line, picture)])[0],
            }
            yield grade.regret, mistake
        match.play(step.move)
        place, last_seat = place + (step.seat == seat), step.seat


def match_review(folder: Path, match_id: str, seat: int) -> dict[str, Any]:
    """Every mistake is listed, the costliest first, with the table as the seat saw it."""
    with read_run(folder) as reader:
        record = reader.record(match_id)
        score = match_score(reader, game := game_of(record.spec), match_id)
    metric, own, lexicon = game.scoring.metric, score.seats[seat], Lexicon()
    figures = {} if metric.rating else {metric.score.label: match_figure(metric, own)}
    figures[metric.raw.label] = figure(metric.raw.format, own.raw)
    mistakes = sorted(_mistakes(game, record, score, seat, lexicon), key=lambda made: -made[0])
    grades = [grade for step, grade in score.grades.items() if record.steps[step].seat == seat]
    return {
        "figures": [(capital(label), value) for label, value in figures.items()],
        "graded": len(grades),
        "why_ungraded": game.why_ungraded(record.spec, seat),
        "estimated": any(grade.error for grade in grades),
        "unit": metric.grade_scale.label,
        "mistaken": len(mistakes),
        "mistakes": [mistake for _, mistake in mistakes],
        "lexicon": lexicon.tables(),
        "replay": addresses.replay_link(match_id),
        "board": addresses.board_page(addresses.board_name(game.name, setup_key(game))),
    }
