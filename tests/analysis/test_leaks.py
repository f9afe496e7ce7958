import json

import pytest

import feltbench
from tests.support import cli


def fold_to_any_bet(system, prompt):
    return json.dumps({"action": "check" if "check" in prompt.rpartition("Valid actions:")[2] else "fold"})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    arguments = {"against": "bot:house", "seeds": 30, "seed": "leaks", "options": {"hands": 4, "stack": 800}}
    return feltbench.run("holdem", fold_to_any_bet, out=tmp_path_factory.mktemp("leaks"), **arguments)


@pytest.mark.slow
def test_leaks_add_up_to_the_score_in_every_direction(run):
    house, row = sorted(run.leaderboard(), key=lambda row: row.player != "bot:house")
    total, sizes = row.leaks["total"], row.leaks
    assert not house.leaks and total.moves == row.decisions
    assert (total.value, total.low, total.high) == pytest.approx((row.score, row.low, row.high), abs=1e-3)
    for names in ([name for name in sizes if "_" in name], ("preflop", "flop", "turn", "river"), ("fold", "check")):
        assert sum(sizes[name].value for name in names if name in sizes) == pytest.approx(total.value)
    assert sizes["preflop_fold"].flagged and row.habits["overfolding_preflop"].flagged
    assert row.stat_counts["three_bet_preflop"][0] == 0 < row.stat_counts["three_bet_preflop"][1]


@pytest.mark.slow
def test_leaks_and_counts_reach_the_terminal_the_json_and_the_report(run, tmp_path):
    site = run.report(tmp_path / "site").parent
    pages = "".join(page.read_text(encoding="utf-8") for page in site.rglob("*.html"))
    for shown in (cli.feltbench("leaderboard", run.folder).out, pages):
        assert "Sure leaks" in shown and "Folding preflop" in shown and "0% (0 of " in shown
    assert '"preflop_fold"' in cli.feltbench("leaderboard", run.folder, "--json").out
