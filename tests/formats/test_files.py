import csv
import json
import re

import pandas
import pytest

import feltbench
from feltbench.formats.decisions import COLUMNS
from feltbench.formats.phh import PhhFormat
from tests.support import cli, quiz
from tests.support.runs import sql
from tests.support.server import Answer, StandIn, legal_move

FORMULA = '=HYPERLINK("http://127.0.0.1/");=1+1\x1b[2J'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with StandIn(lambda call: Answer(f"{FORMULA}\n{legal_move(call)}", thinking="\t@SUM(A1)")) as server:
        games, options = ["blackjack", "roulette", "holdem", "deal"], {"rounds": 5, "hands": 3, "max_turns": 3}
        players = [f"+m=m@{server.url}", "bot:random"]
        return feltbench.run(games, players, out=tmp_path_factory.mktemp("run"), seed="s", seeds=3, options=options)


def test_decisions_are_the_same_rows_in_each_file_type(run, tmp_path):
    for ending in ("parquet", "jsonl", "CSV"):
        run.export("decisions", tmp_path / f"d.{ending}")
    rows = [json.loads(line) for line in (tmp_path / "d.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(rows) == sum(row.decisions for row in run.leaderboard())
    assert {row["game"] for row in rows} == {"blackjack", "roulette", "holdem", "deal"}
    assert any(row["regret"] for row in rows) and any((row["reply"] or "").startswith(FORMULA) for row in rows)
    for table in (pandas.read_parquet(tmp_path / "d.parquet"), pandas.read_csv(tmp_path / "d.CSV")):
        assert list(table.columns) == list(COLUMNS)
        assert list(table["move"]) == [row["move"] for row in rows]
        assert table["regret"].sum() == pytest.approx(sum(row["regret"] or 0 for row in rows))


def decisions(run, folder):
    run.export("decisions", folder / "d.parquet")
    return pandas.read_parquet(folder / "d.parquet")


def test_a_decision_says_how_its_match_ended(run, tmp_path):
    for row in decisions(run, tmp_path).drop_duplicates(["game", "seat", "player"]).itertuples():
        result = run.match(row.match_id).result
        assert (row.payoff, json.loads(row.outcome)) == (result.payoffs[row.seat], result.data)


def test_every_game_says_its_round_and_its_units(run, tmp_path):
    rows = decisions(run, tmp_path)
    assert rows.groupby("game")["round"].max().to_dict() == {"blackjack": 5, "roulette": 5, "holdem": 3, "deal": 3}
    units = {row.game: json.loads(row.units) for row in rows.itertuples()}
    assert all({"observation", "payoff"} <= set(of_game) for of_game in units.values())
    bet = next(rows.query("game == 'blackjack' and step == 0").itertuples())
    assert (json.loads(bet.observation)["balance"], units["blackjack"]["observation"]) == (100 * 1000, "cents")
    assert (units["blackjack"]["move"], units["blackjack"]["regret"]) == ("dollars", "bets")


def test_a_decision_says_what_the_provider_said_of_its_replies(stand_in, tmp_path):
    stand_in.inject(Answer("hmm"))
    run = feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, options={"rounds": 1})
    sql(tmp_path, "UPDATE attempts SET served_model = 'm-' || call, finish_reason = 'stop', billed_usd = 0.25")
    (row,) = decisions(run, tmp_path).itertuples()
    assert (row.served_model, row.finish_reason, row.billed_usd, row.round) == ("m-1", "stop", 0.5, 1)


def test_one_model_under_two_conditions_is_two_players_everywhere(stand_in, tmp_path):
    for effort in ("low", "high"):
        arguments = {"seed": "s", "seeds": 1, "options": {"rounds": 2, "hands": 1}, "reasoning_effort": effort}
        run = feltbench.run(["roulette", "holdem"], [f"m@{stand_in.url}", "bot:random"], out=tmp_path, **arguments)
    labels = {"m [reasoning_effort=low]", "m [reasoning_effort=high]"}
    assert {row.player for row in run.leaderboard()} == labels | {"bot:random"}
    rows = decisions(run, tmp_path).query("name == 'm'")
    assert {(row.player, json.loads(row.settings)["reasoning_effort"]) for row in rows.itertuples()} == {
        (f"m [reasoning_effort={effort}]", effort) for effort in ("low", "high")
    }
    assert all(label in cli.feltbench("show", tmp_path).out for label in labels)
    for name, file in (("casino", "c.parquet"), ("phh", "h.phhs")):
        run.export(name, tmp_path / file)
        assert labels < {row.player for row in feltbench.import_file(tmp_path / file, tmp_path / name).leaderboard()}
    assert "reasoning_effort=low |" in (tmp_path / "c.md").read_text(encoding="utf-8")


def test_exams_merge_show_and_export_as_questions(quizzes, tmp_path, monkeypatch):
    for name, player in {"a": "bot:leftmost", "b": "bot:best"}.items():
        feltbench.exam("red", player, out=tmp_path / name, seed="private", questions=6)
    run = feltbench.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "both")
    assert run.verify().matches == 12 and len(run.leaderboard()) == 2
    rows = decisions(run, tmp_path)
    assert set(rows["topic"]) == {"even", "odd"} and rows["question"].nunique() == 6
    for row in rows.itertuples():
        cards = dict(zip(quiz.PLACES, json.loads(row.observation)["cards"], strict=True))
        assert (json.loads(row.values), row.best) == (cards, max(cards, key=cards.get))
        assert row.regret == max(cards.values()) - cards[row.action]
    worst = rows.loc[rows["regret"].idxmax()]
    shown = cli.feltbench("show", run.folder, worst["match_id"]).out
    assert all(part in shown for part in ("Cards: [", f"Topic: {worst['topic']}", f"{worst['best']} was best"))
    assert "odd" in cli.feltbench("show", run.folder).out
    monkeypatch.setattr(PhhFormat, "games", ("red",))
    refused = cli.feltbench("export", run.folder, "--format", "phh", "-o", tmp_path / "h.phhs")
    assert refused.status == 2 and "12 answers to exam questions" in refused.err


