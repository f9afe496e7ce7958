"""What verifiers loads as `feltbench-match`."""

from feltbench.integrations.verifiers.classic import load_match_environment as load_environment
from feltbench.integrations.verifiers.tasksets import FeltbenchEnv, MatchTaskset, RequestHarness

__all__ = ["FeltbenchEnv", "MatchTaskset", "RequestHarness", "load_environment"]
