"""Runs one constraint in a forked process, under a cap on memory and time. Times are CPU time."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

import maskwright as mw

CAP_BYTES = 2 << 30
CAP_SECONDS = 20
WALK_SECONDS = 3


@dataclass
class Plan:
    """Outputs follow `document` for as long as the mask allows, and go on at random."""

    compile: Callable[[mw.Compiler], mw.Constraint]
    budgets: Callable[[mw.Constraint], Sequence[int]] = lambda _: [1024]
    document: Sequence[int] = ()


@dataclass
class Trial:
    outcome: str
    start_seconds: float = CAP_SECONDS
    step_seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    @property
    def slowest_step(self) -> float:
        return max(self.step_seconds, default=0)

    @property
    def mean_step(self) -> float:
        return sum(self.step_seconds) / max(len(self.step_seconds), 1)


def process_bytes(name: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{name}:")[1].split()[0]) << 10


def steps(constraint: mw.Constraint, budget: int, document: Sequence[int]) -> Iterator[float]:
    """The time of each mask and its token."""
    matcher = constraint.matcher(max_tokens=budget)
    random = np.random.default_rng(budget)
    mask = np.ones(constraint.mask_words, np.int32)
    deadline = time.thread_time() + WALK_SECONDS
    for index in range(budget):
        before = time.thread_time()
        matcher.fill_mask(mask)
        took = time.thread_time() - before
        if index < len(document) and mask[document[index] // 32] >> document[index] % 32 & 1:
            token = document[index]
        else:
            document = ()
            word = random.choice(np.flatnonzero(mask))
            bit = random.choice(np.flatnonzero((int(mask[word]) >> np.arange(32)) & 1))
            token = int(32 * word + bit)
        before = time.thread_time()
        if not matcher.accept(token):
            break
        yield took + time.thread_time() - before
        if matcher.finished or before > deadline:
            return
    raise RuntimeError("the output did not close")


def attempt(plan: Plan, vocabulary: mw.Vocabulary, result: Connection) -> None:
    cap = process_bytes("VmSize") + CAP_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    resident = process_bytes("VmRSS")
    before = time.thread_time()
    try:
        constraint = plan.compile(mw.Compiler(vocabulary))
        budgets = plan.budgets(constraint)
        constraint.matcher(max_tokens=min(budgets))
    except mw.ConstraintError as error:
        reason = str(error).splitlines()[0][:70]
        trial = Trial(f"{error.code}: {reason}", time.thread_time() - before)
    else:
        trial = Trial("narrowed" if constraint.narrowings else "exact", time.thread_time() - before)
        for budget in budgets:
            trial.step_seconds += steps(constraint, budget, plan.document)
    trial.megabytes = (process_bytes("VmHWM") - resident) / 1e6
    result.send(trial)


def run(plan: Plan, vocabulary: mw.Vocabulary) -> Trial:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=attempt, args=(plan, vocabulary, sender))
    process.start()
    sender.close()
    try:
        trial: Trial = receiver.recv()
    except EOFError:
        trial = Trial("died")
    process.join()
    return trial
