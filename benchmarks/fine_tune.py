"""TRL fine-tunes SmolLM2-135M-Instruct on exported blackjack questions, on one CPU core: its skill before and after.

It needs `pip install trl`, and downloads the model.
"""

import argparse
import copy
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

import feltbench
from feltbench.core.exam.paper import DEFAULT_QUESTIONS
from feltbench.training.supply import prompt_rows

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRAINED_LAYERS = 6
REPLY_TOKENS = 40
ASKED_AT_ONCE = 20


@torch.no_grad()
def replies_to(model, tokenizer, chats):
    """Greedy. The chats share a system prompt, which is most of their tokens, so it is read once."""
    rules = tokenizer.apply_chat_template(chats[0][:1], tokenize=False)
    texts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    shared = tokenizer(rules, return_tensors="pt")
    read = model.eval()(**shared, use_cache=True).past_key_values
    for start in range(0, len(texts), ASKED_AT_ONCE):
        batch = [text.removeprefix(rules) for text in texts[start : start + ASKED_AT_ONCE]]
        own = tokenizer(batch, padding=True, padding_side="left", return_tensors="pt")
        inputs = {name: torch.cat([shared[name].expand(len(batch), -1), own[name]], 1) for name in own}
        cache = copy.deepcopy(read)
        cache.batch_repeat_interleave(len(batch))
        tokens = model.generate(**inputs, past_key_values=cache, use_cache=True, max_new_tokens=REPLY_TOKENS)
        yield from tokenizer.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


def sit(model, tokenizer, folder):
    chats = [row["prompt"] for row in prompt_rows("blackjack", DEFAULT_QUESTIONS, None)]
    quick = copy.deepcopy(model).to(torch.bfloat16)
    replies = dict(zip((chat[1]["content"] for chat in chats), replies_to(quick, tokenizer, chats), strict=True))
    run = feltbench.exam("blackjack", lambda system, request: replies[request], retries=0, out=folder)
    (row,) = run.leaderboard()
    print(f"{folder.name}: skill {row.score:.1f} ({row.low:.1f} to {row.high:.1f}), {row.fallback_rate:.1%} unusable")
    print(f"  commonest replies: {Counter(replies.values()).most_common(6)}", flush=True)


def train(model, tokenizer, questions, folder):
    feltbench.questions("blackjack", seed="fine-tune", questions=questions, format="sft", out=folder / "sft.jsonl")
    data = Dataset.from_json(str(folder / "sft.jsonl"), cache_dir=str(folder))
    model.requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    settings = SFTConfig(
        folder / "trainer",
        max_length=None,
        num_train_epochs=1,
        per_device_train_batch_size=4,
        learning_rate=3e-4,
        use_cpu=True,
        bf16=True,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    started = time.process_time()
    SFTTrainer(model, settings, train_dataset=data, processing_class=tokenizer).train()
    print(
        f"Trained on {questions:,} questions in {(time.process_time() - started) / 60:.1f} minutes of CPU", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100)
    questions = parser.parse_args().questions
    torch.set_num_threads(1)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        sit(model, tokenizer, Path(scratch, "before"))
        train(model, tokenizer, questions, Path(scratch))
        sit(model, tokenizer, Path(scratch, "after"))
