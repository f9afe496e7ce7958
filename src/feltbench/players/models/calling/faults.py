"""This module sorts failed calls into kinds, by their status and by what the provider said."""

import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from feltbench.core.calls import GARBLED, Reply
from feltbench.players.backend import FaultKind
from feltbench.players.models.calling.network import CONNECT_SECONDS

MAX_ERROR_CHARS = 4_000

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits?|funds)|credit balance|(out of|enough|more|available|any) credits"
    r"|billing[_ ](hard[_ ]limit|not[_ ]active|error)|spend(ing)?[_ ]limit|api usage limits|payment required|arrearage"
    r"|exceeded[_ ](your[_ ])?current[_ ]quota|credits are depleted|spending cap|余额不足",
    re.IGNORECASE,
)
# Google and Alibaba word a limit per minute as a spent quota, and only the details tell the two apart.
_PER_DAY = re.compile(r"per[-_ ]?day|daily|limit: 0\b", re.IGNORECASE)
_PER_MINUTE = re.compile(r"per[-_ ]?minute|retryDelay|please retry in|#token-limit", re.IGNORECASE)
_BAD_KEY = re.compile(
    r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ](x-)?api[-_ ]key", re.IGNORECASE
)
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size|limit)|(prompt|input) (is )?too long|maximum (prompt|model) length|max_model_len"
    r"|input token count.*exceeds|exceeded model token limit|range of input length|prompt exceeds max length",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model_not_found|invalid[_ ]model|unknown model|not a valid model|model\b.{0,120}\bnot (found|exist)",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[_ ]?(filter|management policy|policy|exists risk)|data_?inspection_?failed|invalid_prompt"
    r"|(bio|cyber)_policy"
    r"|considered high risk|unsafe or sensitive content",
    re.IGNORECASE,
)
_MODERATED = re.compile(r"requires moderation|flagged_input|SAFETY_CHECK_TYPE")
_WEB_FILTER = re.compile(r"<html|<!doctype|web (content )?filter|firewall", re.IGNORECASE)
_OUT_OF_ROOM = re.compile(r"could not finish the message", re.IGNORECASE)
# The server ran the model, and then found its output looping or malformed.
_GARBLED = re.compile(
    r"token repeat limit|does not match the expected [\w -]+ format|error parsing tool call"
    r"|json_validate_failed|output_parse_failed|tool_use_failed"
)
_SHARED_CONTEXT_FULL = re.compile(r"context size has been exceeded", re.IGNORECASE)
_NO_SYSTEM_ROLE = re.compile(
    r"system\W{0,2} ?(role|message|prompt|instruction)s?\W{0,2} (is |are )?(not |un)(supported|allowed|enabled)"
    r"|(not|n't) (support|accept|allow|take) (the |a )?\W?system"
    r"|(invalid|unknown|unsupported|unexpected) role\W{1,4}system"
    r"|roles must alternate|only user and assistant roles|developer instruction is not",
    re.IGNORECASE,
)
_OVER_MINUTE_LIMIT = re.compile(r"request too large.*(per min|TPM)", re.IGNORECASE | re.DOTALL)
_IN_FLIGHT = re.compile(r"in[-_ ]flight", re.IGNORECASE)
_DAILY_LIMIT = re.compile(r"PerDay|-per-day|per day \([RT]PD\)")
# A gateway lost the server behind it, which may have gone on working.
_GATEWAY_GAVE_UP = (502, 504, 520, 524)
_NEVER_CONNECTED = re.compile(r"ConnectError|ConnectTimeout|ConnectionRefused|NewConnectionError|gaierror|to connect")
_STATUS_WORDS = (
    (r"(?i)rate[-_ ]?limit|too many requests|resource.{0,10}exhausted|quota", 429),
    (r"(?i)NeedsKey|unauthori[sz]ed|authentication|permission denied", 401),
    (r"(?i)time(d )?out", 504),
    (r"(?i)overloaded|unavailable|internal (server )?error|high demand", 503),
)
_REFUSAL = re.compile(r"support|invalid (value|argument|request)|must be|too large|schema|temperature", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"""(?:retryDelay['"]:\s*['"]|(?:try again|retry) in )(\d+(?:\.\d+)?)(ms|s)\b""")


