"""Calls a second against a loopback server that answers in 200 ms, beside a bare aiohttp loop; and memory in flight."""

import asyncio
import json
import multiprocessing
import os
import socket
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from aiohttp import web

import feltbench
from benchmarks.commands import measure

CONCURRENCY = 256
SECONDS_TO_ANSWER = 0.2
CHUNKS = 20
TARGET = 0.35
"""For `MODEL@URL`, as a share of the bare loop."""
IN_FLIGHT = {
    "blackjack": "--seeds 1000",
    "holdem": "--seeds 500 --against bot:random",
    "deal": "--seeds 500 --against bot:random",
}
MOVES = {"bet": {"amount": 10}}


def streamed(body, text):
    head = body | {"object": "chat.completion.chunk", "usage": None}
    pieces = [text[len(text) * part // CHUNKS : len(text) * (part + 1) // CHUNKS] for part in range(CHUNKS)]
    chunks = [head | {"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]
    chunks.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": body["usage"]})
    events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
    return web.Response(text=events, content_type="text/event-stream")


def serve(listener, arrivals):
    """`arrivals` gets the time of the first and the last call, their number, and the most in flight."""
    in_flight = 0

    async def answer(request):
        nonlocal in_flight
        in_flight += 1
        now = time.time()
        arrivals[:] = arrivals[0] or now, now, arrivals[2] + 1, max(arrivals[3], in_flight)
        asked = await request.json()
        actions = asked["messages"][-1]["content"].rpartition("Valid actions: ")[2].split(", ")
        action = next((word for word in ("stand", "call", "check", "end_turn") if word in actions), actions[-1])
        text = json.dumps(
            {"explanation": f"A few words, never the same: {now}. " * 4, "action": action, **MOVES.get(action, {})}
        )
        await asyncio.sleep(SECONDS_TO_ANSWER)
        in_flight -= 1
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 600, "completion_tokens": 60, "total_tokens": 660}
        body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}
        return streamed(body, text) if asked.get("stream") else web.json_response(body)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    web.run_app(app, sock=listener, access_log=None, print=None, backlog=4096)


async def bare_loop(url, calls_each):
    messages = [{"role": "system", "content": "Rules. " * 200}, {"role": "user", "content": "Valid actions: stand"}]

    async def keep_calling(session):
        for _ in range(calls_each):
            async with session.post(f"{url}/chat/completions", json={"model": "m", "messages": messages}) as response:
                await response.json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(keep_calling(session) for _ in range(CONCURRENCY)))


def main():
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    arrivals = multiprocessing.Array("d", 4, lock=False)
    multiprocessing.Process(target=serve, args=(listener, arrivals), daemon=True).start()

    def rate(work):
        """From the first call's arrival to the last one's answer."""
        arrivals[:] = 0, 0, 0, 0
        with TemporaryDirectory() as scratch:
            work(Path(scratch))
        return arrivals[2] / (arrivals[1] + SECONDS_TO_ANSWER - arrivals[0])

    def play(player, **arguments):
        size = {"seeds": 2 * CONCURRENCY, "concurrency": CONCURRENCY, "options": {"rounds": 12}}
        return lambda folder: feltbench.run("blackjack", player, out=folder, **size, **arguments)

    os.environ["BENCHMARK_KEY"] = "not-a-real-key"
    by_provider = feltbench.Player("openai-chat:m", settings={"base_url": url, "key_env": "BENCHMARK_KEY"})
    bare = rate(lambda _: asyncio.run(bare_loop(url, 50)))
    print(f"{'bare aiohttp':28}{bare:6,.0f} calls/s")
    shares = {}
    for name, work in {
        "MODEL@URL": play(f"m@{url}"),
        "MODEL@URL with --budget": play(f"m@{url}", budget=1000, prices={"m": (1, 1)}),
        "MODEL@URL --stream": play(f"m@{url}", stream=True),
        "provider:model --no-stream": play(by_provider, stream=False),
        "provider:model": play(by_provider),
    }.items():
        started = time.process_time()
        share = shares[name] = rate(work) / bare
        cpu_ms = (time.process_time() - started) / arrivals[2] * 1000
        print(f"{name:28}{share * bare:6,.0f} calls/s, {share:.0%}; {cpu_ms:.1f} ms of CPU a call", flush=True)

    peaks = []
    for game, size in IN_FLIGHT.items():
        command = ("run", game, "-p", f"m@{url}", *size.split(), "--concurrency", 1000)
        rate(lambda folder, command=command: peaks.append(measure(*command, "-o", folder).megabytes))
        print(f"1,000 {game} matches in flight ({arrivals[3]:,.0f} calls at once): {peaks[-1]:.0f} MB", flush=True)
    return 0 if min(shares["MODEL@URL"], shares["MODEL@URL with --budget"]) >= TARGET and max(peaks) < 1000 else 1


if __name__ == "__main__":
    sys.exit(main())
