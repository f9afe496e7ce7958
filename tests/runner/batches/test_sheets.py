"""Answer sheets, as whoever answers them sees them."""

import json
import random

import pytest

import feltbench
from tests.support import cli, quiz
from tests.support.runs import rows_of, sql

SEED = "a private seed"


def exam(folder, *flags, games=("red",), questions=12):
    return cli.feltbench(
        "exam", *games, "-p", "sheet:lab", "--seed", SEED, "--questions", questions, "-o", folder, *flags
    )


def requests(folder):
    lines = (folder / "sheets" / "lab.requests.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def right(request):
    system, asked, *_ = (message["content"] for message in request["body"]["messages"])
    return json.dumps(quiz.player()(system, asked))


def simple(request, text=None):
    return {"custom_id": request["custom_id"], "reply": right(request) if text is None else text}


def as_openai(request, text=None, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text or right(request)}, "finish_reason": finish}
    body = {"model": "lab-7b", "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    response = {"status_code": 200, "request_id": "r", "body": body}
    return {"id": "batch_req", "custom_id": request["custom_id"], "response": response, "error": None}


def hand_in(folder, records, mode="w"):
    with (folder / "sheets" / "lab.replies.jsonl").open(mode, encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def row(folder):
    return rows_of(feltbench.open_run(folder))["sheet:lab"]


@pytest.fixture
def issued(tmp_path):
    ended = exam(tmp_path)
    assert ended.status == 3 and "lab.replies.jsonl" in ended.err.replace("\n", "")
    return requests(tmp_path)


def test_requests_are_in_openais_batch_format_and_stay_the_same_until_answered(tmp_path, issued):
    assert len({request["custom_id"] for request in issued}) == 12
    for request in issued:
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        assert (set(request["body"]), request["body"]["model"]) == ({"model", "messages"}, "lab")
    (tmp_path / "sheets" / "lab.requests.jsonl").unlink()
    assert exam(tmp_path).status == 3 and requests(tmp_path) == issued


def test_ids_and_order_follow_from_nothing_in_the_paper(tmp_path):
    sheets = [exam(tmp_path / name, questions=30).status and requests(tmp_path / name) for name in "ab"]
    ids, prompts = ([[str(request[part]) for request in sheet] for sheet in sheets] for part in ("custom_id", "body"))
    assert not {*ids[0]} & {*ids[1]} and prompts[0] != prompts[1] and sorted(prompts[0]) == sorted(prompts[1])
    secrets = [
        SEED,
        "even",
        "odd",
        *(text for pair in sql(tmp_path / "a", "SELECT id, seed FROM matches") for text in pair),
    ]
    assert not any(secret in json.dumps(sheets[0]) for secret in secrets)


@pytest.mark.parametrize("mode", ["w", "a"])
def test_replies_come_in_either_form_in_any_order_and_in_part(tmp_path, issued, mode):
    random.Random(1).shuffle(issued)
    hand_in(tmp_path, map(simple, issued[:5]))
    assert exam(tmp_path).status == 3
    assert sorted(map(str, requests(tmp_path))) == sorted(map(str, issued[5:]))
    hand_in(tmp_path, map(as_openai, issued[5:]), mode)
    assert [exam(tmp_path).status for _ in range(2)] == [0, 0] and requests(tmp_path) == []
    assert (row(tmp_path).score, row(tmp_path).calls, row(tmp_path).cost_usd) == (100, 12, None)
    assert cli.feltbench("verify", tmp_path).status == 0


def test_unusable_answers_go_out_again_with_the_reason_and_failed_requests_stay_open(tmp_path, issued):
    failed = {"custom_id": issued[2]["custom_id"], "response": {"status_code": 400}, "error": "No such model."}
    hand_in(tmp_path, [simple(issued[0], "Hmm."), as_openai(issued[1], "Let me", "length"), failed])
    hand_in(tmp_path, map(simple, issued[3:]), "a")
    ended = exam(tmp_path)
    assert ended.status == 3 and "first on line 3" in " ".join(ended.err.split())
    again = [request for request in requests(tmp_path) if request != issued[2]]
    assert len(requests(tmp_path)) == 3 and [len(request["body"]["messages"]) for request in again] == [4, 4]
    hand_in(tmp_path, map(simple, requests(tmp_path)), "a")
    assert exam(tmp_path).status == 0
    assert (row(tmp_path).score, row(tmp_path).failures) == (100, {"truncated": 1, "unparsable": 1})


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (lambda first: json.dumps({"custom_id": "nobody", "reply": "x"}), "has the id 'nobody'"),
        (lambda first: json.dumps(simple(first, "another")), "differs from the one on line 1"),
        (lambda first: json.dumps(first), 'no "reply"'),
        (lambda first: json.dumps(simple(first))[:-9], "not a whole JSON object"),
        (lambda first: json.dumps(simple(first) | {"cost_usd": -1}), "cost_usd"),
        (lambda first: '{"reply": "x"}', 'no "custom_id"'),
        (lambda first: "7", "must be a JSON object"),
    ],
)
@pytest.mark.slow
def test_a_bad_line_is_named_and_nothing_is_lost(tmp_path, issued, bad, said):
    lines, path = [json.dumps(simple(request)) for request in issued], tmp_path / "sheets" / "lab.replies.jsonl"
    path.write_text(text := "\n".join([*lines[:3], bad(issued[0]), *lines[3:]]), encoding="utf-8")
    ended = exam(tmp_path)
    assert ended.status == 2 and "lab.replies.jsonl, line 4: " in ended.err and said in ended.err
    assert (path.read_text(encoding="utf-8"), requests(tmp_path)) == (text, issued)
    path.write_text("\n".join([*lines, lines[0]]), encoding="utf-8")
    assert exam(tmp_path).status == 0 and row(tmp_path).calls == 12


