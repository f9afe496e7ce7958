import gc
import os
from importlib.metadata import EntryPoint

import pytest
from hypothesis import settings

from feltbench.core import Game, Grader, registry
from feltbench.games.deal import Deal
from feltbench.games.deal.grading.grader import DealGrader
from feltbench.runner.calls import asking
from tests.support.server import StandIn

# With every provider's SDK loaded, full garbage collections would take a good part of the suite's time.
gc.set_threshold(50_000, 20, 100)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch, tmp_path_factory):
    """A developer's own keys and llm setup must never make a test spend money."""
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_BASE_URL"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path_factory.getbasetemp() / "llm"))


@pytest.fixture(scope="session", autouse=True)
def _no_deal_reviews():
    """They compile, and take seconds for each game."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Deal, "review_version", 0)
        patch.setattr(DealGrader, "grade", lambda grader, step: None)
        yield


@pytest.fixture
def deal_reviews(_no_deal_reviews, monkeypatch):
    """Deal's decisions are graded, as they are outside the tests. Mark the test as slow."""
    monkeypatch.setattr(Deal, "review_version", Game.review_version)
    monkeypatch.setattr(DealGrader, "grade", Grader.grade)


def installed(**games):
    with pytest.MonkeyPatch.context() as patch:
        for name, where in games.items():
            patch.setitem(registry.registered("feltbench.games"), name, EntryPoint(name, where, "feltbench.games"))
        yield list(games)


@pytest.fixture(scope="module")
def kuhn():
    yield from installed(kuhn="feltbench_kuhn:Kuhn")


@pytest.fixture(scope="module")
def quizzes():
    yield from installed(red="tests.support.quiz:Red", blue="tests.support.quiz:Blue")


@pytest.fixture
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_BACKOFF", 0.001)
