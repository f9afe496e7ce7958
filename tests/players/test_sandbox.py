"""The model's code reaches nothing outside its sandbox, and passing a limit is an error that it reads."""

import asyncio
import json
import re
import socket
from contextlib import AsyncExitStack

import pytest

from feltbench.core.calls import ToolCall
from feltbench.match.tools import OUTPUT_CHARS, PYTHON
from feltbench.players import sandbox
from feltbench.players.spec import parse_player


def run(*programs, name="python", arguments=None):
    async def each():
        async with AsyncExitStack() as stack:
            box = await sandbox.sandbox_for([parse_player("m", {"tools": "python"})], stack)
            return [await box.run(ToolCall("1", name, arguments or json.dumps({"code": code}))) for code in programs]

    return asyncio.run(each())


def test_it_returns_what_is_printed_and_keeps_nothing_between_calls():
    first, second, third = run("x = 6\nprint(x * 7)", "print('so far')\nprint(x)", "1 + 1")
    assert (first.text, first.is_error) == ("42", False)
    assert second.is_error and second.text.startswith("so far\n") and "NameError" in second.text
    assert third.text == "The code printed nothing."


def test_code_cannot_read_or_write_a_file_or_the_environment(tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("the crown jewels")
    monkeypatch.setenv("PLAYER_KEY", "the crown jewels")
    results = run(
        f"print(open({str(secret)!r}).read())",
        f"from pathlib import Path\nprint(Path({str(secret)!r}).read_text())",
        f"open({str(tmp_path / 'new.txt')!r}, 'w').write('x')",
        "import os\nprint(os.environ)",
        "import os\nprint(os.getenv('PLAYER_KEY'))",
    )
    assert all(result.is_error and "jewels" not in result.text for result in results)
    assert list(tmp_path.iterdir()) == [secret]


def test_code_cannot_reach_a_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        port = server.getsockname()[1]
        results = run(
            f"import socket\nsocket.create_connection(('127.0.0.1', {port}))",
            f"import urllib.request\nurllib.request.urlopen('http://127.0.0.1:{port}')",
            f"import asyncio\nawait asyncio.open_connection('127.0.0.1', {port})",
        )
        assert all(result.is_error for result in results)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", "seconds"),
        ("import time\nwhile True: time.sleep(9)", "seconds"),
        ("x = []\nwhile True: x.append('a' * 10**6 + str(len(x)))", "memory"),
        ("print(10 ** 10 ** 9)", "memory"),
        ("while True: print('spam')", "printed characters"),
        ("print('x' * 10**6)", "printed characters"),
        ("def f(): f()\nf()", "RecursionError"),
    ],
)
def test_passing_a_limit_is_an_error_and_the_next_call_runs(code, limit, monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 0.3)
    monkeypatch.setattr(sandbox, "MEGABYTES", 16)
    stopped, following = run(code, "print(1)")
    assert stopped.is_error and limit in stopped.text and len(stopped.text) < OUTPUT_CHARS + 100
    assert following.text == "1"


@pytest.mark.parametrize("call", [{"name": "bash"}, {"arguments": "print(1)"}, {"arguments": '{"code": 3}'}])
def test_a_malformed_call_is_an_error(call):
    assert run("print(1)", **call)[0].is_error


def test_the_same_code_draws_the_same_random_numbers():
    first, second = run(*["import random\nprint(random.random())"] * 2)
    assert first == second


def test_the_description_is_true_of_the_interpreter():
    has, lacks = (
        re.split(", | and | or ", re.search(f"{lead} (.*?)\\.", PYTHON.description)[1])
        for lead in ("You can import", "There is no")
    )
    assert not any(result.is_error for result in run(*(f"import {name}" for name in has)))
    missing = ["def f(): yield", "x = 1\ndel x", "class A:\n  @property\n  def f(self): pass"]
    assert all(result.is_error for result in run(*(f"import {name}" for name in lacks), *missing))