def test_an_answer_that_was_read_cannot_be_changed(tmp_path, issued):
    hand_in(tmp_path, [simple(issued[0], '{"action": "left"}')])
    exam(tmp_path)
    hand_in(tmp_path, [simple(issued[0], '{"action": "right"}')])
    assert "line 1: This reply" in exam(tmp_path).err


def test_a_file_as_people_save_it_gives_the_same_result(tmp_path, issued):
    records = [{"custom_id": each["custom_id"], "reply": json.loads(right(each)), "note": "\u2028"} for each in issued]
    text = "\r\n\r\n".join(json.dumps(record, indent=2, ensure_ascii=False) for record in records)
    (tmp_path / "sheets" / "lab.replies.jsonl").write_bytes(text.encode("utf-8-sig"))
    assert exam(tmp_path).status == 0 and row(tmp_path).score == 100


@pytest.mark.slow
def test_one_sheet_holds_the_open_requests_of_several_commands(tmp_path, issued):
    exam(tmp_path, games=["blue"])
    assert len(requests(tmp_path)) == 24
    hand_in(tmp_path, map(simple, requests(tmp_path)))
    assert exam(tmp_path).status == 0
    hand_in(tmp_path, [])
    assert exam(tmp_path, games=["blue"]).status == 0


def test_a_sheet_shares_a_command_with_direct_players_and_is_marked_as_self_reported(tmp_path, stand_in):
    others = ("-p", f"m@{stand_in.url}", "-p", "bot:random", "--budget", 1, "--price", "m=1/1", "--concurrency", 2)
    assert (exam(tmp_path, *others).status, stand_in.count, len(requests(tmp_path))) == (3, 12, 12)
    hand_in(tmp_path, (simple(request) | {"cost_usd": 0.25, "output_tokens": 7} for request in requests(tmp_path)))
    ended = exam(tmp_path, *others)
    assert (ended.status, stand_in.count) == (0, 12) and "self-reported" in ended.out
    assert (row(tmp_path).cost_usd, row(tmp_path).output_tokens) == (3, 84)
    marks = {each["player"]: each["self_reported"] for each in cli.feltbench("leaderboard", tmp_path, "--json").json}
    assert marks == {"sheet:lab": True, "m": False, "bot:random": False}


def test_the_settings_that_were_given_go_into_each_request(tmp_path):
    exam(tmp_path, "--max-tokens", 900, "--temperature", 0, "--structured")
    body = requests(tmp_path)[0]["body"]
    assert (body["max_completion_tokens"], body["temperature"], body["response_format"]["type"]) == (
        900,
        0,
        "json_schema",
    )


def test_a_merged_run_takes_the_replies_to_its_sources_requests(tmp_path, issued):
    feltbench.merge([tmp_path], merged := tmp_path / "merged")
    assert exam(merged).status == 3 and requests(merged) == issued
    hand_in(merged, map(simple, issued))
    assert exam(merged).status == 0


@pytest.mark.parametrize("arguments", [("run", "roulette", "-p", "sheet:lab"), ("exam", "red", "-p", "sheet:../up")])
def test_a_match_or_a_name_that_is_a_path_is_refused(tmp_path, arguments):
    assert cli.feltbench(*arguments, "-o", tmp_path / "run").status == 2 and not (tmp_path / "run").exists()
