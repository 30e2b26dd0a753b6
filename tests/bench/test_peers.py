"""The comparison's harness, with Maskwright and misbehaving stand-ins in place of the peers."""

import math
import os
import signal
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from peers import report
from peers.engines import OURS, Maskwright
from peers.trial import Measure, Outcome, Trial
from peers.worker import Limits, UnavailableError, run_pass
from peers.workload import Sample

BYTES = SimpleNamespace(
    texts=[*(bytes([byte]) for byte in range(256)), b""], end_token=256, mask_words=9
)
INTEGER = '{"type": "integer"}'


class Misbehaving(Maskwright):
    def compile(self, schema):
        if schema == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        self.hoard = b"x" * 300_000_000 if schema == "swell" else b""
        if schema in ("hang", "swell"):
            time.sleep(60)
        return super().compile(schema)


def run(cases, seconds=math.inf, schema_seconds=30):
    samples = [Sample(schema, [list(valid)], [list(invalid)]) for schema, valid, invalid in cases]
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    limits = Limits(schema_seconds, resident + 150_000_000)
    return run_pass(partial(Misbehaving, BYTES), samples, limits, seconds)


def test_each_schema_gets_its_own_outcome():
    cases = {
        Outcome.REFUSED: ("false", b"1", b"x"),
        Outcome.REJECTS_VALID: (INTEGER, b"-", b"x"),
        Outcome.ACCEPTS_INVALID: (INTEGER, b"1", b"2"),
        Outcome.CRASH: ("crash", b"1", b"x"),
        Outcome.MEMORY: ("swell", b"1", b"x"),
        Outcome.HANDLED: (INTEGER, b"123", b"-"),
    }
    trials = run(cases.values())
    assert [trial.outcome for trial in trials] == list(cases)
    assert [len(trials[-1].times[measure]) for measure in Measure] == [3, 1, 3, 1]


def test_a_hang_costs_one_schema():
    trials = run([("hang", b"1", b"x"), (INTEGER, b"1", b"x")], schema_seconds=1)
    assert [trial.outcome for trial in trials] == [Outcome.TIMEOUT, Outcome.HANDLED]


def test_a_pass_ends_when_its_time_is_spent():
    assert len(run([(INTEGER, b"1", b"x")] * 5, seconds=0)) == 1


def test_an_engine_that_cannot_start_says_why():
    with pytest.raises(UnavailableError, match="no_such_module"):
        run_pass(partial(__import__, "no_such_module"), [], Limits(1, 2**40), 1)


def test_ratios_use_only_the_schemas_that_both_handle():
    def handled(microseconds):
        return Trial(Outcome.HANDLED, dict.fromkeys(Measure, np.array([microseconds])))

    refused = Trial(Outcome.REFUSED)
    results = {
        OURS: [handled(2.0), handled(60_000.0), refused, handled(7.0)],
        "llguidance": [handled(10.0), refused, handled(30.0)],
    }
    lines = report.markdown(results).splitlines()
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    assert ["llguidance", "67% of 3", "20", "20", "–", "–", "1", "5×", "–", "–", "–"] in rows
    assert ["Refused by llguidance", "1", "1", "1", "60,000", "0.0%"] in rows
