"""A program as a player, and what it or a function reports of its costs."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

import feltbench
from feltbench.players import command
from feltbench.players.spec import parse_player
from tests.support import cli
from tests.support.runs import rows_of, sql, wait_until

pytestmark = [
    pytest.mark.usefixtures("quizzes", "no_backoff"),
    pytest.mark.skipif(sys.platform == "win32", reason="The commands are for sh."),
]
LEFT = """echo '{"action": "left"}'"""


def sit(folder, shell, questions=3, settings=None, **arguments):
    player = feltbench.Player(f"agent=cmd:{shell}", settings=settings or {})
    return feltbench.exam("red", player, out=folder / "run", questions=questions, **arguments)


def test_each_request_is_text_on_standard_input_in_a_new_empty_folder(tmp_path):
    log = shlex.quote(str(tmp_path))
    run = sit(tmp_path, f"pwd >> {log}/folders; ls -A >> {log}/files; cat > {log}/prompt-$$; touch mine; {LEFT}")
    folders = (tmp_path / "folders").read_text().split()
    assert len(set(folders)) == 3 and not any(map(os.path.exists, folders)) and not (tmp_path / "files").read_text()
    asked = [run.match(match).steps[0].attempts[0].messages for match in run.match_ids()]
    assert {path.read_text() for path in tmp_path.glob("prompt-*")} == {f"{a.text}\n\n{b.text}\n" for a, b in asked}
    assert (rows_of(run)["agent"].fallback_rate, rows_of(run)["agent"].cost_usd) == (0, None)


def test_an_unusable_reply_is_asked_again_with_the_reason(tmp_path):
    row = rows_of(sit(tmp_path, f"if grep -q 'not accepted'; then {LEFT}; else printf 'Hmm \\377'; fi"))["agent"]
    assert (row.calls, row.failures, row.fallback_rate) == (6, {"unparsable": 3}, 0)


def test_a_failing_command_is_a_fault_that_never_becomes_a_move_and_stores_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_API_KEY", "sk-from-the-environment")
    shell = f"{LEFT}; test -e {tmp_path}/mended || (echo $AGENT_API_KEY --token=typed-on-the-line >&2; exit 7)"
    with pytest.raises(feltbench.RunPaused, match="exited with status 7"):
        sit(tmp_path, shell, settings={"fault_retries": 1})
    assert sql(tmp_path / "run", "SELECT * FROM steps") == []
    stored = (tmp_path / "run" / "run.sqlite").read_bytes()
    assert not any(secret in stored for secret in (b"from-the-env", b"typed-on-the", b"mended"))
    (tmp_path / "mended").touch()
    assert rows_of(sit(tmp_path, shell))["agent"].matches == 3


def test_a_relative_path_is_explained_at_once(tmp_path):
    with pytest.raises(feltbench.RunPaused, match="full path"):
        sit(tmp_path, "./agent.sh", 1)
    assert sql(tmp_path / "run", "SELECT count(*) FROM faults") == [(1,)]


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="It reads /proc.")
def test_a_timeout_ends_the_command_and_its_children(tmp_path):
    def has_ended():
        try:
            return Path("/proc", (tmp_path / "child").read_text().strip(), "stat").read_text().split()[2] == "Z"
        except OSError:
            return True

    with pytest.raises(feltbench.RunPaused, match="No reply within"):
        sit(tmp_path, f"sleep 100 & echo $! > {tmp_path}/child; wait", 1, {"fault_retries": 0}, timeout=0.5)
    wait_until(has_ended, 10)


def test_a_helper_that_is_left_running_does_not_hold_up_the_reply(tmp_path):
    run = sit(tmp_path, f"sleep 100 & {LEFT}", 1, {"fault_retries": 0}, timeout=20)
    assert sql(run.folder, "SELECT fallback FROM steps") == [(0,)]


def test_a_report_may_follow_lines_of_a_log(tmp_path):
    run = sit(tmp_path, f"echo Starting; printf '%s\\r\\n' {shlex.quote(json.dumps(REPORT))}", 1)
    assert sql(run.folder, "SELECT cost_usd, fallback FROM attempts, steps") == [(0.3, 0)]


@pytest.mark.parametrize(("shell", "problem"), [(LEFT, None), ("exit 1", "server"), ("./agent.sh", "not_found")])
def test_check_runs_a_command(shell, problem):
    assert [found.problem for found in feltbench.check_players(f"agent=cmd:{shell}", games="red")] == [problem]


def test_endless_output_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "MAX_OUTPUT_BYTES", 100_000)
    with pytest.raises(feltbench.RunPaused, match="printed over 100,000 bytes"):
        sit(tmp_path, "yes", 1, {"fault_retries": 0})


REPORT = {"reply": '{"action": "left"}', "input_tokens": 1000, "output_tokens": 50, "cost_usd": 0.3}


@pytest.mark.parametrize("player", [f"cmd:echo {shlex.quote(json.dumps(REPORT))}", lambda system, request: REPORT])
def test_reported_costs_are_stored_and_held_to_the_budget_on_every_resume(tmp_path, player):
    for _ in range(2):
        with pytest.raises(feltbench.RunPaused, match="budget") as pause:
            feltbench.exam("red", feltbench.Player(player, "agent"), out=tmp_path, questions=9, budget=1)
        row = rows_of(pause.value.run)["agent"]
        assert (row.calls, row.input_tokens, row.output_tokens, row.cost_usd) == (3, 3000, 150, pytest.approx(0.9))


def test_reported_tokens_are_priced_at_a_given_price(tmp_path):
    def agent(system, request):
        return {"reply": {"action": "left"}, "input_tokens": 1000, "output_tokens": 100}

    run = feltbench.exam("red", agent, out=tmp_path, questions=2, prices={"agent": (2, 10)})
    assert rows_of(run)["agent"].cost_usd == pytest.approx(0.006)


@pytest.mark.slow
def test_a_command_plays_matches_from_the_command_line(tmp_path):
    player = """x=cmd:A=1 env -u NONE@http://unused echo '{"action": "fold"}'"""
    ended = cli.feltbench(
        "run", "holdem", "-p", player, "-p", "bot:random", "--seeds", 1, "--set", "hands=2", "-o", tmp_path
    )
    assert ended.status == 0 and rows_of(feltbench.open_run(tmp_path))["x"].calls > 0


@pytest.mark.parametrize("entry", ["players: ['x=cmd:{}']", "players: [{{player: ' CMD:{}'}}]", "against: 'cmd:{}'"])
def test_a_config_file_cannot_name_a_command(tmp_path, entry):
    (tmp_path / "config.yaml").write_text(entry.format(f"touch {tmp_path}/ran"))
    ended = cli.feltbench(
        "run", "holdem", "-p", "bot:random", "--config", tmp_path / "config.yaml", "-o", tmp_path / "run"
    )
    assert ended.status == 2 and "only with -p" in ended.err and not (tmp_path / "ran").exists()


def test_text_from_anywhere_else_cannot_name_one_and_another_command_is_another_player():
    with pytest.raises(feltbench.InputError, match="only with -p"):
        parse_player("x=cmd:true")
    assert len({parse_player(f"x=cmd:{shell}", may_run=True).key for shell in ("a", "a ", "b")}) == 2