class ProviderError(Exception):
    """This is a failed call in the provider's words, which may hold a key. It is made a `Fault` before it is shown."""

    def __init__(
        self,
        kind: FaultKind,
        said: str,
        status: int | None = None,
        retry_after: float | None = None,
        *,
        field: str = "",
        advice: str | None = None,
        dropped: bool = False,
    ) -> None:
        super().__init__(kind)
        self.kind: FaultKind = kind
        self.said = said[:MAX_ERROR_CHARS]
        self.status = status
        self.retry_after = retry_after
        self.advice = advice
        """This says what to do, where the usual advice for its kind would mislead."""
        self.dropped = dropped
        """The connection was lost while the model may have been at work."""
        self.may_be_billed = dropped or kind in ("timeout", "broken_reply")
        self.complaint = f"{field} {self.said}"
        """This adds the field of the request that was blamed, which some providers name apart from their message."""

    def as_reply(self) -> Reply | None:
        """Return the model's outcome, where a provider reports one with the status of an error."""
        if self.status == 400 and _OUT_OF_ROOM.search(self.said):
            return Reply("", truncated=True, finish_reason="length")
        return None


class Filtered(ProviderError):
    """The provider's content filter stopped the call. That is a refusal, and no fault."""

    def as_reply(self) -> Reply:
        return Reply("", finish_reason="content_filter", refusal=self.said or "content_filter")


class Garbled(ProviderError):
    """The server gave up on what the model wrote. That is the model's failure, and no fault."""

    def as_reply(self) -> Reply:
        return Reply("", finish_reason=GARBLED)


class Unfinished(ProviderError):
    """A response ended in due form, but its reply has no ending. If that recurs, it may be the model's doing."""

    def __init__(self, reply: Reply, *, streamed: bool) -> None:
        said = (
            "the stream ended before the reply did" if streamed else "the response has no finish reason and no answer"
        )
        super().__init__("broken_reply", said, dropped=streamed)
        self.reply = reply


