"""One engine on one constraint: whether it judges the instances rightly, and how long it takes."""

from dataclasses import dataclass, field
from enum import Enum
from time import perf_counter_ns

import numpy as np
from numpy.typing import NDArray

from .engines import Engine
from .workload import Sample

Microseconds = NDArray[np.float64]


class Outcome(Enum):
    HANDLED = "handled"
    NO_READER = "no reader"
    REFUSED = "refused"
    REJECTS_VALID = "rejects valid"
    ACCEPTS_INVALID = "accepts invalid"
    TIMEOUT = "out of time"
    MEMORY = "out of memory"
    CRASH = "crashed"


class Measure(Enum):
    STEP = "Step, first-seen constraint"
    FIRST_MASK = "First mask, first-seen constraint"
    REPEATED_STEP = "Step, repeated constraint"
    REPEATED_FIRST_MASK = "First mask, repeated constraint"


@dataclass
class Trial:
    """A handled constraint has every measure, and one that compiled has at least its first mask."""

    outcome: Outcome
    times: dict[Measure, Microseconds] = field(default_factory=dict)

    def keep_fastest(self, other: "Trial") -> None:
        for measure in self.times.keys() & other.times.keys():
            self.times[measure] = np.minimum(self.times[measure], other.times[measure])


def run_trial(engine: Engine, sample: Sample) -> Trial:
    if sample.source.kind not in engine.reads:
        return Trial(Outcome.NO_READER)
    start = perf_counter_ns()
    try:
        compiled = engine.compile(sample.source)
    except Exception:
        return Trial(Outcome.REFUSED)
    engine.start(compiled).fill_mask()
    nanoseconds = {Measure.FIRST_MASK: [perf_counter_ns() - start]}

    def trial(outcome: Outcome) -> Trial:
        return Trial(outcome, {key: np.array(times) / 1e3 for key, times in nanoseconds.items()})

    for measure in (Measure.STEP, Measure.REPEATED_STEP):
        steps: list[int] = []
        if not all(_time_steps(engine, compiled, tokens, steps) for tokens in sample.valid):
            return trial(Outcome.REJECTS_VALID)
        nanoseconds[measure] = steps

    engine.start(compiled)  # So that the next start has no long sequence to clear away.
    start = perf_counter_ns()
    engine.start(compiled).fill_mask()
    nanoseconds[Measure.REPEATED_FIRST_MASK] = [perf_counter_ns() - start]

    if any(_accepts(engine, compiled, tokens) for tokens in sample.invalid):
        return trial(Outcome.ACCEPTS_INVALID)
    return trial(Outcome.HANDLED)


def _time_steps(engine: Engine, compiled: object, tokens: list[int], steps: list[int]) -> bool:
    """Adds each step's nanoseconds to `steps`, and returns whether the masks allow the document."""
    fill_mask, accept = sequence = engine.start(compiled)
    now = perf_counter_ns
    for token in tokens:
        try:
            start = now()
            fill_mask()
            accept(token)
            steps.append(now() - start)
        except ValueError:  # Some engines refuse a token this way.
            return False
        if not engine.allows(token):
            return False
    return engine.can_finish(sequence)


def _accepts(engine: Engine, compiled: object, tokens: list[int]) -> bool:
    """Never offers a token that is masked, since some engines do not recover from one."""
    sequence = engine.start(compiled)
    for token in tokens:
        sequence.fill_mask()
        if not engine.allows(token):
            return False
        sequence.accept(token)
    return engine.can_finish(sequence)
