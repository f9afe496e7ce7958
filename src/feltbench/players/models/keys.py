"""API keys are read from the environment, and kept out of everything that is shown or stored."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from feltbench.core.errors import InputError

HIDDEN = "[key]"

# Local servers are given keys such as "x" or "ollama", which are no secret and also occur in ordinary replies.
_SHORTEST_SECRET = 8
_SECRET_HEADER = re.compile("auth|key|token|secret", re.IGNORECASE)
_MASKED_KEY = re.compile(r"[\w-]*\*{3,}[\w-]*")


@dataclass(frozen=True, slots=True, repr=False)
class Access:
    """This holds what lets a player in at its server, and what to do if the server turns it down."""

    key: str | None
    advice: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def secrets(self) -> list[str | None]:
        named = (value for name, value in self.headers.items() if _SECRET_HEADER.search(name))
        return [self.key, *(value.split()[-1] for value in named if value.strip())]


def checked_key(key: str, where: str) -> str:
    """A pasted key often ends in a line break. Anything else that a header cannot carry is refused."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {where} has a line break or a character that no key has. Copy it again.")
    return key


def find_key(variables: Sequence[str]) -> Access:
    """Return access with the key in the first of these variables that is set, or with none."""
    for variable in variables:
        if key := checked_key(os.environ.get(variable, ""), variable):
            return Access(key, f"Check the key in {variable}.")
    return Access(None, "No key was sent: put it in an environment variable, and name that with --key-env or key_env.")


def require_key(variables: Sequence[str], player: str) -> Access:
    """Return the key in the first of these variables that is set, or raise `InputError`."""
    if (access := find_key(variables)).key is not None:
        return access
    # A key with no dashes passes for a variable's name, and people do paste it into key_env.
    looks_like_key = any(len(variable) >= 24 and variable != variable.upper() for variable in variables)
    named = "that its key_env names" if looks_like_key else " or ".join(variables)
    raise InputError(f"{player} needs an API key. Set the environment variable {named}.")


class Scrubber:
    """It takes keys out of what a server sends back."""

    def __init__(self, keys: Iterable[str | None]) -> None:
        self._keys = sorted({key for key in keys if key}, key=len, reverse=True)

    def reply(self, text: str) -> str:
        for key in self._keys:
            if len(key) >= _SHORTEST_SECRET:
                text = text.replace(key, HIDDEN)
        return text

    def error(self, text: str) -> str:
        """Errors also quote short keys, and parts of long ones."""
        text = self.reply(text)
        for key in self._keys:
            if len(key) < _SHORTEST_SECRET:
                text = re.sub(rf"(?<![\w-]){re.escape(key)}(?![\w-])", HIDDEN, text)
            else:
                ends = f"{re.escape(key[:_SHORTEST_SECRET])}|{re.escape(key[-_SHORTEST_SECRET:])}"
                text = re.sub(rf"[\w-]*(?:{ends})[\w-]*", HIDDEN, text)
        return _MASKED_KEY.sub(HIDDEN, text) if self._keys else text
