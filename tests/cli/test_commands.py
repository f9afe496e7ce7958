import os
import subprocess
import sys

import pytest

import feltbench as api
from feltbench.cli import llm_poker
from feltbench.core.calls import Usage
from tests.support.cli import feltbench, start
from tests.support.server import Answer, closed_url, fault, legal_move

CONTRACT = {"game", "player", "metric", "score", "low", "high", "raw", "raw_low", "raw_high", "rank", "matches"}
CONTRACT |= {"decisions", "fallback_rate", "cost_usd"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a démo")
    return folder, feltbench("demo", "-o", folder)


def test_the_demo_sets_the_exam_and_plays_every_game(demo):
    folder, ended = demo
    assert ended.status == 0 and (folder / "report" / "index.html").is_file()
    assert len((ended.out + ended.err).splitlines()) <= 45 and "Mastery" in ended.out and "Skill" in ended.out
    rows = feltbench("leaderboard", folder, "--json").json
    games = {"blackjack", "roulette", "holdem", "deal"}
    assert {row["game"] for row in rows if row["metric"] not in ("skill", "mastery")} == games
    assert {row["game"] for row in rows if row["player"] == "bot:simple"} == {*games, "overall"}
    for row in rows:
        assert row.keys() >= CONTRACT
        assert row["low"] <= row["score"] <= row["high"] and row["raw_low"] <= row["raw"] <= row["raw_high"]
        assert (row["rank"] is None) == (row["game"] == "roulette" and row["metric"] not in ("skill", "mastery"))


def test_compare_says_in_plain_words_whether_it_is_settled(demo):
    assert "Settled: bot:basic plays better" in feltbench("compare", demo[0], "bot:dealer", "bot:basic").out
    (close,) = feltbench("compare", demo[0], "bot:basic", "bot:optimal", "--json").json
    assert (close["settled"], close["paired"], close["more_seeds"] > 0) == (False, True, True)
    assert "Did you mean 'bot:basic'" in feltbench("compare", demo[0], "bot:basik", "bot:dealer").err


def test_show_lists_matches_and_prints_each_mistake_with_its_cost(demo):
    match_id = next(line.split()[0] for line in feltbench("show", demo[0]).out.splitlines() if "bot:dealer" in line)
    assert "gave up 0." in feltbench("show", demo[0], match_id[:8]).out
    assert feltbench("show", demo[0], "zzz").status == 2


def test_advise():
    advice = feltbench("advise", "blackjack", "--hand", "10 6", "--upcard", "K", "--json").json
    assert (advice["best"], advice["values"]["surrender"]) == ("surrender", -0.5)
    assert (
        "Best: hit" in feltbench("advise", "blackjack", "--hand", "10 6", "--upcard", "K", "--set", "surrender=no").out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("blakjack -p bot:basic", "Did you mean 'blackjack'?"),
        ("blackjack -p bot:basik", "Did you mean 'bot:basic'?"),
        ("holdem -p bot:basic -p bot:tight", "Unknown holdem bot 'bot:basic'. Choose from"),
        ("blackjack roulette -p bot:basic", "Unknown roulette bot 'bot:basic'"),
        ("blackjack -p bot:basic --set round=5", "Did you mean 'rounds'?"),
        ("blackjack -p bot:basic --set rounds", "--set KEY=VALUE"),
        ("blackjack -p bot:basic --set holdem.hands=5", "the games here are: blackjack"),
        ("blackjack -p bot:basic --seeds 0", "greater than or equal to 1"),
        ("blackjack -p bot:basic --seeds 1e9", "less than or equal to 100000"),
        ("blackjack -p bot:basic --concurrency 0", "concurrency"),
        ("blackjack -p bot:basic -p bot:basic", "Give each a label"),
        ("blackjack -p bot:basic --price basic=1/2", "Unknown player 'basic'"),
        ("blackjack -p bot:basic --price bot:basic=1", "IN/OUT"),
        ("blackjack -p bot:basic --against bot:dealer", "needs a game with opponents"),
        ("blackjack", "at least one player"),
        ("holdem -p bot:tight", "--against bot:"),
        ("blackjack -p openai:gpt-5", "OPENAI_API_KEY"),
        ("blackjack -p gpt-4oo", "Did you mean"),
        ("--config nowhere.yaml -p bot:basic", "shipped configs: eval, quick, standard"),
    ],
)
def test_bad_input_gets_one_clear_message_and_nothing_is_made(tmp_path, arguments, message):
    ended = feltbench("run", *arguments.split(), "-o", tmp_path / "run")
    assert (ended.status, ended.out, len(ended.err.splitlines())) == (2, "", 1)
    assert message in ended.err
    assert not (tmp_path / "run").exists()


