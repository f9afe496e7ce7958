"""This package offers the exams and whole matches to verifiers, as `v1` tasksets and as classic environments.

It finds either by importing a top-level module, so `feltbench_exam` and `feltbench_match` name what is here.
"""

from feltbench.integrations import needs_extra

with needs_extra("verifiers"):
    import verifiers  # noqa: F401
