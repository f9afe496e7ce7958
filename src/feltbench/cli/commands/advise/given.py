"""Each game's advice declares its flags, and checks those that were given, with these functions."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import typer

from feltbench.core.errors import InputError, brief

Given: TypeAlias = Mapping[str, Any]
"""These are the flags that were given, by their names on the command line, such as `push-fold`."""


def flag(panel: str, metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def check_flags(given: Given, what: str, needed: str, allowed: str = "") -> None:
    """Refuse a missing or stray flag. `needed` and `allowed` are names with spaces between them."""
    if "file" in given and "file" not in needed.split():
        raise InputError(f"Advice for {what} takes no FILE, so it cannot use {brief(given['file'])}.")
    if missing := [f"--{name}" for name in needed.split() if name not in given]:
        raise InputError(f"Advice for {what} needs {', '.join(missing)}.")
    if stray := [f"--{name}" for name in given if name not in f"{needed} {allowed}".split()]:
        raise InputError(f"Advice for {what} does not take {', '.join(stray)}.")
