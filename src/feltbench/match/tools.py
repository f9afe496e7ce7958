"""A model can be offered one tool, `python`. What it is told of the tool, and the tool's limits, are fixed here."""

import json

from feltbench.core.calls import Tool, ToolCall
from feltbench.core.errors import brief

SECONDS = 20
MEGABYTES = 256
OUTPUT_CHARS = 10_000
CALLS = 20
"""A player may run code this many times for one decision."""

PYTHON = Tool(
    "python",
    "Run Python code and return what it prints. Each call starts afresh, so no variable or function is kept. "
    "There are no files, network, environment or input. This is a subset of Python, and slower than CPython. "
    "You can import math, random, statistics, decimal, itertools, functools, collections, bisect, copy, re, json, "
    "dataclasses, typing and time. There is no numpy, scipy, fractions, heapq, operator, string or enum. "
    "It lacks yield, the del statement, and decorators on methods such as @property and @staticmethod. "
    f"A call may use {SECONDS} seconds and {MEGABYTES} MB, and print {OUTPUT_CHARS:,} characters. "
    f"You may make {CALLS} calls for one decision.",
    {
        "type": "object",
        "properties": {"code": {"type": "string", "description": "The program to run."}},
        "required": ["code"],
        "additionalProperties": False,
    },
)
USED_UP = f"You have made the {CALLS} tool calls that one decision allows. Give your answer now."


class BadToolCall(Exception):
    """The call cannot be run, for a reason that the model is told."""


def code_of(call: ToolCall) -> str:
    """Return the program that a call asks for, or raise `BadToolCall`."""
    if call.name != PYTHON.name:
        raise BadToolCall(f"There is no tool {brief(call.name)}. The only tool is {PYTHON.name}.")
    try:
        code = json.loads(call.arguments)["code"]
    except (ValueError, TypeError, KeyError, RecursionError):
        code = None
    if not isinstance(code, str):
        raise BadToolCall('The arguments must be one JSON object, with the program as text under "code".')
    return code.encode(errors="replace").decode()


def shown(call: ToolCall) -> str:
    """Return a call as a reader sees it: its program, or else whatever the model wrote."""
    try:
        return code_of(call)
    except BadToolCall:
        return f"{call.name}({call.arguments})"
