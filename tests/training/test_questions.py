import json
import lzma
from statistics import fmean

import pyarrow.parquet
import pytest

import feltbench
from feltbench.core.question import Question
from feltbench.core.registry import built_in_games, load_exam
from feltbench.core.seeds import STANDARD_SEED, seed_from_text
from feltbench.grading.workers import LocalWorkers
from feltbench.training import files, supply
from tests.support import cli
from tests.support.quiz import PLACES, HighCard, cards_in

pytestmark = pytest.mark.usefixtures("quizzes")


@pytest.fixture(autouse=True)
def a_short_standard_exam(monkeypatch):
    monkeypatch.setattr(supply, "QUESTIONS_UNTIL_DECIDED", 1)


def written(tmp_path, layout, count=20, games="red", seed="mine", **more):
    path = tmp_path / "rows.jsonl"
    feltbench.questions(games, seed=seed, format=layout, questions=count, out=path, **more)
    return [json.loads(line) for line in path.read_text().splitlines()]


def card_named(prompt, reply):
    (message,) = reply
    assert message["role"] == "assistant"
    return cards_in(prompt[1]["content"])[PLACES.index(json.loads(message["content"])["action"])]


def test_sft_rows_end_in_the_best_move(tmp_path):
    rows = written(tmp_path, "sft", games=["red", "blue", "RED"])
    assert [row["game"] for row in rows] == ["red"] * 20 + ["blue"] * 20
    for messages in (row["messages"] for row in rows):
        assert [message["role"] for message in messages] == ["system", "user", "assistant"]
        assert card_named(messages, messages[2:]) == max(cards_in(messages[1]["content"]))
    # TRL takes its loss on the answer alone only if the row has these two columns.
    assert all((row["prompt"], row["completion"]) == (row["messages"][:2], row["messages"][2:]) for row in rows)


def test_a_preference_sets_the_best_move_against_any_of_the_mistakes(tmp_path):
    places = set()
    for row in written(tmp_path, "preference"):
        cards = sorted(cards_in(row["prompt"][1]["content"]))
        assert card_named(row["prompt"], row["chosen"]) == cards[2]
        places.add(cards.index(card_named(row["prompt"], row["rejected"])))
    assert places == {0, 1}


