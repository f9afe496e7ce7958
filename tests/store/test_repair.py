import random
import re
import shutil
from pathlib import Path

import pytest

import feltbench
from feltbench.match.facts import Held
from feltbench.store.writer import write_run
from tests.support import cli
from tests.support.runs import play_of, sql
from tests.support.server import Answer, StandIn, legal_move

PAGE = 4096
FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"


def wordy(call):
    """Some replies are refused, and some run over several pages."""
    dice = random.Random(str(call.messages))
    if len(call.messages) == 2 and dice.random() < 0.2:
        return Answer("hmm")
    return Answer(legal_move(call), thinking=dice.randbytes(dice.choice([10, 6000])).hex())


@pytest.fixture(scope="module")
def server():
    with StandIn(wordy, record=False) as server:
        yield server


def play(server, folder):
    """On random seeds, which only the run knows. Returns the number of calls."""
    before, players = server.count, [f"m@{server.url}", "bot:random"]
    options = {"rounds": 5, "hands": 2}
    feltbench.run(["roulette", "holdem"], players, out=folder, seeds=3, options=options, prices={"m": (1, 1)})
    return server.count - before


@pytest.fixture(scope="module")
def sound(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    play(server, folder)
    return folder


def damaged(source, folder, pages):
    shutil.copytree(source, folder)
    with (folder / "run.sqlite").open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * PAGE)
            file.write(bytes(PAGE))
    return folder


def roots(folder, *names):
    return [sql(folder, "SELECT rootpage FROM sqlite_master WHERE name = ?", name)[0][0] for name in names]


def replies(folder, table="attempts"):
    return len(sql(folder, f"SELECT * FROM {table}"))


def spent(folder):
    return sql(folder, "SELECT (SELECT total(cost_usd) FROM attempts) + (SELECT total(usd) FROM holds)")[0][0]


@pytest.mark.parametrize("table", [None, "seeds", "players", "steps", "rejections", "attempts"])
def test_no_call_is_repeated_when_no_reply_was_lost(server, sound, tmp_path, table):
    """The first page, or a table's root. The attempts fill several pages, so their root holds none of them."""
    folder = damaged(sound, tmp_path / "run", roots(sound, table) if table else [1])
    refused = cli.feltbench("merge", folder, "-o", tmp_path / "good")
    assert refused.status == 2 and f"{folder / 'run.sqlite'} is damaged" in refused.err
    assert f"feltbench repair {folder}" in refused.err and not (tmp_path / "good").exists()
    before = (folder / "run.sqlite").read_bytes()
    assert cli.feltbench("repair", folder).status == 0
    assert [file.read_bytes() for file in folder.glob("damaged-*/run.sqlite")] == [before]
    assert spent(folder) == pytest.approx(spent(sound))
    assert play(server, folder) == 0
    assert play_of(folder) == play_of(sound) and feltbench.open_run(folder).verify().matches == 12
    assert spent(folder) == pytest.approx(spent(sound)) and not replies(folder, "spares")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_after_any_damage_only_the_lost_calls_are_made_again(server, sound, tmp_path, seed):
    pages = (sound / "run.sqlite").stat().st_size // PAGE
    lost = random.Random(seed).sample([page for page in range(1, pages + 1) if page not in roots(sound, "seeds")], 8)
    folder = damaged(sound, tmp_path / "run", lost)
    if seed == 0:
        with (folder / "run.sqlite").open("r+b") as file:
            file.truncate(int(0.8 * pages * PAGE) + 100)
    saved = feltbench.repair(folder)
    kept = replies(folder) + saved.spare_replies
    assert len(feltbench.open_run(folder).leaderboard()) <= 4 and feltbench.repair(folder) is None
    assert play(server, folder) == replies(sound) - kept
    assert feltbench.open_run(folder).verify().matches == 12
    assert [match[1] for _, match in sorted(play_of(folder).items())] == [
        match[1] for _, match in sorted(play_of(sound).items())
    ]


@pytest.mark.parametrize(
    "change",
    ["UPDATE seeds SET seed = 'f' || seed WHERE number = 1", "UPDATE matches SET opening = '[[\"x\", {}, null]]'"],
)
def test_a_garbled_seed_or_opening_is_put_right(server, sound, tmp_path, change):
    folder = damaged(sound, tmp_path / "run", roots(sound, "plans"))
    sql(folder, change)
    feltbench.repair(folder)
    assert play(server, folder) == 0 and play_of(folder) == play_of(sound)


def test_a_damaged_value_is_not_merged_into_a_sound_run(sound, tmp_path):
    folder = damaged(sound, tmp_path / "run", [])
    ((body,),) = sql(folder, "SELECT body FROM texts WHERE typeof(body) = 'blob' LIMIT 1")
    sql(folder, "UPDATE texts SET body = ? WHERE body = ?", body[:-50] + bytes(50), body)
    with pytest.raises(feltbench.InputError, match=re.escape(f"{folder / 'run.sqlite'} holds a damaged value")):
        feltbench.merge([folder], tmp_path / "good")


def test_what_is_still_in_the_log_of_a_killed_run_is_saved(sound, tmp_path):
    live = damaged(sound, tmp_path / "live", [])
    with write_run(live) as writer:
        writer.add([Held("only in the log", 7.0)])
        writer.commit()
        folder = damaged(live, tmp_path / "run", roots(sound, "plans"))
    assert feltbench.repair(folder).matches == 12 and spent(folder) == pytest.approx(spent(sound) + 7)


def test_a_saved_reply_is_not_used_for_another_prompt(tmp_path, stand_in):
    arguments = {"out": tmp_path, "seeds": 1, "options": {"rounds": 3}}
    stand_in.responder = lambda call: '{"action": "bet", "bets": [{"type": "red", "amount": 10}]}'
    feltbench.run("roulette", f"m@{stand_in.url}", **arguments)
    sql(tmp_path, "UPDATE attempts SET reply = 'lost' WHERE step = 1")
    assert feltbench.repair(tmp_path).spare_replies == 2
    stand_in.responder = lambda call: '{"action": "pass"}'
    run = feltbench.run("roulette", f"m@{stand_in.url}", **arguments)
    assert [step.move["action"] for step in run.match(run.match_ids()[0]).steps] == ["bet", "pass", "pass"]
    assert stand_in.count == 5 and run.verify().matches == 1


def test_a_format_1_run_is_repaired_whole(tmp_path):
    source = next(FORMAT_1.rglob("run.sqlite")).parent
    folder = damaged(source, tmp_path / "run", [1])
    assert feltbench.repair(folder).matches == len(play_of(source)) and play_of(folder) == play_of(source)


def test_an_exam_that_lost_its_questions_solves_them_again(quizzes, tmp_path):
    asked = []

    def player(system, request):
        asked.append(request)
        return {"action": "left"}

    expected = feltbench.exam("red", player, out=tmp_path / "sound", seed="private", questions=4).leaderboard()
    folder = damaged(tmp_path / "sound", tmp_path / "run", roots(tmp_path / "sound", "questions"))
    feltbench.repair(folder)
    again = feltbench.exam("red", player, out=folder, seed="private", questions=4).leaderboard()
    assert again[0].score == expected[0].score and len(asked) == 4


def test_a_file_with_nothing_in_it_to_save_is_left(tmp_path):
    (tmp_path / "run.sqlite").write_text("not a database" * 1000)
    ended = cli.feltbench("repair", tmp_path)
    assert ended.status == 2 and "No match or reply" in ended.err
    assert {file.name for file in tmp_path.iterdir()} <= {"run.sqlite", "run.lock"}
