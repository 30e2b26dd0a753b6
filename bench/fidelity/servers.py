"""Starts Maskwright and llama-server on one GGUF file, and sends them greedy chat requests."""

import argparse
import contextlib
import itertools
import json
import os
import sys
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from cases import Case, Json

sys.path.append(str(Path(__file__).parents[1] / "server"))
import processes  # type: ignore[import-not-found, unused-ignore]

SLOTS = 8
CONTEXT = 8192
MAX_TOKENS = 160
ALONE = {"cache_prompt": False}  # A request with this and no others beside it repeats exactly.

Result = TypeVar("Result")


class Refusal(Exception):
    """The server answered with an error. The argument is the reply's body."""


@dataclass(frozen=True)
class Client:
    url: str

    def chat(self, fields: Json) -> Json:
        data = json.dumps({"temperature": 0, "max_tokens": MAX_TOKENS} | fields).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/v1/chat/completions", data, headers)
        try:
            with urllib.request.urlopen(request) as response:
                reply: Json = json.load(response)
        except urllib.error.HTTPError as error:
            raise Refusal(error.read().decode()) from None
        return reply


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("gguf", type=Path)
    parser.add_argument("--maskwright", type=Path, default=processes.BUILD / "maskwright")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    return parser


@contextlib.contextmanager
def maskwright(options: argparse.Namespace) -> Iterator[Client]:
    flags = [*_shared_flags(options), "--context", CONTEXT]
    with processes.serving(options.maskwright, "serve", *flags) as server:
        yield Client(server.url)


@contextlib.contextmanager
def llama_server(options: argparse.Namespace) -> Iterator[Client]:
    program = options.llama_server or processes.llama_server_beside(options.maskwright)
    with processes.serving(program, *_shared_flags(options), "--ctx-size", CONTEXT) as server:
        yield Client(server.url)


def _shared_flags(options: argparse.Namespace) -> list[object]:
    return ["--model", options.gguf, "--threads", options.threads, "--parallel", SLOTS]


def for_each(cases: Sequence[Case], ask: Callable[[Case], Result]) -> dict[str, Result]:
    """By name. Groups run at once, and a group's cases in turn, so its schema is read only once."""
    groups = [list(group) for _, group in itertools.groupby(cases, lambda c: (c.kind, c.group))]
    with ThreadPoolExecutor(SLOTS) as pool:
        results = pool.map(lambda group: [(case.name, ask(case)) for case in group], groups)
        return dict(itertools.chain.from_iterable(results))
