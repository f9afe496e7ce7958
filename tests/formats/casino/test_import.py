import json
from dataclasses import replace

import pandas as pd
import pyarrow.parquet as pq
import pytest

from feltbench.core.calls import Attempt, Message, Reply
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.formats.casino import parquet
from feltbench.formats.protocol import load_format
from feltbench.games.blackjack.engine import rules


def read(path, **options):
    return sorted(load_format("casino").read(path, options), key=lambda record: record.spec.seed_number)


def graded(record):
    """But for two tallies that need the amount of each bet in a spin, where the file has only their total."""
    score = load_game(record.spec.game, record.spec.options).scoring.score(record)
    if record.spec.game != "roulette":
        return score
    (seat,), lost = score.seats, {"chasing_losses_expected": None, "hot_hand_expected": None}
    return replace(score, seats=(replace(seat, tallies={**seat.tallies, **lost}),))


def assert_same_play(originals, imported):
    for original, copy in zip(originals, imported, strict=True):
        assert copy.spec.options == original.spec.options
        assert graded(copy) == graded(original)
        assert copy.result == original.result
        if copy.spec.game == "blackjack":
            assert [step.observation for step in copy.steps] == [step.observation for step in original.steps]
        view, events = load_game(copy.spec.game, copy.spec.options).view, list(copy.events())
        assert all(view.narrate(event, ["name"]) for event in events)
        assert len(list(view.draw(events))) == len(events)


def eager(turn):
    """Bets high, and splits whenever it can."""
    if turn.decision.kind == "bet":
        return {"action": "bet", "amount": turn.chance.between(*turn.decision.bounds["amount"])}
    return {"action": "split" if "split" in turn.decision.actions else turn.chance.choice(turn.decision.actions)}


@pytest.fixture(scope="module")
def both_games(play):
    return play("blackjack", eager, range(3), "p", balance=9000) + play("roulette", "random", range(3), "p")


@pytest.fixture
def edited(both_games, export, tmp_path):
    """The export after a trip through pandas, with some change."""

    def write(change):
        frame = pd.read_parquet(export(both_games)[0])
        changed = change(frame)
        (frame if changed is None else changed).to_parquet(tmp_path / "edited.parquet", index=False)
        return tmp_path / "edited.parquet"

    return write


def test_export_then_import_regrades_alike_and_exports_again(play, export):
    originals = play("blackjack", eager, range(16), "p") + play("roulette", "random", range(10), "p")
    played = {step.move["action"] for record in originals for step in record.steps}
    assert {"split", "double", "surrender", "insurance", "pass"} <= played
    assert any(step.actions == ("hit", "stand", "surrender") for record in originals for step in record.steps)
    first, _ = export(originals)
    imported = read(first)
    assert_same_play(originals, imported)
    second, _ = export(imported, "again.parquet")
    assert pq.read_table(second).drop_columns("decision_id") == pq.read_table(first).drop_columns("decision_id")


def test_resplits_of_identical_tens_beside_hands_that_stand_by_themselves(play, export, monkeypatch):
    monkeypatch.setattr(rules, "DECK", ("10♣",) * 30 + ("A♠",) * 14 + ("5♦",) * 8)
    originals = play("blackjack", eager, range(4), balance=100_000)
    assert_same_play(originals, read(export(originals)[0]))


def test_an_export_keeps_its_rules_and_the_user_may_set_others(play, export):
    originals = play("blackjack", "random", hit_soft_17=True, rounds=4, balance=300)
    originals += play("roulette", "random", range(4), target=1100, rounds=9)
    path, _ = export(originals)
    assert_same_play(originals, read(path))
    assert read(path, blackjack={"Hit-Soft-17": "false"})[0].spec.options["hit_soft_17"] is False
    with pytest.raises(InputError, match="`rounds` is 3"):
        read(path, blackjack={"rounds": 3})


def test_rounds_and_balance_are_read_from_the_rows(play, export):
    originals = play("roulette", rounds=30, balance=700)
    path, _ = export(originals)
    pq.write_table(pq.read_table(path).replace_schema_metadata(), path)
    assert_same_play(originals, read(path))
    with pytest.raises(InputError, match="each bet's place and whole dollars"):
        read(path, roulette={"target": 9000})


def test_imported_matches_are_marked_and_named_by_the_file(both_games, export):
    path, _ = export(both_games)
    imported = read(path)
    assert imported == read(path)
    assert len({record.spec.seed for record in imported}) == len(imported)
    assert all(record.spec.imported and record.spec.players[0].kind == "imported" for record in imported)
    assert {step.fallback for record in imported for step in record.steps} == {None}
    other = read(export(both_games[:-1], "other.parquet")[0])
    assert not {record.spec.id for record in other} & {record.spec.id for record in imported}


