"""What verifiers loads as `feltbench-exam`."""

from feltbench.integrations.verifiers.classic import load_exam_environment as load_environment
from feltbench.integrations.verifiers.tasksets import ExamTaskset, FeltbenchEnv, RequestHarness

__all__ = ["ExamTaskset", "FeltbenchEnv", "RequestHarness", "load_environment"]
