"""A user's own prompt is a Jinja template, which docs/wordings.md describes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import Template, TemplateSyntaxError, nodes

from feltbench.core.errors import InputError
from feltbench.match.template_limits import LimitedJinja, fill

NO_POSITION = "The template leaves the position out. Write {{ position }}, or describe it from {{ observation }}."

_SINGLE_BRACES = re.compile(r"\{\s*(position|rules|formats|reply_format|valid_actions|observation)\b[\w.\[\]'\"]*\s*\}")


class BrokenTemplate(InputError):
    """A template cannot be filled in, or leaves out the position or the valid actions."""


class _Compiled(NamedTuple):
    template: Template
    reads_observation: bool


@lru_cache(maxsize=64)
def _compiled(text: str) -> _Compiled:
    # A template is stored in the run, and `verify` fills in those of other people's runs.
    jinja = LimitedJinja()
    try:
        tree = jinja.parse(text)
        for piece in tree.find_all(nodes.TemplateData):
            if typo := _SINGLE_BRACES.search(piece.data):
                line = piece.lineno + piece.data.count("\n", 0, typo.start())
                raise TemplateSyntaxError(f"{typo[0]} would be sent as it is. Write {{{typo[0]}}}.", line)
        reads_observation = any(name.name == "observation" for name in tree.find_all(nodes.Name))
        return _Compiled(jinja.limited_template(tree), reads_observation)
    except TemplateSyntaxError as error:
        raise BrokenTemplate(f"The template is broken at line {error.lineno}: {error.message}") from None
    except (RecursionError, SyntaxError):
        raise BrokenTemplate("The template is nested too deeply.") from None


def _shows_position(prompt: str, values: Mapping[str, Any]) -> bool:
    """Tell whether most of the position's words are there, since a template may reword or trim it."""
    if values["position"] in prompt:
        return True
    for part in ("rules", "reply_format", "formats"):
        prompt = prompt.replace(values[part], "")
    wanted, shown = (set(re.findall(r"\w+", text.lower())) for text in (values["position"], prompt))
    return 2 * len(wanted & shown) > len(wanted)


def fill_template(text: str, system: str, values: Mapping[str, Any]) -> tuple[str, str]:
    """Return the system prompt and the request. The template is the request, and may replace `system` by setting it."""
    template, reads_observation = _compiled(text)
    try:
        filled = fill(template, values)
        system, request = str(getattr(filled, "system", system)).strip(), str(filled).strip()
    except Exception as error:
        raise BrokenTemplate(f"The template cannot be filled in at {values['game']}: {error}.") from None
    listings = [line for line in request.splitlines() if line.startswith("Valid actions:")]
    if listings != [values["valid_actions"]]:
        raise BrokenTemplate("The template must have {{ valid_actions }} once, on a line of its own.")
    if not reads_observation and not _shows_position(f"{system}\n{request}", values):
        raise BrokenTemplate(NO_POSITION)
    return system, request