def test_text_and_latency_are_kept(play, export):
    attempts = (Attempt((Message("user", "Bet? ♠"),), Reply("=1+1", "hmm", latency_ms=12.5)),)
    (record,) = play("roulette", seeds=[0], rounds=1)
    path, _ = export([replace(record, steps=[replace(record.steps[0], attempts=attempts)])])
    assert read(path)[0].steps[0].attempts == attempts


@pytest.mark.parametrize("held_bytes", [1, 200_000, 10**9])
def test_rows_in_any_order(both_games, edited, monkeypatch, held_bytes):
    monkeypatch.setattr(parquet, "_HELD_BYTES", held_bytes)
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 50)
    imported = read(edited(lambda frame: frame.sample(frac=1, random_state=1)))

    def order(record):
        return record.spec.game, record.result.payoffs, len(record.steps), str(record.steps[0].move)

    assert_same_play(sorted(both_games, key=order), sorted(imported, key=order))


def test_an_outcome_on_the_first_row_of_its_round(both_games, edited):
    def move_outcomes(frame):
        results = list(frame.loc[:, "outcome":"hands_detail"].columns)
        reversed_rounds = frame.sort_values(["sim_id", "game_num", "step"], ascending=[True, True, False])
        frame[results] = reversed_rounds[results].reset_index(drop=True)

    assert_same_play(both_games, read(edited(move_outcomes)))


def test_another_writers_spellings(both_games, edited):
    def respell(frame):
        frame["action"] = frame.action.replace({"double": "Double Down", "no_insurance": "decline"}).str.upper()
        frame["game_type"] = frame.game_type.str.title().astype("category")
        frame["hand_cards"] = frame.hand_cards.map(lambda cards: cards.translate(str.maketrans("♣♦♥♠ ", "cdhs,")))
        frame["dealer_upcard"] = frame.dealer_upcard.str[:-1]
        frame["valid_actions"] = frame.valid_actions.map(json.loads)
        frame["bet_value"] = frame.bet_value.str.replace("-", "/")
        frame["outcome"] = frame.outcome.replace({"lose": "loss", "": None})
        frame["hands_detail"] = frame.hands_detail.map(
            lambda text: json.dumps([{"cards": hand["cards"].split()} for hand in json.loads(text)])
        )
        return frame.drop(columns=["prompt", "model_name", "latency_ms"]).rename(columns=str.upper).assign(extra=1)

    imported = read(edited(respell))
    assert [graded(record) for record in imported] == [graded(record) for record in both_games]


@pytest.mark.parametrize("column", ["sim_id", "action", "hand_cards", "dealer_upcard", "spin_result", "profit"])
def test_a_missing_column_is_named(edited, column):
    with pytest.raises(InputError, match=f"edited.parquet: it lacks the column {column}"):
        read(edited(lambda frame: frame.drop(columns=column)))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.assign(outcome=""), "sim_id 1, round 1: 0 rows have an outcome"),
        (lambda frame: pd.concat([frame, frame]), "2 rows have an outcome"),
        (lambda frame: frame.assign(game_type="craps"), "'craps'"),
        (lambda frame: frame.assign(step="first"), "step should hold int64"),
        (lambda frame: frame.assign(sim_id=None), "sim_id has empty cells"),
        (lambda frame: frame.assign(model_id=" "), "model_id must have"),
        (lambda frame: frame.assign(hand_cards="Z♣ 3♦"), "not a list of cards"),
        (lambda frame: frame.assign(hand_cards="K♣ Q♦ 5♦"), "no decision is made on the hand"),
        (lambda frame: frame.assign(action=frame.action.replace("hit", "dance")), "'dance' is not an action"),
        (lambda frame: frame.assign(spin_result=37), "spin_result is 37"),
        (lambda frame: frame.assign(bet_total=float("inf")), "bet_total is inf"),
        (lambda frame: frame.assign(balance_before=None), "balance_before is empty"),
        (lambda frame: frame.assign(game_num=frame.game_num - 1), "count from 1"),
        (lambda frame: frame[:0], "no rows"),
    ],
)
def test_a_fault_in_the_file_is_named(edited, change, words):
    with pytest.raises(InputError, match=words):
        read(edited(change))


def test_a_file_that_is_cut_short_or_absent(both_games, export):
    path, _ = export(both_games)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read(path)
    with pytest.raises(InputError, match="Cannot import"):
        read(path.with_name("absent.parquet"))
