"""This runs the TRL examples of docs/training.md as they are written, and checks that no row loses its answer.

It needs `pip install trl`, and downloads SmolLM2-135M-Instruct.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

PAGE = (Path(__file__).parents[1] / "docs" / "training.md").read_text(encoding="utf-8")
GRPO, SFT = re.findall(r"^```py\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
WRITE_RIVERS = re.search(r"^feltbench questions .* river.jsonl$", PAGE, re.MULTILINE)[0]
WRITE_LONG_ROWS = "feltbench questions deal --seed trl --questions 1 --format sft -o sft.jsonl"


def run_command(line):
    subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True)


def grpo_takes_its_steps(names):
    run_command(WRITE_RIVERS)
    started = time.process_time()
    exec(GRPO, names)
    steps = [logged for logged in names["trainer"].state.log_history if "reward" in logged]
    print(f"GRPO took {len(steps)} steps in {time.process_time() - started:.0f} s of CPU.")
    print("Mean reward by step:", [logged["reward"] for logged in steps], flush=True)
    return len(steps) == names["settings"].max_steps


def sft_learns_just_the_whole_answer(names):
    run_command(WRITE_LONG_ROWS)
    exec(SFT, names)
    trainer, (row,) = names["trainer"], names["Dataset"].from_json("sft.jsonl")
    (labels,) = trainer.data_collator([trainer.train_dataset[0]])["labels"]
    learned = trainer.processing_class.decode(labels[labels >= 0], skip_special_tokens=True).strip()
    print(f"SFT keeps a Deal row of {len(labels):,} tokens, and takes its loss on: {learned}")
    return learned == row["completion"][0]["content"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        names = {}
        sys.exit(0 if all([grpo_takes_its_steps(names), sft_learns_just_the_whole_answer(names)]) else 1)
