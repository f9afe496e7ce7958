"""The exam and whole matches for verifiers: as tasksets of its `v1`, and as its classic environments.

It finds either by importing a top-level module, so `feltbench_exam` and `feltbench_match` name what is here.
"""

from feltbench.integrations import needs_extra

with needs_extra("verifiers"):
    import verifiers  # noqa: F401
