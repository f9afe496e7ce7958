import pytest

from feltbench.runner import single_match


@pytest.fixture
def deal_from(monkeypatch):
    """Call it to fix the seed of the table's next match."""
    return lambda seed: monkeypatch.setattr(single_match, "random_series", lambda prefix: (f"{prefix}test", [seed]))
