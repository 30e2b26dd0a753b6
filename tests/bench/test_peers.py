"""The comparison's harness, with Maskwright and misbehaving stand-ins in place of the peers."""

import json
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
from peers.trial import Measure, Outcome, Trial, run_trial
from peers.worker import Limits, UnavailableError, run_pass
from peers.workload import Kind, Sample, Source, read_samples

BYTES = SimpleNamespace(
    texts=[*(bytes([byte]) for byte in range(256)), b"", b""],
    control_names={257: "<go>"},
    end_token=256,
    mask_words=9,
    encode=lambda text, with_names: [257] if with_names and text == "<go>" else list(text.encode()),
)
INTEGER = '{"type": "integer"}'


class Misbehaving(Maskwright):
    def compile(self, source):
        schema = source.text
        if schema == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        self.hoard = b"x" * 300_000_000 if schema == "swell" else b""
        if schema in ("hang", "swell"):
            time.sleep(60)
        return super().compile(source)


def run(cases, seconds=math.inf, schema_seconds=30):
    samples = [
        Sample(Source(Kind.SCHEMA, schema), [list(valid)], [list(invalid)])
        for schema, valid, invalid in cases
    ]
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


def test_a_corpus_may_hold_every_kind_of_constraint(tmp_path):
    tag = {"type": "structural_tag", "format": {"type": "const_string", "value": "<go>"}}
    cases = [
        {"id": "a/1", "schema": {"const": 1}, "tests": [{"data": 1, "valid": True}]},
        {"id": "b/1", "grammar": 'root ::= "1"', "accept": ["1"], "reject": ["11"]},
        {"id": "b/2", "grammar": 'start: "1"', "syntax": "lark", "accept": ["1"]},
        {"id": "b/3", "structural_tag": tag, "accept": ["<go>"], "reject": ["go"]},
    ]
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(json.dumps(case) + "\n" for case in cases))
    samples = read_samples(corpus, 1, BYTES)
    engine = Maskwright(BYTES)
    outcomes = {sample.source.kind: run_trial(engine, sample).outcome for sample in samples}
    assert outcomes == dict.fromkeys(Kind, Outcome.HANDLED)

    engine.reads = (Kind.GBNF,)
    chosen = read_samples(corpus, 2, BYTES, only="b/")
    outcomes = {sample.source.kind: run_trial(engine, sample).outcome for sample in chosen}
    assert outcomes == {Kind.GBNF: Outcome.HANDLED, Kind.TAG: Outcome.NO_READER}

    corpus.write_text('{"grammar": "start: A"}')
    with pytest.raises(ValueError, match=r"corpus\.jsonl:1: expected"):
        read_samples(corpus, 1, BYTES)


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