def http_failure(status: int, body: object, headers: Mapping[str, str] | None = None) -> ProviderError:
    """Return the failure that a response reports. `body` is its text, or its JSON."""
    text = (body if isinstance(body, str) else json.dumps(body, ensure_ascii=False, default=str))[: 5 * MAX_ERROR_CHARS]
    error = _error_object(body)
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    said, wait = _words(error) or text, _retry_after(headers, text)
    if status < 400 and "location" in headers:
        return ProviderError("not_found", f"it redirects to {headers['location']}", status)
    if status in (400, 403, 451) and _WEB_FILTER.search(text) and (status != 400 or _FILTERED.search(text)):
        advice = "A proxy or firewall on the way may be blocking the request. Have it let this address through."
        return ProviderError("auth", re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", said), status, advice=advice)
    if error and ((status == 400 and _FILTERED.search(text)) or (status == 403 and _MODERATED.search(text))):
        return Filtered("bad_request", said, status)
    if _GARBLED.search(text):
        return Garbled("broken_reply", said, status)
    if _SHARED_CONTEXT_FULL.search(text):
        advice = "Its slots share one context. If this lasts, lower --concurrency, or raise the server's --ctx-size."
        return ProviderError("rate_limit", said, status, advice=advice)
    if _NO_SYSTEM_ROLE.search(text):
        advice = "To put the rules in the user's turn, add --no-system-message, or set system_message: false."
        return ProviderError("bad_request", said, status, advice=advice)
    if _OVER_MINUTE_LIMIT.search(text):
        advice = "Its limit on tokens a minute counts max_tokens. Lower --max-tokens, or raise the limit."
        return ProviderError("quota", said, status, advice=advice)
    kind = "rate_limit" if status == 402 and (wait is not None or _IN_FLIGHT.search(text)) else _kind(status, text)
    return ProviderError(
        kind, said, status, wait, field=str(error.get("param") or ""), dropped=status in _GATEWAY_GAVE_UP
    )


def body_failure(body: object) -> ProviderError:
    """Return the failure in a response with status 200. One that names no other status mostly passes."""
    code = str(_error_object(body).get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        failure = http_failure(int(code), body)
        failure.dropped = failure.may_be_billed = False
        return failure
    failure = http_failure(400, body)
    if failure.as_reply() or failure.advice:
        return failure
    lasting = failure.kind in ("quota", "auth", "context_window")
    return ProviderError(failure.kind if lasting else "broken_reply", failure.said, 200, failure.retry_after)


def causes(error: BaseException) -> list[BaseException]:
    """Return the error, then what led to it. Libraries wrap each other's errors."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def unreachable(error: BaseException, by_proxy: bool) -> ProviderError:
    """Return the failure of a request that never left."""
    chain = causes(error)
    if by_proxy:
        return ProviderError("unreachable", "the proxy that the environment names let no connection through")
    if any(isinstance(link, ConnectionRefusedError) for link in chain):
        return ProviderError("unreachable", "nothing listens there")
    if any(isinstance(link, TimeoutError) for link in chain):
        return ProviderError("unreachable", f"no connection within {CONNECT_SECONDS} seconds")
    return ProviderError("unreachable", str(chain[-1]) or str(error))


def plugin_failure(error: BaseException) -> ProviderError:
    """Return the failure behind an exception of an `llm` plugin, which may use any HTTP library."""
    chain = causes(error)
    said = str(error) or type(error).__name__
    for link in chain:
        response = getattr(link, "response", None)
        status = getattr(link, "status_code", None) or getattr(response, "status_code", getattr(link, "code", None))
        if isinstance(status, int) and 300 <= status < 600:
            headers = getattr(response, "headers", None) or getattr(link, "headers", None)
            return http_failure(status, getattr(link, "body", None) or said, headers)
    clues = " ".join([*(type(link).__name__ for link in chain), said])
    if _NEVER_CONNECTED.search(clues):
        return ProviderError("unreachable", said)
    failure = http_failure(next((status for words, status in _STATUS_WORDS if re.search(words, clues)), 400), said)
    if failure.as_reply():
        return failure
    is_unclear = failure.kind == "bad_request" and not (failure.advice or _REFUSAL.search(said))
    return ProviderError(
        "broken_reply" if is_unclear else failure.kind, said, None, failure.retry_after, advice=failure.advice
    )


def _kind(status: int, text: str) -> FaultKind:
    if status == 429:
        if _DAILY_LIMIT.search(text) or (_NO_CREDIT.search(text) and _PER_DAY.search(text)):
            return "quota"
        return "quota" if _NO_CREDIT.search(text) and not _PER_MINUTE.search(text) else "rate_limit"
    if status == 498:  # Groq's flex tier is full.
        return "rate_limit"
    if status in (408, 504, 524):
        return "timeout"
    if status == 402 or (status < 500 and _NO_CREDIT.search(text)):
        return "quota"
    if status in (401, 403, 407) or (status == 400 and _BAD_KEY.search(text)):
        return "auth"
    if status == 413 or (status <= 500 and _TOO_LONG.search(text)):
        return "context_window"
    if status >= 500 or status in (409, 425):
        return "server"
    if status < 400 or status in (404, 405, 410) or _NO_MODEL.search(text):
        return "not_found"
    return "bad_request"


def _error_object(body: object) -> Mapping[str, Any]:
    if isinstance(body, str):
        try:
            body = json.loads(body)
        except (ValueError, RecursionError):
            return {}
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    return body["error"] if isinstance(body.get("error"), dict) else body


def _words(error: Mapping[str, Any]) -> str:
    said = error.get("message") or error.get("error") or error.get("detail") or ""
    # OpenRouter's own message is "Provider returned error", and the provider's is kept beside it.
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    return f"{said}: {_words(_error_object(upstream)) or upstream}" if upstream else str(said)


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    if (milliseconds := _seconds(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    if (seconds := _seconds(headers.get("retry-after", ""))) is not None:
        return seconds
    found = _RETRY_DELAY.search(text)
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None


def _seconds(value: str) -> float | None:
    """Return a header's number, or the time left until its date."""
    try:
        seconds = float(value)
    except ValueError:
        try:
            moment = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(seconds, 0.0) if math.isfinite(seconds) else None
