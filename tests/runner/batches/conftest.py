import pytest

from feltbench.runner.batches import queue
from tests.support.batch_exam import QUICK, answer
from tests.support.batches import BatchStandIn
from tests.support.routes import KEY


@pytest.fixture(autouse=True)
def _quick(monkeypatch, quizzes, no_backoff):
    for name, seconds in QUICK.items():
        monkeypatch.setattr(queue, name, seconds)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PLAYER_KEY", KEY)
    with BatchStandIn(answer) as running:
        yield running
