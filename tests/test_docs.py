"""The docs are run as they are written: each page's `sh` and `python` blocks, in order, in an empty folder."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

import feltbench
import feltbench.web
from scripts.generate_docs import regenerated
from tests.support import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
LOCAL_SERVER = "http://127.0.0.1:8080/v1"
NEEDS_A_KEY = re.compile(r"-[pm] \"?(openai|anthropic|google):")
SETS_THINGS_UP = ("make ", "pip ", "uv ", "git ", "cd ", "export ")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[:3] == ["python", "-m", words[-1]]:
        assert ROOT.joinpath(*words[-1].split(".")).with_suffix(".py").is_file()
    elif words[0] not in ("feltbench", "llm_poker"):
        if shutil.which("sha256sum"):
            subprocess.run(line, shell=True, check=True)
    else:
        arguments = words[1:] if words[0] == "feltbench" else ["poker", *words[1:]]
        if NEEDS_A_KEY.search(line):
            arguments.append("--dry-run" if arguments[0] == "run" else "--help")
        ended = cli.feltbench(*arguments, typed="q\n")
        assert ended.status == (3 if arguments[0] == "play" or "sheet:" in line else 0), f"{line}\n{ended.err}"


@pytest.mark.slow
@each_page
def test_the_commands_work(page, stand_in, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # It would serve for ever; tests/web starts the real one.
    monkeypatch.setattr(feltbench.web, "serve", AsyncMock())
    shutil.copy(ROOT / "eval.yaml", tmp_path)
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert language, "Name each block's language, so that commands are run and other text is not."
        if language == "python":
            exec(text, {})
        elif language == "sh":
            for line in text.replace(LOCAL_SERVER, stand_in.url).splitlines():
                if line and not line.startswith(SETS_THINGS_UP):
                    run_line(line)
        elif language == "yaml" and "tasks:" in text:
            Path("config.yaml").write_text(text, encoding="utf-8")
            assert feltbench.estimate(config="config.yaml")


@each_page
def test_the_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert regenerated(page) == text, "Run: make docs"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
