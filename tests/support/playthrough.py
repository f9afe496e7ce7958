"""A readable golden playthrough of a game. `UPDATE_GOLDEN=1 pytest -k playthrough` writes those that are missing."""

import json
import os
from pathlib import Path

from feltbench.core.chance import hash_hex
from feltbench.match.prompts import request_prompt, system_prompt
from feltbench.match.selfplay import play_bots

FOLDER = Path(__file__).parents[1] / "games" / "playthroughs"


def playthrough(game, bots):
    """Every move and event, and the first and last request of each kind."""
    decisions = []
    record = play_bots(game, hash_hex("example:0"), bots, lambda state, decision: decisions.append(decision))
    names = [f"Seat {seat + 1}" for seat in range(game.seats)]
    quoted = {
        step.number for steps in (record.steps, record.steps[::-1]) for step in {s.kind: s for s in steps}.values()
    }

    def told(events):
        for event in events:
            if line := game.view.narrate(event, names):
                yield line if event.seen_by is None else f"{line}  [seen by {[seat + 1 for seat in event.seen_by]}]"

    lines = [f"{game.name}: rules_version {game.rules_version}, prompt_version {game.prompt_version}"]
    lines += [json.dumps(record.spec.options), "", system_prompt(game), "", *told(record.opening)]
    for step, decision in zip(record.steps, decisions, strict=True):
        if step.number in quoted:
            prompt = request_prompt(game, step.observation, decision)
            lines += [f"    | {line}".rstrip() for line in prompt.splitlines()]
        lines += [f"> {names[step.seat]}: {json.dumps(step.move, ensure_ascii=False)}", *told(step.events)]
    return "\n".join([*lines, f"Payoffs: {list(record.result.payoffs)}", ""])


def assert_playthrough(name, game, bots):
    path, now = FOLDER / f"{name}.txt", playthrough(game, bots)
    if os.environ.get("UPDATE_GOLDEN") and not path.exists():
        path.write_text(now, encoding="utf-8", newline="\n")
    assert now == path.read_text(encoding="utf-8")