@pytest.mark.usefixtures("no_backoff")
def test_an_unreachable_server_is_status_3(tmp_path):
    ended = feltbench("run", "blackjack", "-p", f"m@{closed_url()}", "-o", tmp_path)
    assert ended.status == 3 and ended.err.count("Cannot reach") == 1


def test_check_makes_one_call_each_and_reports_what_works(stand_in):
    ended = feltbench(
        "check", "-p", f"a@{stand_in.url}", "-p", f"b@{stand_in.url}", "-p", "bot:basic", "--price", "a=1/2"
    )
    assert (ended.status, stand_in.count) == (0, 2)
    assert ended.out.count("usable JSON") == 2 and "costing $0.0" in ended.out and "unknown price" in ended.out
    for name, status in [("auth", 3), ("server", 1)]:
        stand_in.inject(name)
        assert feltbench("check", "-p", f"a@{stand_in.url}").status == status
    assert feltbench("check", "-p", "openai:gpt-5").status == 2


def test_cached_and_reasoning_tokens_are_shown_where_there_are_any(stand_in, tmp_path):
    stand_in.responder = lambda call: Answer(legal_move(call), usage=Usage(1000, 900, cached=777, reasoning=888))
    ended = feltbench("run", "roulette", "-p", f"m@{stand_in.url}", "--seeds", 1, "--set", "rounds=2", "-o", tmp_path)
    assert ["2,000", "1,800", "1,554", "1,776", "unknown"] in [line.split()[-5:] for line in ended.out.splitlines()]


def test_a_dry_run_needs_no_key_and_no_folder():
    ended = feltbench("run", "roulette", "-p", "openai:gpt-4o", "--seeds", "1,000", "--dry-run")
    assert ended.status == 0 and "25,000 calls" in ended.out and "cost $" in ended.out


@pytest.mark.usefixtures("no_backoff")
def test_no_key_and_no_control_code_reaches_any_output(stand_in, tmp_path, monkeypatch):
    key = "sk-test-0123456789abcdefghij"
    monkeypatch.setenv("ITS_KEY", key)
    stand_in.responder = lambda call: Answer(f"[bold]\x1b[2J {call.key} {legal_move(call)}", thinking=call.key)
    stand_in.inject(fault("server"), fault("auth"))
    folder = tmp_path / "run"
    play = ("run", "blackjack", "-p", f"[red]m=m@{stand_in.url}", "--key-env", "m=ITS_KEY", "--seeds", 1, "-o", folder)
    endings = [
        feltbench(*play),
        feltbench(*play),
        feltbench("show", folder),
        feltbench("leaderboard", folder, "--json"),
    ]
    endings.append(feltbench("export", folder, "--format", "decisions", "-o", tmp_path / "d.jsonl"))
    endings.append(feltbench("report", folder, "-o", tmp_path / "site"))
    assert [ended.status for ended in endings] == [3, 0, 0, 0, 0, 0]
    assert "[red]m" in endings[1].out and "[bold]\\x1b[2J" in endings[2].out
    assert not any(key in text or "\x1b" in text for ended in endings for text in ended[1:])
    assert not any(key.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_poker_plays_a_freezeout_among_all_named_and_does_not_pay_twice(stand_in, tmp_path):
    command = ("-m", f"a@{stand_in.url} a@{stand_in.url}", "-m", "bot:station", "-r", 2, "-s", "$5,000", "-o", tmp_path)
    ended = feltbench(*command, entry=llm_poker)
    assert ended.status == 0 and "Hand 1" in ended.out and "a #2" in ended.out.split("Final standings")[1]
    run, calls = api.open_run(tmp_path), stand_in.count
    match = run.match(run.match_ids()[0])
    assert (sum(match.result.data["stacks"]), match.spec.options["min_raise"]) == (15_000, 500)
    assert (feltbench("poker", *command).status, stand_in.count) == (0, calls)


def test_a_lone_poker_player_gets_a_bot_and_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ended = feltbench("poker", "-m", "bot:maniac")
    (folder,) = (tmp_path / "runs").iterdir()
    assert ended.status == 0 and "bot:house takes each empty seat" in ended.err and folder.name in ended.out


def test_help_imports_no_heavy_library():
    listing = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "feltbench", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.stderr.splitlines()}
    assert "typer" in imported and listing.returncode == 0
    heavy = {
        "pydantic_ai",
        "openai",
        "anthropic",
        "google",
        "llm",
        "aiohttp",
        "pyarrow",
        "matplotlib",
        "numpy",
        "scipy",
    }
    assert not imported & heavy


@pytest.mark.slow
def test_cards_are_printed_in_utf_8_whatever_the_locale(demo):
    match_id = api.open_run(demo[0]).match_ids()[0]
    with start("show", demo[0], match_id, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}) as process:
        assert "♠" in process.communicate(timeout=60)[0]
