import pytest

from feltbench.runner import single_match
from tests.support.browser import BROWSERS, Served, clean_page, launched
from tests.web.playing import LAPTOP


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def served(folder):
    with Served(folder) as served:
        yield served


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as browser:
        yield browser


@pytest.fixture
def unopened_page(browser):
    with clean_page(browser, expected=["400 (Bad Request)"], viewport=LAPTOP) as page:
        yield page


@pytest.fixture
def page(served, unopened_page):
    """Its timers run ten times too fast, so that the pause after each move costs little."""
    unopened_page.add_init_script("{ const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 10); }")
    unopened_page.goto(served.url)
    return unopened_page


@pytest.fixture
def deal_from(monkeypatch):
    """Call it to fix the seed of the table's next match."""
    return lambda seed: monkeypatch.setattr(single_match, "random_series", lambda prefix: (f"{prefix}test", [seed]))
