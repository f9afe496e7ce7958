"""This module turns data into pages and scripts, in which all text stays text."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from feltbench.analysis import formatting
from feltbench.core.display.exhibits import Exhibit
from feltbench.core.text import printable
from feltbench.report import addresses, display, exhibits

# Matplotlib styles its SVG inline. Some browsers do not count a file on disk as 'self'.
POLICY = (
    "default-src 'none'; script-src 'self' file:; style-src 'self' file: 'unsafe-inline'; img-src 'self' file:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)


def _spelled_out(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("feltbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_spelled_out,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(addresses=addresses, display=display, exhibits=exhibits, text=formatting)
    templates.globals.update(POLICY=POLICY)
    return templates


def exhibit_html(exhibit: Exhibit) -> str:
    """Render a figure with its title and note, for a page that has exhibits.css and exhibits.js."""
    macros: Any = environment().get_template("exhibits.html").module
    return str(macros.captioned(exhibits.shown(exhibit))).strip()


def data_script(name: str, data: Any) -> str:
    """A page opened from disk may not fetch data, but may load a script that hands it over."""
    text = json.dumps(data, separators=(",", ":"), check_circular=False).replace("<", "\\u003c")
    return f"Felt.receive({json.dumps(name)},{text});\n"


@cache
def assets(package: str) -> dict[str, str]:
    """Return the styles, scripts and icon of a package, by their paths among the pages."""
    found = (
        file for file in files(package).joinpath("assets").iterdir() if file.name.endswith((".css", ".js", ".svg"))
    )
    return {f"assets/{file.name}": file.read_text(encoding="utf-8") for file in found}
