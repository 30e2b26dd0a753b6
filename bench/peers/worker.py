"""Runs an engine in a child process, so that a crash, a hang or a blow-up costs one case."""

import gc
import multiprocessing
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from .engines import Engine
from .trial import Outcome, Trial, run_trial
from .workload import Kind, Sample, Source

# An engine may leave its work on the vocabulary until the first constraint of a kind.
_WARM_UPS = {
    Kind.SCHEMA: '{"type": "object", '
    '"properties": {"a": {"type": "string"}, "b": {"type": "number"}}}',
    Kind.GBNF: 'root ::= [a-z]+ | "(" root ")"',
    Kind.LARK: 'start: /[a-z]+/ | "(" start ")"',
    Kind.TAG: '{"type": "structural_tag", "triggers": ["<a>"], '
    '"structures": [{"begin": "<a>", "schema": {"type": "null"}, "end": "</a>"}]}',
}
_START_SECONDS = 120
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Limits:
    schema_seconds: float
    resident_bytes: int


class UnavailableError(Exception):
    """The engine cannot start."""


def run_pass(
    make_engine: Callable[[], Engine], samples: Iterable[Sample], limits: Limits, seconds: float
) -> list[Trial]:
    """Tries the samples in order, in a new process, until they end or `seconds` have passed."""
    trials = []
    worker = _Worker(make_engine, limits)
    deadline = time.monotonic() + seconds
    try:
        for sample in samples:
            if not worker.is_alive():
                worker = _Worker(make_engine, limits)
            trials.append(worker.run(sample))
            if time.monotonic() > deadline:
                break
    finally:
        worker.stop()
    return trials


class _Worker:
    def __init__(self, make_engine: Callable[[], Engine], limits: Limits) -> None:
        self._limits = limits
        context = multiprocessing.get_context("fork")
        self._pipe, far_end = context.Pipe()

        def child() -> None:
            self._pipe.close()
            _serve(make_engine, far_end)

        self._process = context.Process(target=child, daemon=True)
        self._process.start()
        far_end.close()
        problem = self._receive(_START_SECONDS)
        if problem is not None:
            self.stop()
            raise UnavailableError(problem.value if isinstance(problem, Outcome) else problem)

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, sample: Sample) -> Trial:
        self._pipe.send(sample)
        answer = self._receive(self._limits.schema_seconds)
        if isinstance(answer, Trial):
            return answer
        self.stop()
        return Trial(Outcome(answer))

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _receive(self, seconds: float) -> object:
        """The child's next message, or the Outcome that says why there is none."""
        deadline = time.monotonic() + seconds
        while not self._pipe.poll(_POLL_SECONDS):
            if self._resident_bytes() > self._limits.resident_bytes:
                return Outcome.MEMORY
            if time.monotonic() > deadline:
                return Outcome.TIMEOUT
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            return Outcome.CRASH

    def _resident_bytes(self) -> int:
        """A limit on address space would not do, since allocators reserve more than they use."""
        pages = Path(f"/proc/{self._process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


def _serve(make_engine: Callable[[], Engine], pipe: Connection) -> None:
    gc.disable()
    silence = os.open(os.devnull, os.O_WRONLY)  # Some peers warn at length about most schemas.
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    try:
        engine = make_engine()
        for kind in engine.reads:
            engine.start(engine.compile(Source(kind, _WARM_UPS[kind]))).fill_mask()
    except Exception as error:
        pipe.send(repr(error))
        return
    pipe.send(None)
    while True:  # Until the parent kills it, or dies and so closes the pipe.
        pipe.send(run_trial(engine, pipe.recv()))
