"""Errors in the words that providers use."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feltbench.players.models.calling.faults import http_failure
from feltbench.players.models.calling.request_settings import EFFORTS, RequestSettings

SPENT = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    ("status", "said", "kind"),
    [
        (429, SPENT, "quota"),
        (429, f"{SPENT} GenerateRequestsPerMinutePerProjectPerModel. Please retry in 31.5s.", "rate_limit"),
        (429, f"{SPENT} GenerateRequestsPerDayPerProjectPerModel. Please retry in 31.5s.", "quota"),
        (429, "Rate limit reached. Add a payment method at platform.openai.com/account/billing.", "rate_limit"),
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 33000.", "quota"),
        (429, "Insufficient balance or no resource package. Please recharge.", "quota"),
        (400, "Your credit balance is too low to access the Anthropic API.", "quota"),
        (402, "Insufficient Balance", "quota"),
        (403, "Your team doesn't have any credits yet.", "quota"),
        (400, "API key not valid. Please pass a valid API key.", "auth"),
        (400, "Incorrect API key provided: xa***yz.", "auth"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "context_window"),
        (400, "request (9001 tokens) exceeds the available context size (8192 tokens)", "context_window"),
        (400, "Your input exceeds the context window of this model.", "context_window"),
        (400, "This model's maximum prompt length is 131072 but the request contains 140000 tokens.", "context_window"),
        (400, "Model Not Exist", "not_found"),
        (400, "Invalid model: mistral-huge", "not_found"),
        (429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 free requests per day", "quota"),
        (429, "Rate limit exceeded: free-models-per-min.", "rate_limit"),
        (402, "This request would exceed your available credits given your current in-flight requests.", "rate_limit"),
        (498, "Flex tier capacity exceeded.", "rate_limit"),
        (413, "Request Entity Too Large", "context_window"),
        (529, "Overloaded", "server"),
        (503, "Loading model", "server"),
        (504, "Gateway Timeout", "timeout"),
        (422, "Field required", "bad_request"),
    ],
)
def test_kinds(status, said, kind):
    failure = http_failure(status, {"error": {"message": said}})
    assert (failure.kind, failure.said) == (kind, said)


def test_groqs_413_is_a_limit_on_tokens_a_minute():
    said = "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 32979, please reduce"
    failure = http_failure(413, {"error": {"message": said, "type": "tokens", "code": "rate_limit_exceeded"}})
    assert failure.kind == "quota"
    assert "tokens a minute counts max_tokens" in failure.advice


def test_retry_after_in_each_of_its_forms():
    def wait(headers, said=""):
        return http_failure(429, said, headers).retry_after

    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=90), usegmt=True)
    assert 60 < wait({"Retry-After": soon}) <= 90
    assert wait({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}) == 0
    assert wait({"retry-after": "2", "retry-after-ms": "1500"}) == 1.5
    assert wait({}, '{"error": {"details": [{"retryDelay": "31s"}]}}') == 31
    assert [wait({"Retry-After": value}) for value in ("", "soon", "nan", "inf", "-5")] == [None] * 4 + [0]


@pytest.mark.parametrize(
    ("said", "limit"),
    [
        ("max_tokens is too large: 32000. This model supports at most 16384 completion tokens.", 16_384),
        ("max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for claude-20241022", 8192),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192),
        ("`max_tokens` must be less than or equal to `16384`", 16_384),
        ("it has a maxOutputTokens value of 32000 but the range is from 1 (inclusive) to 8193 (exclusive).", 8192),
        ("`max_tokens` must be greater than `thinking.budget_tokens`.", None),
    ],
)
def test_a_limit_over_the_maximum_is_lowered_to_it(said, limit):
    adapted = RequestSettings(32_000).after_refusal(said, is_chat=True)
    assert (adapted and adapted.max_tokens) == limit


def test_a_limit_that_crowds_out_the_prompt_gets_half_the_window():
    said = "'max_tokens' is too large: 32000. This model's maximum context length is 16384 tokens."
    assert RequestSettings(32_000).after_overflow(said).max_tokens == 8192
    assert RequestSettings(8192).after_overflow(said) is None
    assert (
        RequestSettings(32_000).after_overflow("maximum context length is 16384 tokens, but your messages have 20000")
        is None
    )


@pytest.mark.parametrize(
    ("asked", "said", "used"),
    [
        ("xhigh", "'reasoning_effort' does not support 'xhigh'. Supported values are: 'low' and 'high'.", "high"),
        ("none", "reasoning.effort 'none' is not supported. Supported values are: 'minimal', 'low'.", "minimal"),
        ("low", "Model grok-4 does not support parameter reasoningEffort.", None),
        ("low", '"llama3.2" does not support thinking', None),
    ],
)
def test_a_refused_effort_becomes_the_nearest_on_offer(asked, said, used):
    assert RequestSettings(500, reasoning_effort=asked).after_refusal(said, is_chat=True).reasoning_effort == used


def test_a_request_quoted_in_an_error_blames_none_of_its_settings():
    said = "Field required. input: {'temperature': 0.7, 'max_tokens': 500, 'reasoning_effort': 'low'} not supported"
    assert RequestSettings(500, 0.7, "low").after_refusal(said, is_chat=True) is None


WORDS = [
    "temperature",
    "max_tokens",
    "max_completion_tokens",
    "unsupported",
    "effort",
    "summary",
    "at most 300",
    *EFFORTS,
]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join), min_size=1, max_size=5),
    st.sampled_from(EFFORTS),
)
def test_adapting_ends_and_never_raises_the_limit(complaints, effort):
    settings = RequestSettings(4096, 0.7, effort, summary=True)
    for complaint in complaints * 20:
        settings = settings.after_refusal(complaint, is_chat=True) or settings
    assert len(settings.notes) <= 4 + len(EFFORTS)
    assert 0 < settings.max_tokens <= 4096
