"""The pins that other projects' releases force on us."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def allows(lines, name, version):
    wanted = [each for each in map(Requirement, lines) if each.name == name]
    return all(version in each.specifier for each in wanted if not each.marker or each.marker.evaluate(INTEL_MAC))


def test_an_intel_mac_gets_the_last_numba_that_has_wheels_for_it():
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    assert allows(pins, "numba", "0.62.1") and allows(pins, "llvmlite", "0.45.1")
    assert allows(PROJECT["dependencies"], "numba", "0.62.1")
    assert not allows(pins, "numba", "0.63.0") and not allows(PROJECT["dependencies"], "numba", "0.63.0")


def test_the_docs_name_the_release_of_verifiers_and_why_it_is_held_back():
    extra, docs = PROJECT["optional-dependencies"]["verifiers"], (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert allows(extra, "verifiers", "0.3.1") and not allows(extra, "verifiers", "0.4.0")
    assert "0.3.1" in docs and "`openai<3`" in docs
