"""Time and memory of the `casino` export and import, at the protocol's size and at ten times its seeds.

Fifty seeds of each game are played once, with real prompts, and stand in for all the matches. The run database and
scoring are left out. Each step has a process of its own, so that its peak memory is its own.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from feltbench.core.calls import Attempt, Message, Reply
from feltbench.core.chance import hash_hex
from feltbench.core.game import match_spec
from feltbench.core.records import MatchRecord
from feltbench.core.registry import load_game
from feltbench.formats.protocol import load_format
from feltbench.match.prompts import request_prompt, system_prompt
from feltbench.match.selfplay import bot_entrant, play_bots

PLAYERS = 14
PLAYED_SEEDS = 50
MOST_MEGABYTES = 1000


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def with_prompts(game, seed: str) -> MatchRecord:
    decisions = []
    record = play_bots(game, seed, ["random"], lambda state, decision: decisions.append(decision))
    rules = Message("system", system_prompt(game))
    steps = []
    for step, decision in zip(record.steps, decisions, strict=True):
        asked = Message("user", request_prompt(game, step.observation, decision))
        steps.append(replace(step, attempts=[Attempt((rules, asked), Reply(json.dumps(step.move), latency_ms=900))]))
    return replace(record, steps=steps)


def time_export(path: Path, seeds: int) -> tuple[str, float, float]:
    records = {}
    for game in map(load_game, ("blackjack", "roulette")):
        played = [with_prompts(game, hash_hex(str(number))) for number in range(PLAYED_SEEDS)]
        for number in range(seeds):
            for player in range(PLAYERS):
                spec = match_spec(game, hash_hex(str(number)), number, [bot_entrant("random", f"player {player}")])
                records[spec.id] = replace(played[(number + player) % PLAYED_SEEDS], spec=spec)
    started = time.process_time()
    notes = load_format("casino").write([record.spec for record in records.values()], records.__getitem__, path)
    return notes[0], time.process_time() - started, peak_megabytes()


def time_import(path: Path, seeds: int) -> tuple[str, float, float]:
    started = time.process_time()
    matches = sum(1 for _ in load_format("casino").read(path, {}))
    assert matches == 2 * PLAYERS * seeds
    return f"{matches:,} matches.", time.process_time() - started, peak_megabytes()


def main() -> int:
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for seeds in (50, 500):
            for name, step in (("export", time_export), ("import", time_import)):
                with ProcessPoolExecutor(1) as process:
                    what, seconds, peak = process.submit(step, Path(folder) / "casino.parquet", seeds).result()
                print(f"{name}: {seconds:5.1f} s of CPU, {peak:4.0f} MB at most. {what}", flush=True)
                peaks.append(peak)
    return int(max(peaks) > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
