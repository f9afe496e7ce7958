import json
from dataclasses import replace
from uuid import UUID

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from feltbench.core.calls import Attempt, Message, Rejection, Reply
from feltbench.core.errors import InputError
from feltbench.formats.casino import export as exporting

LAYOUT = """sim_id:int64 game_type mode row_type step:int64 game_num:int64 participant_id:binary model_id model_name
decision_id:binary decision_type action latency_ms:double bet_amount:double bet_type bet_value balance_before:double
hand_cards hand_value:int64 is_soft:bool dealer_upcard dealer_upcard_value:int64 valid_actions outcome bet_total:double
payout:double profit:double balance_after:double spin_result:int64 spin_color dealer_final_value:int64 dealer_bust:bool
hands_detail prompt response thinking_content"""


@pytest.fixture(scope="module")
def both_games(play):
    return [
        record
        for game in ("blackjack", "roulette")
        for bot, name in (("random", "a"), ("basic" if game == "blackjack" else "flat", "b"))
        for record in play(game, bot, range(6), name)
    ]


def with_steps(record, **changes):
    return replace(record, steps=[replace(step, **changes) for step in record.steps])


def test_the_layout_and_its_compression(both_games, export):
    file = pq.ParquetFile(export(both_games)[0])
    expected = [word if ":" in word else f"{word}:string" for word in LAYOUT.split()]
    assert [f"{field.name}:{field.type}" for field in file.schema_arrow] == expected
    assert len(expected) == 36
    assert file.metadata.row_group(0).column(0).compression == "ZSTD"


def test_each_round_has_one_outcome_on_its_last_row_and_the_balances_add_up(both_games, export):
    frame = pd.read_parquet(export(both_games)[0])
    assert len(frame) == sum(len(record.steps) for record in both_games)
    assert frame.decision_id.map(lambda raw: UUID(bytes=raw)).is_unique
    assert frame.participant_id.nunique() == 2
    assert frame[frame.outcome == ""][["bet_total", "payout", "profit", "balance_after"]].isna().all(axis=None)
    for _, match in frame.groupby("sim_id"):
        assert list(match.step) == list(range(1, len(match) + 1))
        starts, ends = (match.drop_duplicates("game_num", keep=keep) for keep in ("first", "last"))
        assert list(match[match.outcome != ""].index) == list(ends.index)
        assert list(ends.profit) == list(ends.payout - ends.bet_total)
        assert list(ends.balance_after) == list(1000 + ends.profit.cumsum())
        assert list(starts.balance_before) == [1000, *ends.balance_after[:-1]]


def test_duckdb_finds_each_players_profit(both_games, export):
    path, _ = export(both_games)
    query = "SELECT model_id, sum(profit) FROM read_parquet(?) WHERE json_valid(hands_detail) GROUP BY 1"
    found = dict(duckdb.connect().execute(query, [str(path)]).fetchall())
    assert found == {n: sum(r.result.payoffs[0] for r in both_games if r.spec.players[0].name == n) for n in "ab"}


def test_a_spin_with_several_bets_is_one_row(play, export):
    bets = [
        {"type": "red", "amount": 10},
        {"type": "black", "amount": 4},
        {"type": "split", "value": "0-1", "amount": 1},
    ]
    path, _ = export(play("roulette", lambda turn: {"action": "bet", "bets": bets}, [0], rounds=1))
    (row,) = pq.read_table(path).to_pylist()
    assert (row["bet_type"], row["bet_value"], row["bet_amount"]) == ("red,black,split", ",,0-1", 15)
    assert (row["mode"], row["outcome"], json.loads(row["valid_actions"])) == ("classic", "mixed", ["bet", "pass"])
    assert row["payout"] == {"red": 20, "black": 8}[row["spin_color"]]


