"""A prompt is a player's setting, and one that cannot work is refused before any call."""

import pytest

import feltbench
from feltbench import Player
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import play_of, rows_of

TEMPLATE = "{% set system = 'Be terse. ' ~ rules %}Ça va?\n{{ position }}\n{{ formats }}\n{{ valid_actions }}\n"
ROULETTE = ("run", "roulette", "--seeds", 1, "--set", "rounds=2")


def stored_prompts(folder):
    attempts = [attempt for _, _, steps in play_of(folder).values() for step in steps for attempt in step[3]]
    return sorted([(message.role, message.text) for message in messages] for messages, _, _ in attempts)


def test_one_command_seats_each_model_under_each_wording(quizzes, stand_in, tmp_path):
    models = [part for name in "ab" for part in ("-p", f"{name}@{stand_in.url}")]
    arguments = ("exam", "red", *models, "-p", "bot:best", "--questions", 3, "-o", tmp_path)
    assert command(*arguments, "--wording", "all").status == 0
    variants = {f"{name}{wording}" for name in "ab" for wording in ("", " [wording=terse]", " [wording=formal]")}
    assert set(rows_of(feltbench.open_run(tmp_path))) == {"bot:best", *variants}
    assert len({call.messages[0] for call in stand_in.calls}) == 3
    assert stored_prompts(tmp_path) == sorted(call.messages for call in stand_in.calls)
    assert command(*arguments, "--wording", "Terse,formal").status == command(*arguments).status == 0
    assert stand_in.count == 18
    assert command("verify", tmp_path).status == 0


def test_a_players_own_wording_wins(quizzes, tmp_path):
    players = [Player(quiz.player(), "own", {"wording": "formal"}), Player(quiz.player(), "other")]
    run = feltbench.exam("red", players, out=tmp_path, questions=2, wordings="terse")
    assert {name: row.settings["wording"] for name, row in rows_of(run).items()} == {"own": "formal", "other": "terse"}


@pytest.mark.parametrize("saved", [TEMPLATE.encode(), TEMPLATE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_template_and_instructions_are_sent_and_stored(saved, stand_in, tmp_path):
    (tmp_path / "mine.txt").write_bytes(saved)
    arguments = (*ROULETTE, "-p", f"m@{stand_in.url}", "-o", tmp_path / "run", "--instructions", "Mind {{ this }}.")
    assert command(*arguments, "--template", tmp_path / "mine.txt").status == 0
    (_, system), (_, request) = stand_in.calls[0].messages
    assert system.startswith("Be terse. ") and system.endswith("\n\nMind {{ this }}.")
    assert request.startswith("Ça va?\n") and "\r" not in request
    assert stored_prompts(tmp_path / "run") == sorted(call.messages for call in stand_in.calls)
    calls = stand_in.count
    assert command(*arguments, "--template", (tmp_path / "mine.txt").rename(tmp_path / "moved.txt")).status == 0
    assert stand_in.count == calls and command("verify", tmp_path / "run").status == 0


def test_a_configs_template_lies_beside_it(stand_in, tmp_path):
    (tmp_path / "mine.txt").write_text(TEMPLATE, encoding="utf-8")
    (tmp_path / "eval.yaml").write_text(f"players:\n  - player: m@{stand_in.url}\n    template: mine.txt\n")
    assert command(*ROULETTE, "--config", tmp_path / "eval.yaml", "-o", tmp_path / "run").status == 0
    assert stand_in.calls[0].prompt.startswith("Ça va?")


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ position }}", "valid_actions"),
        ("{position}\n{{ valid_actions }}", "Write {{position}}"),
        ("{{ position }}\n${ formats }\n{{ valid_actions }}", "line 2"),
        ("{# {{ position }} #}{{ rules }}\n{{ valid_actions }}", "leaves the position out"),
        ("{{ position[:20] }}\n{{ valid_actions }}", "leaves the position out"),
        ("{% if kind == 'bet' %}{{ position }}{% endif %}\n{{ valid_actions }}", "leaves the position out"),
        ("{{ observation | length }}\n{{ valid_actions }}", "leaves the position out"),
        ("Choose. {{ valid_actions }}", "line of its own"),
        ("{{ position }}\n{{ valid_actions }", "line 2"),
        ("{{ postion }}\n{{ valid_actions }}", "postion"),
        ("{{ position }}{% if kind == 'action' %}{{ 1 // 0 }}{% endif %}\n{{ valid_actions }}", "zero"),
        ("{{ position }}\n{% if kind == 'bet' %}{{ valid_actions }}{% endif %}", "valid_actions"),
        ("{{ position.__class__.__name__ }}\n{{ valid_actions }}", "unsafe"),
        (" \n", "empty"),
        (None, "Cannot read"),
    ],
)
def test_a_template_that_cannot_work_is_refused_before_any_call(template, message, stand_in, tmp_path):
    if template:
        (tmp_path / "mine.txt").write_text(template)
    ended = command(
        "run", "blackjack", "-p", f"m@{stand_in.url}", "--template", tmp_path / "mine.txt", "-o", tmp_path / "run"
    )
    assert ended.status == 2 and message in ended.err and "mine.txt" in ended.err
    assert not stand_in.count and not (tmp_path / "run").exists()


def test_an_unknown_wording_is_refused(quizzes, stand_in, tmp_path):
    ended = command("exam", "red", "-p", f"m@{stand_in.url}", "--wording", "ters", "-o", tmp_path)
    assert ended.status == 2 and "Did you mean 'terse'?" in ended.err and not stand_in.count
