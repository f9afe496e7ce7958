"""This is what verifiers loads as `feltbench-exam`."""

from typing import Any

from feltbench.integrations.verifiers.tasksets import ExamTaskset, FeltbenchEnv, RequestHarness

__all__ = ["ExamTaskset", "FeltbenchEnv", "RequestHarness", "load_environment"]


def load_environment(**arguments: Any) -> Any:
    """Return the classic environment. Its API is imported only now, since later releases of verifiers lack it."""
    from feltbench.integrations.verifiers.classic import load_exam_environment

    return load_exam_environment(**arguments)
