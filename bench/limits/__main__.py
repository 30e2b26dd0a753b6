"""Runs extreme constraints under a cap on memory and time, and measures how large ones grow.

Each case runs in a forked process: it is compiled, given a matcher with a token budget, and walked
at random to its end, or for three seconds. Times are CPU time. The exit status is 1 if a target is
missed.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

import maskwright as mw
from limits.cases import EXTREMES, FAMILIES, text_of

CAP_BYTES = 2 << 30
CAP_SECONDS = 20
MAX_TOKENS = 1024
WALK_SECONDS = 3

MOST_START_SECONDS = 1.0
MOST_GROWTH = 20  # At ten times the size, with room for caches and sorting.


@dataclass
class Trial:
    outcome: str
    start_seconds: float = CAP_SECONDS
    slowest_step_seconds: float = 0
    megabytes: float = 0


def process_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) << 10


def slowest_step(matcher: mw.Matcher, vocabulary: mw.Vocabulary) -> float:
    random = np.random.default_rng(0)
    mask = np.zeros((vocabulary.size + 31) // 32, np.int32)
    slowest = 0.0
    deadline = time.thread_time() + WALK_SECONDS
    for _ in range(MAX_TOKENS):
        before = time.thread_time()
        matcher.fill_mask(mask)
        slowest = max(slowest, time.thread_time() - before)
        word = random.choice(np.flatnonzero(mask))
        bit = random.choice(np.flatnonzero((int(mask[word]) >> np.arange(32)) & 1))
        if not matcher.accept(int(32 * word + bit)):
            break
        if matcher.finished or before > deadline:
            return slowest
    raise RuntimeError("the document did not close")


def attempt(text: str, vocabulary: mw.Vocabulary, result: Connection) -> None:
    cap = process_bytes("VmSize") + CAP_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    resident = process_bytes("VmRSS")
    before = time.thread_time()
    try:
        constraint = mw.Compiler(vocabulary).json_schema(text)
        matcher = constraint.matcher(max_tokens=MAX_TOKENS)
    except mw.ConstraintError as error:
        trial = Trial(f"{error.code}: {str(error)[:70]}", time.thread_time() - before)
    else:
        trial = Trial("narrowed" if constraint.narrowings else "exact", time.thread_time() - before)
        trial.slowest_step_seconds = slowest_step(matcher, vocabulary)
    trial.megabytes = (process_bytes("VmHWM") - resident) / 1e6
    result.send(trial)


def run(text: str, vocabulary: mw.Vocabulary) -> Trial:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=attempt, args=(text, vocabulary, sender))
    process.start()
    process.join()
    trial: Trial = receiver.recv() if receiver.poll() else Trial(f"died: {process.exitcode}")
    return trial


def report(name: str, trial: Trial, holds: bool) -> bool:
    print(
        f"{'ok  ' if holds else 'MISS'} {name:<36} {trial.start_seconds * 1e3:8.1f} "
        f"{trial.slowest_step_seconds * 1e3:8.2f} {trial.megabytes:6.1f}  {trial.outcome}",
        flush=True,
    )
    return holds


def is_prompt(trial: Trial) -> bool:
    return trial.start_seconds <= MOST_START_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run limits", description=__doc__)
    parser.add_argument("tokenizer", help="a tokenizer's file or folder")
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    arguments = parser.parse_args()
    vocabulary = mw.Vocabulary.load(arguments.tokenizer)

    print(f"     {'':<36} {'start ms':>8} {'step ms':>8} {'MB':>6}")
    held = []
    for name, make in EXTREMES.items():
        if arguments.only in name:
            trial = run(text_of(make()), vocabulary)
            held.append(report(name, trial, is_prompt(trial)))
    for name, (size, grow) in FAMILIES.items():
        if arguments.only in name:
            usual, large = (run(text_of(grow(n)), vocabulary) for n in (size, 10 * size))
            held.append(report(f"{size:,} {name}", usual, usual.outcome == "exact"))
            is_linear = (
                large.start_seconds <= MOST_GROWTH * usual.start_seconds
                and large.megabytes <= MOST_GROWTH * usual.megabytes
            )
            held.append(
                report(f"{10 * size:,} {name}", large, is_linear and large.outcome == "exact")
            )
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