def test_parquet_holds_what_json_lines_do_and_a_higher_count_only_adds(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_ROWS_AT_ONCE", 7)
    path = tmp_path / "new folder" / "rows.parquet"
    ended = cli.feltbench("questions", "red", "--seed", "mine", "--questions", 30, "--format", "prompts", "-o", path)
    assert (ended.status, ended.out) == (0, f"Wrote 30 questions to {path}\n")
    assert pyarrow.parquet.read_table(path).to_pylist()[:20] == written(tmp_path, "prompts")
    assert written(tmp_path, "prompts", seed="other") != written(tmp_path, "prompts")


def test_no_position_of_the_standard_exam_is_written_though_other_seeds_deal_it(tmp_path):
    def positions(rows):
        return {row["prompt"][1]["content"] for row in rows}

    standard = positions(supply.prompt_rows("red", 200, None))
    assert standard & positions(supply.prompt_rows("red", 100, "mine"))
    rows = written(tmp_path, "prompts", 100)
    assert len(positions(rows)) == len({row["id"] for row in rows}) == 100
    assert not standard & positions(rows)


def test_a_position_is_known_again_under_another_random_number():
    exam = load_exam("red")
    (question,) = exam.questions("seed", 0)
    disguised = Question("other", question.decision, {"cards": "0.37"}, question.answers[::-1])
    assert supply._marks(exam, question) & supply._marks(exam, disguised)


@pytest.mark.slow
def test_an_exam_with_no_other_positions_is_an_error_and_an_older_file_is_kept(tmp_path, monkeypatch):
    before = written(tmp_path, "sft")
    only = load_exam("red").questions("seed", 0)
    monkeypatch.setattr(HighCard, "questions", lambda *_: only)
    with pytest.raises(feltbench.InputError, match="too few positions"):
        written(tmp_path, "sft", 2000)
    (kept,) = tmp_path.iterdir()
    assert [json.loads(line) for line in kept.read_text().splitlines()] == before


def test_the_reward_is_1_at_best_and_0_at_random_and_lowest_when_unusable_with_no_solving(tmp_path, monkeypatch):
    rows = written(tmp_path, "prompts")
    monkeypatch.delattr(HighCard, "questions")
    for row in rows:
        cards = cards_in(row["prompt"][1]["content"])
        rewards = [feltbench.question_reward({"action": place}, row) for place in PLACES]
        assert rewards == pytest.approx([(card - fmean(cards)) / (max(cards) - fmean(cards)) for card in cards])
        for unusable in ("I refuse", "", [], '{"action": "up"}', [{"role": "assistant", "content": None}]):
            assert feltbench.question_reward(unusable, row) == pytest.approx(min(rewards) - 1)


def test_a_completion_may_be_in_any_chat_form_and_a_batch_comes_as_columns(tmp_path):
    (row,) = written(tmp_path, "prompts", 1)
    text = '<think>{"action": "right"}</think> {"action": "left"}'
    message = {"role": "assistant", "content": text}
    forms = [text, message, [message], [{"role": "assistant", "content": [{"type": "text", "text": text}]}]]
    columns = {name: [value] * 4 for name, value in row.items()}
    rewards = feltbench.question_rewards(completions=forms, trainer_state=None, **columns)
    assert rewards == [feltbench.question_reward({"action": "left"}, row)] * 4
    with pytest.raises(feltbench.InputError, match="--format prompts"):
        feltbench.question_reward(text, written(tmp_path, "sft", 1)[0])


@pytest.mark.parametrize(
    "completion",
    [
        '<think>Perhaps {"action": "left"}',
        'Perhaps {"action": "left"}, but let me look at the',
        '{"action": "left"}</think>',
        [{"role": "assistant", "content": [{"type": "reasoning", "text": '{"action": "left"}'}]}],
        [{"role": "assistant", "content": [{"text": '{"action": "left"}', "thought": True}]}],
        [{"role": "assistant", "content": "", "reasoning_content": '{"action": "left"}'}],
        {"type": "reasoning", "content": {"action": "left"}},
        [{"role": "assistant", "content": "Let me run it."}, {"role": "tool", "content": '{"action": "left"}'}],
        '{"action": "left"}<|END_THINKING|><|im_end|>',
        '<|channel|>analysis<|message|>{"action": "left"}<|end|>',
        '<think>Hm.</think>{"action": "left"}<think>',
        '{"action": "left"} {"cards": 3}',
    ],
)
def test_a_draft_in_thinking_earns_nothing(completion, tmp_path):
    (row,) = written(tmp_path, "prompts", 1)
    assert feltbench.question_reward(completion, row) == feltbench.question_reward("I refuse", row)


def test_a_completion_that_ends_with_its_move_is_read_whatever_was_thought(tmp_path):
    (row,) = written(tmp_path, "prompts", 1)
    left, draft = '{"action": "left"}', {"type": "reasoning", "text": '{"action": "right"}'}
    for completion in [
        f"Some words.\n```json\n{left}\n```\n",
        f'Or {{"action": "right"}}?</think><answer>{left}</answer><|im_end|>',
        f"I say **{left}**.",
        f"\\[ \\boxed{{{left}}} \\]",
        f"{left}<\uff5cend\u2581of\u2581sentence\uff5c>",
        f"{left}</s>{'<pad>' * 500}\n",
        [{"role": "assistant", "content": [draft, {"type": "text", "text": left}]}],
        [draft, {"type": "output_text", "text": left}],
    ]:
        assert feltbench.question_reward(completion, row) == feltbench.question_reward(left, row)


def test_a_row_of_release_1_1_names_the_upgrade_step():
    key = '["even",[0,"pick",["left"],{}],{"cards":[1]},[["left",{"action":"left"},1,0.0,1.0]],{},true]'
    with pytest.raises(feltbench.InputError, match=r"1\.1.*feltbench questions"):
        feltbench.question_reward("left", {"game": "red", "answer_key": key})


def test_a_standard_paper_that_release_1_1_wrote_is_named(tmp_path, monkeypatch):
    (paper := tmp_path / "paper.xz").write_bytes(lzma.compress(b'["even",[0,"pick",["left"],{}],{},[],{},true]\n'))
    monkeypatch.setattr(HighCard, "standard_file", paper)
    with pytest.raises(feltbench.InputError, match=r"paper\.xz is of an earlier release"):
        written(tmp_path, "sft")


def test_difficulty_is_how_the_rule_of_thumb_fares_and_rows_are_chosen_by_it_and_by_topic(tmp_path, monkeypatch):
    monkeypatch.setattr(HighCard, "simple_bot", "leftmost")
    every = written(tmp_path, "prompts", 60)
    for row in every:
        left, *_ = cards = cards_in(row["prompt"][1]["content"])
        assert row["difficulty"] == ("easy" if left == max(cards) else "medium" if left > fmean(cards) else "hard")
    chosen = written(tmp_path, "prompts", 8, topics="Odd", difficulties=["easy", "medium"])
    assert chosen == [row for row in every if row["topic"] == "odd" and row["difficulty"] != "hard"][:8]


def test_seeds_whose_topic_is_known_and_unwanted_are_not_solved(tmp_path, monkeypatch):
    solved, questions = [], HighCard.questions
    monkeypatch.setattr(HighCard, "topic_at", lambda _, number: ("even", "odd")[number % 2])
    monkeypatch.setattr(HighCard, "questions", lambda *given: solved.append(given[1:]) or questions(*given))
    assert {row["topic"] for row in written(tmp_path, "prompts", 5, topics="odd")} == {"odd"}
    assert {number % 2 for seed, number in solved if seed == seed_from_text("mine", number)} == {1}


@pytest.mark.slow
def test_an_advanced_answer_earns_its_mastery_and_an_unusable_one_less_than_any(tmp_path):
    rows = written(tmp_path, "prompts", 2, (), advanced=True, topics=["the edge of a shoe", "complete-river"])
    assert [row["game"] for row in rows] == ["blackjack"] * 2 + ["holdem"] * 2
    for row in rows:
        assert feltbench.question_reward(json.dumps(Question.from_json(row["answer_key"]).best.move), row) > 0.97
    guess = {"action": "estimate", "edge": 100}
    rewards = [feltbench.question_reward(guess, row) for row in rows[:2]]
    run = feltbench.exam("blackjack", lambda *_: guess, advanced=True, seed="mine", questions=2, out=tmp_path / "run")
    assert 100 * fmean(rewards) == pytest.approx(run.leaderboard()[0].score)
    assert feltbench.question_reward("I refuse", rows[0]) < min(rewards) < 0


@pytest.mark.parametrize(
    "changed, message",
    [
        ({"--seed": None}, "--seed"),
        ({"--seed": " "}, "need a seed"),
        ({"--seed": STANDARD_SEED}, "standard exam's"),
        ({"--format": "prompt"}, "Did you mean 'prompts'"),
        ({"--questions": 0}, "from 1 up"),
        ({"--questions": 100_001}, "up to 100,000"),
        ({"--topic": "evn"}, "Did you mean 'even'"),
        ({"--difficulty": "tough"}, "easy, medium, hard"),
        ({"--difficulty": "hard"}, "no hard questions in the Red exam"),
        ({"-o": "rows.csv"}, ".jsonl or .parquet"),
    ],
)
def test_bad_flags_are_named_and_nothing_is_written(changed, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = {"--seed": "mine", "--format": "sft", "-o": "rows.jsonl"} | changed
    ended = cli.feltbench("questions", "red", *(word for pair in flags.items() if pair[1] is not None for word in pair))
    assert ended.status == 2
    assert message in ended.err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_cluster_writes_the_same_file(tmp_path):
    pytest.importorskip("distributed")
    for name, cluster in (("here.jsonl", None), ("there.jsonl", "local")):
        feltbench.questions(
            "roulette", seed="s", format="preference", questions=12, out=tmp_path / name, cluster=cluster
        )
    assert (tmp_path / "here.jsonl").read_bytes() == (tmp_path / "there.jsonl").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("game", built_in_games())
def test_each_games_rows_can_be_rewarded_and_its_standard_exam_is_never_written(game, tmp_path, monkeypatch):
    # Any seed now deals the standard exam's first two seeds, and only then questions of its own.
    def dealt(text, number):
        return seed_from_text(STANDARD_SEED if number < 2 else text, number)

    monkeypatch.setattr(supply, "seed_from_text", dealt)
    monkeypatch.setattr(LocalWorkers, "_cores", 1)
    for row in written(tmp_path, "prompts", 2, game):
        assert row["seed_number"] >= 2
        question = Question.from_json(row["answer_key"])
        assert feltbench.question_reward(question.best.move, row) == 1
        assert feltbench.question_reward("I refuse", row) < feltbench.question_reward(question.worst.move, row) < 0
