"""Headless Chromium and Firefox, a running `feltbench serve`, and small runs for them to show."""

import asyncio
import http.client
import json
import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from feltbench import api
from feltbench.web import serve

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_FIREFOX_SETTINGS = {"network.dns.disabled": True, "ui.prefersReducedMotion": 1, "ui.systemUsesDarkTheme": 0}

BROWSERS = ("chromium", "firefox")


@contextmanager
def launched(name):
    """While this is open its thread has a running event loop, so keep it to one module and use `play_run`."""
    path = next(filter(None, map(shutil.which, (name, f"{name}-browser", f"{name}-esr"))), None)
    if path is None:
        pytest.skip(f"there is no {name} on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if name == "chromium":
            browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET, "--no-first-run"])
        else:
            # This channel drives an unpatched Firefox, over WebDriver BiDi.
            settings = {"channel": "moz-firefox", "firefox_user_prefs": _FIREFOX_SETTINGS}
            browser = playwright.firefox.launch(executable_path=path, **settings)
        yield browser
        browser.close()


@contextmanager
def clean_page(browser, expected=(), **settings):
    """A page that must end with no console error but those `expected`, and must load nothing from outside.

    Firefox ignores the settings for media features: it always has reduced motion, and is light.
    """
    context = browser.new_context(**{"reduced_motion": "reduce", **settings})
    page, problems = context.new_page(), []

    def note_request(request):
        if not request.url.startswith(("file:", "http://127.0.0.1:")):
            problems.append(f"loaded {request.url}")

    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", note_request)
    try:
        yield page
    finally:
        context.close()
    assert [problem for problem in problems if not any(part in problem for part in expected)] == []


def off_the_loop(function, *arguments, **keywords):
    """On a thread of its own, since the browser's has an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments, **keywords).result()


def play_run(folder, games, players, **arguments):
    return off_the_loop(api.run, games, players, out=folder, **{"seed": "site", **arguments})


def script_data(text):
    """What a replay's script hands to the page."""
    return json.loads(text[text.index('",', text.index("Felt.receive(")) + 2 : text.rindex(")")])


class Served:
    """`serve` on a thread. `heard` keeps the text of every response that `ask` got."""

    def __init__(self, folder, **settings):
        self._folder, self._settings = folder, settings
        self.heard = []

    def __enter__(self):
        ready = Future()

        async def until_cancelled():
            self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
            try:
                with suppress(asyncio.CancelledError):
                    await serve(self._folder, on_ready=ready.set_result, **self._settings)
            except Exception as error:
                ready.set_exception(error)

        self._thread = threading.Thread(target=lambda: asyncio.run(until_cancelled()), daemon=True)
        self._thread.start()
        self.url = ready.result(60)
        self.root, _, self.token = self.url.partition("/#token=")
        self.port = urlsplit(self.root).port
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(60)
        assert not self._thread.is_alive(), "the server did not stop"

    def ask(self, path, body=None, **headers):
        """The status and the text. A body makes it a POST."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        try:
            connection.request("GET" if body is None else "POST", path, data, headers)
            response = connection.getresponse()
            self.heard.append(response.read().decode())
        finally:
            connection.close()
        self.headers = response.headers
        return response.status, self.heard[-1]

    def act(self, action, **body):
        """Do something at the table, and return its state once play has come to rest."""
        status, text = self.ask(f"/table/{action}", body)
        assert status == 200, text
        return self.at_rest()

    def at_rest(self):
        state = json.loads(self.ask("/table")[1])
        while state["status"] in ("waiting", "leaving"):
            state = json.loads(self.ask(f"/table?after={state['stamp']}")[1])
        return state
