import csv
import json

import pandas
import pytest

import feltbench
from feltbench.formats.decisions import COLUMNS
from tests.support import cli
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


def test_model_text_in_a_csv_is_never_a_formula(run, tmp_path):
    run.export("decisions", tmp_path / "d.csv")
    with (tmp_path / "d.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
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
