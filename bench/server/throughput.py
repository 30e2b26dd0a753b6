"""Tokens a second under a schema, beside our own unconstrained rate and llama-server's.

Both servers run the same GGUF file with the same libllama, threads and 8-bit attention cache, and
get the same greedy requests. Each has read the prompts beforehand, so the time is decoding. An
unconstrained request writes as many tokens as its constrained twin did. The rounds alternate
between the contenders, and each rate is the median of its rounds.

It exits with 1 if a ratio misses its target, or if one of our constrained replies is invalid.
"""

import argparse
import json
import os
import statistics
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped]
from processes import BUILD, llama_server_beside, serving

Json = dict[str, Any]

MAX_TOKENS = 96
SLOTS = 16
OURS, FREE, PEER = "maskwright", "maskwright, unconstrained", "llama-server"
TARGETS = {FREE: 1.0, PEER: 1.15}


@dataclass
class Round:
    seconds: float
    tokens: list[int]
    valid: int
    uncached: int

    @property
    def rate(self) -> float:
        return sum(self.tokens) / self.seconds


def read_cases(concurrency: int) -> list[tuple[Json, str]]:
    """As many as run at once, but at least one for each schema."""
    groups = json.loads(Path(__file__).with_name("cases.json").read_text())
    columns = zip(*([(g["schema"], text) for text in g["texts"]] for g in groups), strict=True)
    return [case for column in columns for case in column][: max(concurrency, len(groups))]


def ask(url: str, text: str, fields: Json) -> Json:
    body = {
        "messages": [
            {"role": "system", "content": "Put the text into JSON."},
            {"role": "user", "content": text},
        ],
        "temperature": 0,
        "show_schema": False,
    }
    data = json.dumps(body | fields).encode()
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"{url}/v1/chat/completions", data, headers)
    with urllib.request.urlopen(request) as response:
        reply: Json = json.load(response)
    return reply


def is_valid(reply: Json, schema: Json) -> bool:
    try:
        document = json.loads(reply["choices"][0]["message"]["content"])
        jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())
    except (ValueError, jsonschema.ValidationError):
        return False
    return True


def run(url: str, cases: list[tuple[Json, str]], fields: list[Json], concurrency: int) -> Round:
    with ThreadPoolExecutor(concurrency) as pool:
        start = time.perf_counter()
        replies = list(pool.map(lambda case, extra: ask(url, case[1], extra), cases, fields))
        seconds = time.perf_counter() - start
    usages = [reply["usage"] for reply in replies]
    return Round(
        seconds,
        [usage["completion_tokens"] for usage in usages],
        sum(is_valid(reply, schema) for reply, (schema, _) in zip(replies, cases, strict=True)),
        sum(u["prompt_tokens"] - u["prompt_tokens_details"]["cached_tokens"] for u in usages),
    )


def measure(ours: str, peer: str, concurrency: int, count: int) -> dict[str, list[Round]]:
    cases = read_cases(concurrency)
    constrained = [
        {
            "max_tokens": MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": s}},
        }
        for s, _ in cases
    ]
    for url in (ours, peer):
        run(url, cases, [{"max_tokens": 1}] * len(cases), len(cases))
    rounds: dict[str, list[Round]] = {OURS: [], FREE: [], PEER: []}
    for _ in range(count):
        rounds[OURS].append(run(ours, cases, constrained, concurrency))
        free = [{"max_tokens": n, "ignore_eos": True} for n in rounds[OURS][-1].tokens]
        rounds[FREE].append(run(ours, cases, free, concurrency))
        rounds[PEER].append(run(peer, cases, constrained, concurrency))
    return rounds


def report(concurrency: int, rounds: dict[str, list[Round]]) -> bool:
    rates = {name: statistics.median(r.rate for r in runs) for name, runs in rounds.items()}
    passed = all(r.valid == len(r.tokens) for r in rounds[OURS])
    print(f"\n{f'{concurrency} at once':26} tokens/s  tokens  prompt read  valid  our ratio")
    for name, runs in rounds.items():
        tokens = sum(sum(r.tokens) for r in runs)
        valid = f"{sum(r.valid for r in runs)}/{sum(len(r.tokens) for r in runs)}"
        line = f"{name:26} {rates[name]:8.1f} {tokens:7} {sum(r.uncached for r in runs):12}"
        line += f" {valid:>6}"
        if name in TARGETS:
            ratio = rates[OURS] / rates[name]
            passed &= ratio >= TARGETS[name]
            line += (
                f"  {ratio:.2f} ({'meets' if ratio >= TARGETS[name] else 'MISSES'} {TARGETS[name]})"
            )
        print(line, flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gguf", type=Path)
    parser.add_argument("--llama-server", type=Path, help="the default is beside our libllama")
    parser.add_argument(
        "--concurrency", type=int, nargs="+", default=[1, SLOTS], choices=range(1, SLOTS + 1)
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    shared = ["--model", options.gguf, "--threads", options.threads, "--parallel", SLOTS]
    llama_server = options.llama_server or llama_server_beside(BUILD / "maskwright")
    cache = ["--flash-attn", "on", "--cache-type-k", "q8_0", "--cache-type-v", "q8_0"]
    with (
        serving(BUILD / "maskwright", "serve", *shared, "--context", 8192) as ours,
        serving(llama_server, *shared, "--ctx-size", 8192, *cache) as peer,
    ):
        results = [
            report(n, measure(ours.url, peer.url, n, options.rounds)) for n in options.concurrency
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
