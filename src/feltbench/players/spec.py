"""This module reads a player as the user names it, with its settings."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike, fspath
from typing import Any, Literal, TypeAlias
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from feltbench.core.errors import InputError, brief
from feltbench.core.options import Options
from feltbench.core.parsing import read_number, read_word
from feltbench.core.records import Entrant, PlayerKind, fingerprint
from feltbench.core.text import printable
from feltbench.match.prompts import STANDARD_WORDING
from feltbench.match.stepper import DEFAULT_RETRIES

PlayerFunction: TypeAlias = Callable[[str, str], Any]
"""It takes the system prompt and the request, and returns reply text or a move, or an awaitable of either."""

_ADDRESS = re.compile(r"@(?=https?://)", re.IGNORECASE)
_COMMAND = re.compile(r"(?:([^=]*)=)?\s*cmd:(.*)", re.IGNORECASE | re.DOTALL)
_SHEET_NAME = re.compile(r"\w[\w.+-]{0,99}")
_ADDRESS_WITHOUT_SCHEME = re.compile(r"@(localhost|[\w.-]+:\d+|[\w-]+(\.[\w-]+)+/|\w+://)")
_AFFECT_ASKING = {"retries", "wording", "instructions"}
_AFFECT_PLAY = {
    "temperature",
    "max_tokens",
    "reasoning_effort",
    "structured",
    "tools",
    "system_message",
    "extra_body",
} | _AFFECT_ASKING


class PlayerSettings(Options):
    """These are a model's settings. One left at None is the provider's default, or ours."""

    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1, le=10_000_000)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    reasoning: bool | None = None
    """This says whether the model thinks before it answers, where its name does not tell."""
    structured: bool = False
    tools: Literal["none", "python"] = "none"
    """With `python`, a model may run code in a sandbox before it answers."""
    system_message: bool = True
    """Without it, the rules begin the user's turn, for a chat template that refuses a system message."""
    stream: bool | None = None
    """By default a provider's replies are streamed, and a server's are not."""
    retries: int = Field(DEFAULT_RETRIES, ge=0, le=100)
    wording: str = STANDARD_WORDING
    """The prompts are in this one of a game's wordings."""
    instructions: str | None = Field(None, max_length=100_000)
    """This text is added to the system prompt."""
    template: str | None = None
    """This names the file of a prompt template."""
    extra_body: dict[str, Any] | None = None
    """These fields are added to each request, for a server's own switches."""
    key_env: str | None = None
    base_url: str | None = None
    """This is another address for a `provider:model`, such as a proxy."""
    price: tuple[float, float] | None = None
    """It is in dollars per million input and output tokens."""
    concurrency: int = Field(8, ge=1, le=10_000)
    timeout: float = Field(7200, gt=0)
    fault_retries: int = Field(6, ge=0, le=1000)
    """A call is sent again this often after a 5xx, a timeout or the like, before play pauses."""
    display_name: str = Field("", max_length=200)

    @field_validator("price", mode="before")
    @classmethod
    def _read_price(cls, value: Any) -> tuple[float, float] | None:
        if value is None:
            return None
        parts = value.split("/") if isinstance(value, str) else value
        if not isinstance(parts, list | tuple) or len(parts) != 2:
            raise ValueError("write it as IN/OUT, in dollars per million tokens, such as 1.25/10")
        price_in, price_out = map(read_number, parts)
        if min(price_in, price_out) < 0:
            raise ValueError("a price cannot be negative")
        return price_in, price_out

    @field_validator("tools", mode="before")
    @classmethod
    def _listed_tool(cls, value: Any) -> Any:
        return (*value, "none")[0] if isinstance(value, list | tuple) and len(value) < 2 else value

    @field_validator("wording")
    @classmethod
    def _wording_as_a_word(cls, value: str) -> str:
        return read_word(value)

    @field_validator("template", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return fspath(value) if isinstance(value, PathLike) else value

    @field_validator("key_env")
    @classmethod
    def _not_a_key(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", value):
            raise ValueError("it takes the name of an environment variable, never the key itself")
        return value

    @field_validator("base_url")
    @classmethod
    def _usable_address(cls, value: str | None) -> str | None:
        return value and _checked_url(value)


def _checked_url(url: str) -> str:
    """Errors here do not repeat the address, which may hold a secret."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("A server's address looks like http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError("A server's address cannot hold a key or a query. Name the key's variable with key_env.")
    return url.rstrip("/").removesuffix("/chat/completions")


@dataclass(frozen=True)
class PlayerSpec:
    name: str
    source: str
    """This is the text as typed, less any label and address."""
    kind: PlayerKind
    url: str | None = None
    """Only `MODEL@URL` has one."""
    settings: PlayerSettings = field(default_factory=PlayerSettings)
    function: PlayerFunction | None = None
    command: str | None = field(default=None, repr=False)
    """A run stores only a hash of this, since it may hold a key."""
    template_text: str | None = None
    affordable_limit: int | None = None
    """A small budget lowers the default reply limit to this."""
    raises_default_limit: bool = False
    """Its `max_tokens` continues a stored player that had the default limit, and so is no part of who it is."""

    @property
    def bot(self) -> str:
        return self.source.removeprefix("bot:")

    @property
    def sheet(self) -> str:
        return self.source.removeprefix("sheet:")

    @property
    def is_called(self) -> bool:
        """Return whether the player is sent prompts, as all but bots and people are."""
        return self.kind not in ("bot", "human")

    @property
    def has_tools(self) -> bool:
        return self.kind in ("model", "sheet") and self.settings.tools != "none"

    @cached_property
    def key(self) -> str:
        """Return the name under which a run stores this player."""
        return self.entrant().key

    def entrant(self) -> Entrant:
        """The address is no part of who a player is, so a run resumes when its server moves."""
        affect_play = _AFFECT_PLAY if self.kind in ("model", "sheet") else _AFFECT_ASKING if self.is_called else set()
        settings = self.settings.model_dump(mode="json", include=affect_play, exclude_defaults=True)
        if self.raises_default_limit:
            del settings["max_tokens"]
        if affect_play and self.template_text:
            settings["template"] = self.template_text
        return Entrant(self.name, self.source, self.kind, settings, self.settings.display_name)


def checked_name(name: str) -> str:
    if not 0 < len(name) <= 200 or printable(name) != name or "\n" in name:
        raise InputError(f"The player name {brief(name)} must be 1 to 200 characters, with no control codes.")
    return name


def _command_player(label: str | None, command: str, settings: PlayerSettings) -> PlayerSpec:
    if not command or "\0" in command:
        raise InputError("Write a command as NAME=cmd:COMMAND, such as 'agent=cmd:python /path/to/agent.py'.")
    source = f"cmd:{fingerprint(command)[:8]}"
    name = source if label is None else checked_name(label.strip())
    return PlayerSpec(name, source, "command", settings=settings, command=command)


def parse_player(text: str, settings: Mapping[str, Any] | None = None, *, may_run: bool = False) -> PlayerSpec:
    """Read `[LABEL=]bot:NAME`, `human`, `provider:model`, `MODEL@URL`, `sheet:NAME` or a name known to `llm`.

    `cmd:COMMAND` runs a program, so it needs `may_run`, which is only for text from the command line or from Python.

    >>> parse_player("small=smol@http://127.0.0.1:8080/v1").name
    'small'
    """
    chosen = PlayerSettings.read(settings or {}, "player setting")
    if found := _COMMAND.fullmatch(text.strip()):
        if not may_run:
            raise InputError("A cmd: player runs a program, so it can be named only with -p, or in Python.")
        return _command_player(found[1], found[2].strip(), chosen)
    head, *address = _ADDRESS.split(text.strip(), maxsplit=1)
    if not address and (_ADDRESS_WITHOUT_SCHEME.search(head) or "://" in head):
        raise InputError("Write a server's model as MODEL@URL, such as smol@http://127.0.0.1:8080/v1.")
    label, labelled, source = (part.strip() for part in head.rpartition("="))
    if not source:
        raise InputError(f"The player {brief(head)} names no bot or model. Try bot:random or openai:gpt-6.1-sol.")
    kind: PlayerKind = "model"
    if not address and source.lower() == "human":
        kind, source = "human", "human"
    elif not address and source.lower().startswith("bot:"):
        kind, source = "bot", source.lower()
    elif not address and source.lower().startswith("sheet:"):
        if not _SHEET_NAME.fullmatch(sheet := source.partition(":")[2].strip()):
            raise InputError(f"The sheet {brief(sheet)} names its files, so it takes only letters, digits and . _ + -")
        kind, source = "sheet", f"sheet:{sheet}"
    name = checked_name(label if labelled else source)
    url = _checked_url(address[0]) if address else None
    return PlayerSpec(name, source, kind, url, chosen)