def test_a_retried_decision_has_its_last_reply_and_all_its_time(play, export):
    asked = (Message("system", "rules"), Message("user", "position"))
    again = (*asked, Message("assistant", "um"), Message("user", "try again"))
    attempts = [
        Attempt(asked, Reply("um", latency_ms=100), Rejection("unparsable", "unparsable", "no JSON")),
        Attempt(again, Reply("{}", "hmm", latency_ms=20)),
    ]
    path, _ = export([with_steps(play("roulette", rounds=1)[0], attempts=attempts)])
    (row,) = pq.read_table(path).to_pylist()
    assert (row["response"], row["thinking_content"], row["latency_ms"]) == ("{}", "hmm", 120)
    assert row["prompt"] == "rules\n\nposition\n\n[reply]\num\n\ntry again"


def test_the_same_run_gives_the_same_bytes_and_streams_in_groups(both_games, export, monkeypatch):
    monkeypatch.setattr(exporting, "_GROUP_BYTES", 200_000)
    first, second = export(both_games, "one.parquet")[0], export(both_games[::-1], "two.parquet")[0]
    assert first.read_bytes() == second.read_bytes()
    assert pq.ParquetFile(first).num_row_groups > 3


def test_only_seeds_that_every_player_finished(play, export):
    path, notes = export(play("roulette", "flat", range(5)) + play("roulette", "pass", [1, 3]) * 2)
    assert pd.read_parquet(path).groupby("model_id").sim_id.nunique().to_dict() == {"bot:flat": 2, "bot:pass": 2}
    assert "roulette: 2 seeds that every player finished; 3 left out." in notes
    with pytest.raises(InputError, match="0 seeds that every player finished; 2 left out"):
        export(play("roulette", "flat", [0]) + play("roulette", "pass", [1]))


def test_two_players_with_one_name_stay_apart(play, export):
    path, _ = export(play("roulette", "flat", name="x") + play("roulette", "pass", name="x"))
    assert pd.read_parquet(path)[["model_id", "participant_id"]].nunique().tolist() == [2, 2]


def test_what_the_layout_cannot_hold_is_named(play, export):
    usual = play("roulette", "flat", range(3))
    older = [replace(record, spec=replace(record.spec, id="old", rules_version=0)) for record in usual[:1]]
    hand = play("blackjack", rounds=1)[0]
    grid = replace(hand, spec=replace(hand.spec, options={**hand.spec.options, "grid": True}))
    path, notes = export([*play("roulette", "flat", rounds=5), *older, grid, *usual])
    assert pq.read_table(path).num_rows == 75
    for words in ("2 matches played with rounds=5", "1 match played with rules_version=0", "1 match with no bets"):
        assert words in " ".join(notes)
    with pytest.raises(InputError, match="grid"):
        export([grid])


def test_the_card_has_the_classic_leaderboard(both_games, export):
    path, _ = export(both_games)
    card = path.with_suffix(".md").read_text(encoding="utf-8")
    frame = pd.read_parquet(path)
    own = frame[frame.model_id == "b"]
    wins = own.outcome.isin(["win", "blackjack"]).sum()
    (line,) = [line for line in card.splitlines() if "| b |" in line]
    assert f"{wins / (wins + (own.outcome == 'lose').sum()):.1%}" in line
    assert f"${int(abs(own.profit.sum())):,}" in line
    assert f"| hit | {(frame.action == 'hit').sum():,} | 0 |" in card
    assert "providers' terms" in card


def test_a_player_of_fallbacks_is_not_ranked_and_names_stay_text(play, export):
    name = "<script>|[x](http://y)\n# z\x1b"
    garbage = [with_steps(record, fallback=True) for record in play("roulette", "pass", name=name)]
    path, _ = export(garbage + play("roulette", "martingale"), "README.parquet")
    assert sorted(file.name for file in path.parent.iterdir()) == ["README.card.md", "README.parquet"]
    card = (path.parent / "README.card.md").read_text(encoding="utf-8")
    assert "| 1 | bot:martingale |" in card
    assert r"| – | &lt;script&gt;\|\[x\](http\://y) # z\\x1b |" in card
