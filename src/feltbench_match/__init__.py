"""This is what verifiers loads as `feltbench-match`."""

from typing import Any

from feltbench.integrations.verifiers.tasksets import FeltbenchEnv, MatchTaskset, RequestHarness

__all__ = ["FeltbenchEnv", "MatchTaskset", "RequestHarness", "load_environment"]


def load_environment(**arguments: Any) -> Any:
    """Return the classic environment. Its API is imported only now, since later releases of verifiers lack it."""
    from feltbench.integrations.verifiers.classic import load_match_environment

    return load_match_environment(**arguments)
