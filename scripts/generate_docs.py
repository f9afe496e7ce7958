"""Rewrites the parts of docs/ that come from the code: options, real prompts and the command line. Run `make docs`."""

import re
from functools import partial
from itertools import islice
from pathlib import Path

from typer.main import get_command

from feltbench import load_game
from feltbench.cli import app
from feltbench.core.chance import hash_hex
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.match.prompts import request_prompt, system_prompt
from feltbench.match.selfplay import play_bots
from feltbench.store.codec import to_json

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def options(name):
    game = load_game(name)
    rows = [
        [
            f"`{option}`",
            "none" if field.default is None else f"`{to_json(field.default).strip(chr(34))}`",
            field.description,
        ]
        for option, field in game.options_type.model_fields.items()
    ]
    versions = f"Rules version {game.rules_version}, prompt version {game.prompt_version}."
    return f"{table(['option', 'default', 'meaning'], rows)}\n{versions}\n"


def prompt(name):
    game, requests = load_game(name), []

    def note(state, decision):
        requests.append((len(decision.actions), request_prompt(game, game.observe(state, decision.seat), decision)))

    play_bots(game, hash_hex("example:0"), [next(iter(game.bots))] * game.seats, note)
    # Early enough to be short, late enough to have a history.
    _, request = max(requests[4:16], key=lambda found: found[0])
    return f"The system prompt:\n\n```text\n{system_prompt(game)}\n```\n\nA request:\n\n```text\n{request}\n```\n"


def question(name, advanced=False):
    exam = load_exam(name, advanced=advanced)
    asked = next(islice(shipped(exam), 1, None))[0]
    request = request_prompt(exam, asked.observation, asked.decision)
    return f"A question of the standard {'advanced ' * advanced}exam:\n\n```text\n{request}\n```\n"


def cli(_):
    sections = []
    for name, command in get_command(app).commands.items():
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        usage = [each.metavar if each.required else f"[{each.metavar}]" for each in arguments]
        rows = []
        for each in command.params:
            spelled = ", ".join(sorted(each.opts, key=len)) + (
                "" if getattr(each, "is_flag", 0) else f" {each.metavar}"
            )
            note = " Required." if each.required and each not in arguments else ""
            note += f" Default {each.default}." if each.default else ""
            rows.append([f"`{each.metavar if each in arguments else spelled}`", each.help + note])
        sections.append(f"## {' '.join([name, *usage])}\n\n{command.help}\n\n{table(['', 'meaning'], rows)}")
    return "\n".join(sections)


def regenerated(page):
    writers = {"options": options, "prompt": prompt, "question": question, "cli": cli}
    writers["advanced"] = partial(question, advanced=True)
    return GENERATED.sub(lambda found: found[1] + writers[found[2]](found[3]) + found[4], page.read_text("utf-8"))


if __name__ == "__main__":
    for page in DOCS.rglob("*.md"):
        page.write_text(regenerated(page), encoding="utf-8", newline="\n")
