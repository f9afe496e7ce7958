"""A YAML file is read as a tree that remembers its lines, so that an error can point at one."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from feltbench.core.errors import InputError, unknown_name
from feltbench.core.parsing import read_word
from feltbench.core.text import read_file

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""Values are counted with every alias expanded."""

# YAML forbids the tabs that editors insert, and misreads the no-break spaces and code fences of a pasted page.
_UNTIDY = re.compile(
    r"^(?P<fence>```\w*)$"
    r"|^ *(?P<indent>[\t\xa0][ \t\xa0]*)"
    r"|(?P<gap>(?<=[:,-])[\t\xa0]+|(?<![\t\xa0])[\t\xa0]+(?=#|$))",
    re.MULTILINE,
)
UNFILLED = re.compile(
    r"\$\{[^}]*\}|\$\([^)]*\)|\{\{.*\}\}|^\$[A-Za-z_]\w*$|\$[A-Z_][A-Z0-9_]{2,}\b|\$[Ee]nv:\w+|%[A-Za-z_]\w{2,}%"
)
"""This finds a variable as a shell or a CI service writes it."""
NOT_FILLED_IN = "Variables are not filled in here. Write the value, or give it as a flag."

_BLOCK_HEADER = re.compile(r".*(?:\n( *))*")
_CURLY_QUOTED = re.compile(r"[“”](.*)[“”]|[\u2018\u2019](.*)[\u2018\u2019]")


@dataclass(frozen=True)
class YamlEntry:
    """An entry is one value. Scalars stay text, since YAML would read the seed 010 as 8 and `no` as false."""

    path: Path
    key: str
    line: int
    node: yaml.Node

    def error(self, message: object) -> InputError:
        return InputError(f"{self.path}, line {self.line}{self.key and f', at {self.key}'}: {message}")

    @property
    def is_empty(self) -> bool:
        return self.node.tag.endswith(":null")

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def is_blank(self) -> bool:
        """Say whether nothing at all is written, as when a script fills in a variable that was not set."""
        return self.is_scalar and not self.node.value.strip()

    def text(self) -> str:
        if not self.is_scalar or self.is_empty:
            raise self.error("Expected a single value.")
        if not self.node.tag.startswith("tag:yaml.org,"):
            raise self.error(NOT_FILLED_IN)
        curly = _CURLY_QUOTED.fullmatch(self.node.value)
        return str(curly[1] or curly[2] or "" if curly else self.node.value)

    def items(self) -> list["YamlEntry"]:
        """Return the members of a list. A lone value counts as a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [] if self.is_empty else [self]
        return [YamlEntry(self.path, self.key, node.start_mark.line + 1, node) for node in self.node.value]

    def fields(self, known: list[str] | None = None) -> dict[str, "YamlEntry"]:
        """Return the members of a mapping, with those that it merges by `<<`. One that says `null` is left out."""
        if self.is_empty:
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("Expected lines of the form key: value.")
        merged: dict[str, YamlEntry] = {}
        own: dict[str, YamlEntry] = {}
        for key_node, node in self.node.value:
            line = key_node.start_mark.line + 1
            name = read_word(YamlEntry(self.path, self.key, line, key_node).text())
            entry = YamlEntry(self.path, f"{self.key}.{name}".lstrip("."), line, node)
            if name == "<<":
                for base in entry.items():
                    merged = base.fields(known) | merged
            elif name in own:
                raise entry.error(f"This key was already given on line {own[name].line}.")
            elif known is not None and name not in known:
                raise entry.error(unknown_name("key", name, known))
            else:
                own[name] = entry
        return {name: entry for name, entry in (merged | own).items() if entry.is_blank or not entry.is_empty}

    def value(self) -> Any:
        """Return text, a list of values, or a mapping with YAML's own types, which is meant for a provider's API."""
        if self.is_blank:
            raise self.error("This has no value. Give one, or delete the line.")
        if self.is_scalar:
            text = self.text()
            if UNFILLED.fullmatch(text):
                raise self.error(NOT_FILLED_IN)
            return text
        if isinstance(self.node, yaml.SequenceNode):
            return [item.value() for item in self.items()]
        try:
            return yaml.SafeLoader("").construct_document(self.node)
        except (yaml.YAMLError, ValueError):
            raise self.error("This is not plain data.") from None


def _check_size(path: Path, text: str) -> None:
    """Check the size before any tree is built, since a few nested aliases can stand for billions of values."""
    total = 0
    sizes: dict[str, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.AliasEvent):
            is_recursive = any(anchor == event.anchor for anchor, _ in open_collections)
            total += MAX_VALUES + 1 if is_recursive else sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor or ""] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            total += 1
        if total > MAX_VALUES or len(open_collections) > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            limit = f"{MAX_VALUES:,} values, aliases expanded" if total > MAX_VALUES else f"{MAX_DEPTH} levels"
            raise InputError(f"{path}, line {line}: This is past the limit of {limit}.")


def _quotations(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield each quoted or block scalar's start and end, and the column at which its lines' text begins."""
    for token in yaml.scan(text, yaml.SafeLoader):
        if isinstance(token, yaml.ScalarToken) and not token.plain:
            start, end = token.start_mark.index, token.end_mark.index
            header = _BLOCK_HEADER.match(text, start, end) if token.style in ("|", ">") else None
            yield (header.end() - 1, end, len(header[1] or "")) if header else (start, end, 0)


def _tidied(text: str, quotations: list[tuple[int, int, int]]) -> str:
    """`quotations` are left as they are. Their places are those in the text with all of it tidied."""
    growth = 0

    def tidy(found: re.Match[str]) -> str:
        nonlocal growth
        kind = found.lastgroup or ""
        neat = {"fence": "", "gap": " "}.get(kind, found[0].replace("\xa0", " ").expandtabs(2))
        place, growth = found.start(kind) + growth, growth + len(neat) - len(found[0])
        if earlier := bisect(quotations, (place,)):
            _, end, margin = quotations[earlier - 1]
            if place < end and (kind == "gap" or found.start(kind) - found.start() >= margin):
                return found[0]
        return neat

    return _UNTIDY.sub(tidy, text)


class _Decoder(yaml.reader.Reader):
    def check_printable(self, data: str) -> None:
        """Leave this check to the parser, which is given text, so that its position can be turned into a line."""


def _read_text(path: Path) -> str:
    data = read_file(path, MAX_BYTES)
    try:
        text = _Decoder(data).buffer
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").removesuffix("\0"))


def read_yaml(path: Path) -> YamlEntry:
    written = _read_text(path)
    text = _tidied(written, [])
    try:
        _check_size(path, text)
        root = yaml.compose(_tidied(written, list(_quotations(text))), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        # The line itself is not quoted, in case a key was pasted into it.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        begun = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(f"{path}, line {line}: This is not valid YAML: {error.problem}{begun}.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: There is a control character here. Save the file as UTF-8.") from None
    if root is None:
        raise InputError(f"{path} is empty.")
    return YamlEntry(path, "", 1, root)
