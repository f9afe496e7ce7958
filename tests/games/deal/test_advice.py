"""`advise deal` reads one exported row, and refuses any position that no game could reach."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

import feltbench
from feltbench.core import InputError
from feltbench.formats.decisions import read_decision
from feltbench.games.deal.grading.grader import DealGrader
from feltbench.match.selfplay import play_bots
from tests.games.deal.table import GREENS, Table, seat

POSITIONS = Path(__file__).parents[2] / "data" / "deal_positions.jsonl"
ROW = json.loads(POSITIONS.read_text().splitlines()[1])
THEFT = {"action": "sly_deal", "card": "sly_deal", "targets": [0], "debt": 0, "refusals": 0}


def changed(kind="play", **fields):
    return {"kind": kind, "observation": ROW["observation"] | fields}


def with_set(colour, *cards):
    holdings = deepcopy(ROW["observation"]["holdings"])
    holdings[0]["sets"][3] = {"colour": colour, "cards": list(cards)}
    return changed(holdings=holdings)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"kind": "play"}, 'no "observation"'),
        (ROW | {"game": "holdem"}, "not from Deal"),
        (ROW | {"kind": "bet"}, '"kind" must be'),
        (ROW | {"observation": "{"}, "must be a JSON object"),
        (changed(turn="soon"), '"turn"'),
        (changed(hand_sizes=[7]), "seats"),
        (changed(plays_left=4), '"plays_left" must be from 0 to 3'),
        (changed(deck=10**12), '"deck" must be'),
        (changed(moves_left=6) | {"options": {"max_moves": 5}}, '"moves_left" must be from 0 to 5'),
        (changed(deck=63), "105 cards"),
        (changed(hand=["joker"] * 7), "no card called"),
        (changed(hand=["10M"] * 7), "the deck has 1 10M"),
        (changed(turn=12), "not the one that is asked"),
        (changed("discard"), "no choice"),
        (changed("pay"), '"demand"'),
        (changed("respond", turn=12, demand=THEFT | {"take": {"card": "red", "set": 40}}), "does not fit"),
        (with_set("red", "utility"), "cannot hold"),
        (with_set("mauve", "utility"), "cannot hold"),
    ],
)
def test_a_row_that_is_no_position_is_refused_with_the_cause(row, words):
    with pytest.raises(InputError, match=words):
        feltbench.advise_deal(row)


def test_every_real_position_is_accepted(monkeypatch):
    monkeypatch.setattr(DealGrader, "answers", lambda *given: ())
    kinds = set()
    for seats in (2, 4):
        game = feltbench.load_game("deal", {"seats": seats, "max_turns": 40, "max_moves": 2 * seats})
        for step in play_bots(game, "advice", ["random", "greedy"] * (seats // 2)).steps:
            assert feltbench.advise_deal({"kind": step.kind, "observation": json.dumps(step.observation)}) == []
            kinds.add(step.kind)
    assert len(kinds) == 4 and feltbench.advise_deal(changed(turn=201)) == []


@pytest.mark.parametrize(
    ("text", "words"), [("", "holds none"), (POSITIONS.read_text(), "more than one"), ("{", "line 1")]
)
def test_a_file_must_hold_one_row(tmp_path, text, words):
    (tmp_path / "row.jsonl").write_text(text)
    with pytest.raises(InputError, match=words):
        read_decision(tmp_path / "row.jsonl")


def test_a_csv_row_may_hold_a_models_long_thinking(tmp_path):
    (tmp_path / "row.csv").write_text(f"kind,thinking\nplay,{'x' * 200_000}\n")
    assert read_decision(tmp_path / "row.csv")["kind"] == "play"


@pytest.mark.slow
def test_advice_gives_the_values_of_a_stored_grade():
    game = feltbench.load_game("deal", {"max_turns": 12})
    steps = play_bots(game, "advice", ["greedy", "greedy"]).steps
    for step in {step.kind: step for step in steps}.values():
        advice = feltbench.advise_deal(
            {"kind": step.kind, "observation": step.observation, "options": '{"max_turns": 12}'}
        )
        assert game.grader.appraise_step(step).values.items() <= {each.label: each.value for each in advice}.items()


@pytest.mark.slow
def test_the_rows_own_payment_is_valued_though_there_are_too_many_to_list():
    table = Table(seat("birthday"), seat(bank="1M 2M 3M 4M 5M 10M", sets=GREENS))
    table.play("birthday")
    row, lavish = {"kind": "pay", "observation": table.observation}, {"action": "pay", "cards": ["10M", "green"]}
    assert lavish not in [each.move for each in feltbench.advise_deal(row)]
    assert feltbench.advise_deal(row | {"move": json.dumps(lavish)})[-1].move == lavish
    with pytest.raises(InputError, match="not a legal way to pay"):
        feltbench.advise_deal(row | {"move": {"action": "pay", "cards": ["1M"]}})