def test_model_text_in_a_csv_is_never_a_formula(run, tmp_path):
    run.export("decisions", tmp_path / "d.csv")
    with (tmp_path / "d.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row if not re.fullmatch(r"-[\d.e-]+", cell)]
    assert "'+m" in cells and any(cell.startswith("'=HYPERLINK") for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) or "\x1b" in cell for cell in cells)


@pytest.mark.parametrize(("name", "file", "games"), [("casino", "c.parquet", 2), ("phh", "h.phhs", 1)])
def test_an_export_imports_to_the_same_results(run, tmp_path, name, file, games):
    run.export(name, tmp_path / file)
    for _ in range(2):
        imported = feltbench.import_file(tmp_path / file, tmp_path / "imported")
    ours = {(row.game, row.player): row for row in run.leaderboard()}
    rows = imported.leaderboard()
    assert len(rows) == 2 * games
    for row in rows:
        assert row.raw == pytest.approx(ours[row.game, row.player].raw)
        assert (row.fallback_rate, row.cost_usd, row.imported) == (None, None, True)
        if name == "casino":
            assert row.score == pytest.approx(ours[row.game, row.player].score)
            assert not imported.compare("+m", "bot:random")[0].paired
    assert "Imported" in imported.transcript(imported.match_ids()[0])
    assert "not verifiable" in cli.feltbench("verify", imported.folder).err
    imported.export("decisions", tmp_path / "again.jsonl")


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("decisions", "d.xlsx", "name it .parquet"),
        ("casnio", "c.parquet", "Did you mean 'casino'"),
        ("phh", "", "a folder"),
    ],
)
def test_a_refused_export_leaves_nothing(run, tmp_path, name, file, message):
    ended = cli.feltbench("export", run.folder, "--format", name, "-o", tmp_path / file)
    assert ended.status == 2 and message in ended.err
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_goes_wrong_part_way_imports_nothing(run, tmp_path):
    path = tmp_path / "h.phhs"
    run.export("phh", path)
    path.write_text(path.read_text(encoding="utf-8") + "\n[999]\nvariant = 'FT'\n", encoding="utf-8")
    existing = feltbench.run("roulette", "bot:flat", out=tmp_path / "old", seeds=1)
    for folder in (tmp_path / "new", existing.folder):
        ended = cli.feltbench("import", path, "-o", folder)
        assert ended.status == 2 and "999" in ended.err
    assert not (tmp_path / "new").exists() and len(existing.match_ids()) == 1
