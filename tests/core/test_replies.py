import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feltbench.core.calls import Reply
from feltbench.match.replies.stated import MAX_REPLY_CHARS, NoMove, parse_reply
from feltbench.match.replies.thinking import split_thinking

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.from_regex("[b-z]{1,5}", fullmatch=True), inner),
    max_leaves=8,
)
PROSE = st.text(st.characters(exclude_characters="{<"))
PIECES = [
    "{",
    "}",
    "[",
    "]",
    '"',
    "'",
    "“",
    ":",
    ",",
    "\\",
    "\\u",
    "action",
    "<think>",
    "</think>",
    "1",
    "e",
    " ",
    "\n",
]


def outcome(text, truncated=False):
    try:
        return parse_reply(Reply(text, truncated=truncated))["action"]
    except NoMove as error:
        return error.failure


@given(PROSE, JSON, PROSE, st.booleans())
def test_any_json_object_amid_prose_reads_as_json_does(before, value, after, ascii_only):
    move = {"reasoning": value, "action": "hit"}
    assert parse_reply(Reply(before + json.dumps(move, ensure_ascii=ascii_only) + after)) == move


@given(JSON, st.data())
def test_a_cut_off_object_is_never_completed(value, data):
    text = json.dumps({"action": "hit", "reasoning": value})
    assert outcome(text[: data.draw(st.integers(1, len(text) - 1))]) == "unparsable"


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
def test_any_text_gives_a_move_or_a_class_of_failure(text):
    try:
        assert "action" in parse_reply(Reply(text))
    except NoMove as error:
        assert error.failure in ("empty", "unparsable")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Maybe {"action": "hit"}.</think>{"action": "stand"}', "stand"),
        ('Maybe {"action": "hit"}.</think>', "unparsable"),
        ('{"move": {"action": "stand"}}', "stand"),
        ('{"action": "stand", "instead_of": {"action": "hit"}}', "stand"),
        ("{action: 'stand', sure: True}", "stand"),
        ("{“action”: “stand”}", "stand"),
        ('{"action": "hit", "action": "stand"}', "unparsable"),
        ('{"options": [{"action": "hit"}], "final": {"action": "st', "unparsable"),
        ("{\"reasoning\": \"not {'action': 'hit'} but", "unparsable"),
        ('{"reasoning": "I shall not <think> much", "action": "stand"}', "stand"),
        ('{"action": "hit"} No, wait: {"action": "stand", "reasoning": "since', "unparsable"),
        ('{"action": "bet", "amount": 1,000}', "unparsable"),
        (" \n", "empty"),
    ],
)
def test_forms(text, expected):
    assert outcome(text) == expected


def test_a_reply_that_hit_the_limit_counts_only_if_it_ends_with_its_move():
    assert outcome('```json\n{"action": "hit"}\n', truncated=True) == "hit"
    assert outcome('{"action": "hit"} No, on second thoughts', truncated=True) == "truncated"
    assert outcome("", truncated=True) == "truncated"


@pytest.mark.parametrize("piece", ['{"a":', "{'", "{“", '{"a":[', '{"\\', "{a:1,", "<think>", "{ "])
def test_a_huge_hostile_reply_is_refused(piece):
    assert outcome(piece * (200_000 // len(piece))) == "unparsable"


def test_the_limits_are_named():
    with pytest.raises(NoMove, match="over the limit"):
        parse_reply(Reply(" " * MAX_REPLY_CHARS + '{"action": "hit"}'))
    with pytest.raises(NoMove, match="levels deep"):
        parse_reply(Reply('{"action": "hit", "x": ' + "[" * 5000))


def test_thinking_is_kept_apart():
    assert split_thinking("<think>one</think>a<THINKING>two") == ("a", "one\ntwo")
