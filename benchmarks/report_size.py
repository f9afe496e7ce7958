"""The report of 1,400 casino matches by 14 models: the time to build it, its first page, and the memory it takes.
Then that of an exam of every game, sat by ten players.

The moves are bots', stored with the real prompt and a reply at every decision, as a model's are.
Give a folder to keep the runs between measurements.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import feltbench
from feltbench.core.calls import Attempt, Reply, Usage
from feltbench.core.chance import Chance
from feltbench.core.game import match_spec
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.registry import load_game
from feltbench.core.seeds import seeds_from_text
from feltbench.match.facts import facts_of
from feltbench.match.stepper import Stepper
from feltbench.store.database import FILE_NAME
from feltbench.store.writer import write_run

PLAYERS, SEEDS, EXAMINEES = 14, 50, 10
BOTS = {"blackjack": ("basic", "dealer", "random"), "roulette": ("flat", "martingale", "random")}
MOST_SECONDS, MOST_FIRST_PAGE_BYTES = 30, 2_000_000

_REASONS = "This keeps the risk in proportion to the balance. " * 4
_BUILD = """
import sys, time
from pathlib import Path
from feltbench.report import write_report
write_report(*map(Path, sys.argv[1:]))
print(time.process_time())
if sys.platform == "linux":
    print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def played_as_a_model(game, seed, seed_number, player) -> MatchRecord:
    entrant = Entrant(f"model-{player:02}", f"model-{player:02}", "model")
    match = Stepper(game, match_spec(game, seed, seed_number, [entrant]))
    steps = []
    while not match.is_over:
        move = match.bot_move(BOTS[game.name][player % 3])
        thought = Chance(seed, player, match.number).below(10**9)
        explanation = f"Thought {thought}. {_REASONS}"
        text = json.dumps({"explanation": explanation, **move})
        reply = Reply(text, usage=Usage(600, 70), latency_ms=400.0 + 90 * player, cost_usd=0.0001 * 1.5**player)
        attempt = Attempt(match.prompt.messages, reply)
        steps.append(replace(match.play(move), attempts=[attempt]))
    return replace(match.record(), steps=steps)


def store_run(folder: Path) -> None:
    with write_run(folder) as writer:
        for game in map(load_game, BOTS):
            for number, seed in enumerate(seeds_from_text("report", SEEDS)):
                for player in range(PLAYERS):
                    writer.add(facts_of(played_as_a_model(game, seed, number, player), game))
        writer.commit()


def examinee(number: int):
    """It picks an action by chance, and explains itself at a model's length."""

    def answer(system: str, request: str) -> dict[str, str]:
        dice = Chance(number, request)
        actions = request.rpartition("Valid actions: ")[2].split(", ")
        return {"explanation": f"Thought {dice.below(10**9)}. {_REASONS}", "action": actions[dice.below(len(actions))]}

    answer.__name__ = f"model-{number:02}"
    return answer


def measure(folder: Path, what: str, on_demand: str) -> bool:
    """Whether the targets are met."""
    out, began = folder / "report", time.perf_counter()
    built = subprocess.run([sys.executable, "-c", _BUILD, folder, out], check=True, stdout=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - began
    cpu, *peak = map(float, built.stdout.split())
    first_page = sum(file.stat().st_size for file in (out / "index.html", *(out / "site" / "assets").iterdir()))
    data = [file.stat().st_size for file in (out / "site" / on_demand).iterdir() if "peers" not in file.name]
    played = len(feltbench.open_run(folder).match_ids())
    print(f"{played:,} {what}: built in {seconds:.1f} s ({cpu:.1f} s of CPU), imports included")
    print(f"first page, with every style and script: {first_page / 1000:,.0f} KB")
    print(f"largest page: {max(file.stat().st_size for file in out.rglob('*.html')) / 1000:,.0f} KB")
    print(f"{on_demand}, loaded on demand: {len(data):,} files of {sum(data) / len(data) / 1000:,.0f} KB")
    for kilobytes in peak:
        print(f"peak memory: {kilobytes / 1024:,.0f} MB")
    return seconds <= MOST_SECONDS and first_page < MOST_FIRST_PAGE_BYTES


def main(folder: Path) -> int:
    matches, exam = folder / "matches", folder / "exam"
    if not (matches / FILE_NAME).exists():
        store_run(matches)
    feltbench.exam(players=[examinee(number) for number in range(EXAMINEES)], out=exam, retries=0)
    return int(not all([measure(matches, "matches", "replays"), measure(exam, "answers", "questions")]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
