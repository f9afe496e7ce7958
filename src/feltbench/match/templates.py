"""A user's own prompt, as a Jinja template. docs/wordings.md describes it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feltbench.core.errors import InputError


class BrokenTemplate(InputError):
    """A template cannot be filled in, or leaves out the valid actions."""


@lru_cache(maxsize=64)
def _compiled(text: str) -> Template:
    # A template is stored in the run, and `verify` fills in those of other people's runs.
    try:
        return ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(text)
    except TemplateSyntaxError as error:
        raise BrokenTemplate(f"The template is broken at line {error.lineno}: {error.message}") from None


def fill_template(text: str, system: str, values: Mapping[str, Any]) -> tuple[str, str]:
    """The system prompt and the request. The template is the request, and may replace `system` by setting it."""
    template = _compiled(text)
    try:
        filled = template.make_module(dict(values))
        system, request = str(getattr(filled, "system", system)).strip(), str(filled).strip()
    except Exception as error:
        raise BrokenTemplate(f"The template cannot be filled in at {values['game']}: {error}.") from None
    listings = [line for line in request.splitlines() if line.startswith("Valid actions:")]
    if listings != [values["valid_actions"]]:
        raise BrokenTemplate("The template must have {{ valid_actions }} once, on a line of its own.")
    return system, request
