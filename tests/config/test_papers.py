"""A command sits the paper that was meant, and never buys a call twice."""

import pytest

import feltbench
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import sql

pytestmark = pytest.mark.usefixtures("quizzes")


@pytest.fixture
def counted():
    def player(system, request):
        player.calls += 1
        return quiz.player()(system, request)

    player.calls = 0
    return player


def papers(folder):
    return {options for (options,) in sql(folder, "SELECT options ->> 'paper' FROM matches")}


def seeds_file(tmp_path, *lines):
    (tmp_path / "seeds.csv").write_text("\n".join(map(str, lines)))
    return tmp_path / "seeds.csv"


@pytest.mark.parametrize("longer", [range(1, 9), range(8, 0, -1), [7, 1, 2, 8, 3, 4, 5, 6]])
def test_a_list_that_grows_anywhere_asks_only_what_is_new(tmp_path, counted, longer):
    for seeds in (range(1, 5), longer, longer):
        feltbench.exam("red", counted, out=tmp_path, seeds_from=seeds_file(tmp_path, *seeds), questions=len(seeds))
    assert counted.calls == 8 and len(papers(tmp_path)) == 1


def test_a_list_that_lost_a_seed_is_refused(tmp_path, counted):
    feltbench.exam("red", counted, out=tmp_path, seeds_from=seeds_file(tmp_path, 1, 2, 3), questions=3)
    with pytest.raises(feltbench.InputError, match="no longer has the seed '2'"):
        feltbench.exam("red", counted, out=tmp_path, seeds_from=seeds_file(tmp_path, 1, 3, 4), questions=3)


@pytest.mark.parametrize("heading", ["seed_id", "Seed number", "RandomSeed", "id,seed_value", "seeds"])
def test_a_heading_is_no_seed(tmp_path, heading):
    rows = [f"{'x,' * heading.count(',')}{number}" for number in (11, 12)]
    feltbench.exam("red", "bot:best", out=tmp_path, seeds_from=seeds_file(tmp_path, heading, *rows), questions=2)
    assert sql(tmp_path, "SELECT seed FROM seeds") == [("11",), ("12",)]


@pytest.mark.parametrize("lines", [("id", 1, 2), ("V1", 1, 2), (0, "ab" * 16, "cd" * 16), ("name", "run-1", "run-2")])
def test_a_first_line_that_may_be_a_heading_is_questioned(tmp_path, lines):
    with pytest.raises(feltbench.InputError, match="may be a heading"):
        feltbench.exam("red", "bot:best", out=tmp_path, seeds_from=seeds_file(tmp_path, *lines), questions=2)


@pytest.mark.parametrize("text", ["seed-a seed-b", "seed_id seed-a seed-b", "seed seed-a seed seed-b"])
def test_seeds_that_say_seed_are_told_from_a_heading(tmp_path, text):
    feltbench.exam("red", "bot:best", out=tmp_path, seeds_from=seeds_file(tmp_path, *text.split()), questions=2)
    assert sql(tmp_path, "SELECT seed FROM seeds") == [("seed-a",), ("seed-b",)]


def test_a_forgotten_seed_does_not_buy_the_standard_paper(tmp_path, counted):
    feltbench.exam("red", counted, out=tmp_path, seed="ours", questions=3)
    with pytest.raises(feltbench.InputError, match="holds a private paper"):
        feltbench.exam("red", counted, out=tmp_path, questions=3)
    feltbench.exam("red", counted, out=tmp_path, seeds_from=tmp_path, questions=3)
    assert counted.calls == 3
    for seed in ("standard", None):
        feltbench.exam("red", counted, out=tmp_path, seed=seed, questions=3)
    assert counted.calls == 6 and "standard" in papers(tmp_path)


@pytest.mark.parametrize("config", ["standard", "quick"])
def test_a_shipped_config_sets_no_private_paper(tmp_path, config):
    feltbench.exam("red", "bot:best", out=tmp_path, config=config, questions=2)
    assert papers(tmp_path) == {"standard"}


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("seed:", "has no value"),
        ("budget:  # later", "has no value"),
        ("settings: {max_tokens: }", "has no value"),
        ("seed: ''", "has no value"),
        ("budget: ''", "has no value"),
        ("seeds_from: ' '", "has no value"),
        ("seed: !ENV EXAM_SEED", "not filled in"),
        ("seed: $env:EXAM_SEED", "not filled in"),
        ("players: ['openai:${MODEL}']", "not filled in"),
        ("seed: ${EXAM_SEED}", "not filled in"),
        ("seed: $EXAM_SEED", "not filled in"),
        ("seed: night-${{ secrets.SEED }}", "variable"),
        ("seed: '%EXAM_SEED%'", "not filled in"),
        ("settings:\n  instructions: ${CRIB}", "not filled in"),
    ],
)
def test_a_value_that_was_never_filled_in_is_refused(tmp_path, line, problem):
    (tmp_path / "exam.yaml").write_text(f"questions: 2\n{line}\n")
    with pytest.raises(feltbench.InputError, match=f"line [23].*{problem}"):
        feltbench.exam("red", "bot:best", out=tmp_path / "run", config=tmp_path / "exam.yaml")
    assert not (tmp_path / "run").exists()


def test_more_samples_ask_only_what_is_new(tmp_path, counted):
    for samples, calls in ((1, 4), (3, 12), (3, 12), (2, 12)):
        run = feltbench.exam("red", counted, out=tmp_path, questions=4, samples=samples)
        assert counted.calls == calls
    assert run.verify().matches == 12
    assert feltbench.estimate("red", counted, out=tmp_path, exam=True, questions=4, samples=5)[0].matches == 8


def test_each_reasoning_effort_gets_a_row(tmp_path, stand_in):
    efforts = ("--reasoning-effort", "low", "--reasoning-effort", "high")
    players = ("-p", f"m@{stand_in.url}", "-p", "bot:best")
    assert command("exam", "red", *players, *efforts, "--questions", 2, "-o", tmp_path).status == 0
    assert sorted(call.body["reasoning_effort"] for call in stand_in.calls) == ["high", "high", "low", "low"]
    assert len({row.player for row in feltbench.open_run(tmp_path).leaderboard()}) == 3


@pytest.mark.parametrize(
    "flags",
    [
        ("--temperature", 0, "--temperature", 1),
        ("--against", "bot:a", "--against=bot:b"),
        ("-o", "a", "--out", "b"),
        ("--stream", "--no-stream"),
        ("--set", "max-bet=5", "--set", "Max_Bet=6"),
        ("--price", "m=1/2", "--price", "m=3/4"),
    ],
)
def test_no_flag_that_is_given_twice_drops_a_value(flags):
    ended = command("run", "roulette", "-p", "bot:flat", "--dry-run", *flags)
    assert ended.status == 2 and "Give it once." in ended.err
