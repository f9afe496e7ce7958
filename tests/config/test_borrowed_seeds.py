"""The same deals in another folder."""

import pytest

import feltbench
from tests.support.cli import feltbench as command
from tests.support.runs import sql

SHORT = {"rounds": 2}


def seeds_in(folder):
    return [seed for (seed,) in sql(folder, "SELECT DISTINCT seed FROM matches ORDER BY seed_number")]


@pytest.mark.parametrize("seed", [None, "a secret"])
def test_a_checkpoint_pairs_with_a_board_in_another_folder(seed, tmp_path):
    board, checkpoint = tmp_path / "board", tmp_path / "ci"
    feltbench.run("blackjack", "bot:basic", out=board, seeds=4, seed=seed, options=SHORT)
    run = feltbench.run("blackjack", "bot:dealer", out=checkpoint, seeds_from=board, options=SHORT)
    assert seeds_in(checkpoint) == seeds_in(board) and run.verify().matches == 4
    assert command("merge", checkpoint, "-o", board).status == 0
    (comparison,) = feltbench.open_run(board).compare("bot:basic", "bot:dealer")
    assert comparison.paired and comparison.seeds == 4
    feltbench.run("blackjack", "bot:basic", out=tmp_path / "third", seeds_from=board / "run.sqlite", options=SHORT)
    assert seeds_in(tmp_path / "third") == seeds_in(board)


def test_a_private_exam_is_taken_whole(quizzes, tmp_path):
    first = feltbench.exam("red", "bot:best", out=tmp_path / "a", seed="ours", questions=5)
    second = feltbench.exam("red", "bot:best", out=tmp_path / "b", seeds_from=tmp_path / "a", questions=5)
    assert set(first.match_ids()) == set(second.match_ids())
    feltbench.exam("red", "bot:best", out=tmp_path / "a", seed="theirs", questions=5)
    with pytest.raises(feltbench.InputError, match="2 series"):
        feltbench.exam("red", "bot:best", out=tmp_path / "c", seeds_from=tmp_path / "a")
    with pytest.raises(feltbench.InputError, match="no benchmark matches"):
        feltbench.run("blackjack", "bot:basic", out=tmp_path / "c", seeds_from=tmp_path / "a")


@pytest.mark.parametrize(
    "saved",
    [
        b"a1\nb2\n007\n",
        b"\xef\xbb\xbf# Ours\r\n a1 \r\n\r\nb2\xc2\xa0\r\n007",
        b"a1, b2, 007,\n",
        b'["a1", "b2", "007"]',
        b'{"seeds": ["a1", "b2", "007"]}',
        b'Seed\n"a1"\n"b2"\n"007"\n',
        b"sep=;\nnumber;seed\n1;a1\n2;b2\n3;007\n;\n",
        b"seed\tnote\na1\tone, or so\nb2\t\n007\n",
    ],
)
def test_a_list_as_people_save_it(saved, tmp_path):
    (tmp_path / "seeds.txt").write_bytes(saved)
    feltbench.run("roulette", "bot:flat", out=tmp_path / "run", seeds_from=tmp_path / "seeds.txt", options=SHORT)
    assert seeds_in(tmp_path / "run") == ["a1", "b2", "007"]


@pytest.mark.parametrize(
    ("saved", "flags", "message"),
    [
        ("# none\n", (), "holds no seeds"),
        ("a\nb\na\n", (), "'a' 2 times"),
        ("1,a\n2,b\n", (), "several columns"),
        ("Our list\na\n", (), "'Our list' is no seed"),
        ("seed,note\n11.0,a\n", (), "'11.0' looks like a reformatted number"),
        ("1.1E+01\n", (), "reformatted number"),
        ('seed\n"1,007"\n', (), "reformatted number"),
        ("seed,note\n#DIV/0!,a\n42,b\n", (), "missing value"),
        ("11\nNaN\n", (), "missing value"),
        ('["a", null]', (), "None is no seed"),
        ('["a"', (), "not valid JSON"),
        ("a\nb\n", ("--seeds", 3), "has 2 seeds, and 3 were asked for"),
        ("a\nb\n", ("--seed", "x"), "not both"),
    ],
)
def test_a_list_that_cannot_be_used(saved, flags, message, tmp_path):
    (tmp_path / "seeds").write_text(saved)
    ended = command(
        "run", "roulette", "-p", "bot:flat", "--seeds-from", tmp_path / "seeds", *flags, "-o", tmp_path / "r"
    )
    assert ended.status == 2 and message in ended.err and not (tmp_path / "r").exists()


def test_a_list_is_never_made_longer_by_chance(tmp_path):
    (tmp_path / "seeds").write_text("a\nb\n")
    feltbench.run("roulette", "bot:flat", out=tmp_path / "run", seeds_from=tmp_path / "seeds", options=SHORT)
    feltbench.run("roulette", "bot:pass", out=tmp_path / "run", seeds=2, options=SHORT)
    assert seeds_in(tmp_path / "run") == ["a", "b"]
    with pytest.raises(feltbench.InputError, match="--seeds-from"):
        feltbench.run("roulette", "bot:pass", out=tmp_path / "run", seeds=3, options=SHORT)
