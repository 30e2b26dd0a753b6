"""Runs Maskwright beside other engines, prints the results as Markdown, and draws the curves."""

import argparse
import math
import os
import re
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

import maskwright as mw

from . import plot, report
from .engines import ENGINES, OURS, REFERENCE
from .trial import Trial
from .worker import Limits, UnavailableError, run_pass
from .workload import Sample, Tokenizer, read_samples


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./run compare", description=__doc__)
    parser.add_argument(
        "corpus",
        type=Path,
        help="JSON Lines of schemas, grammars or tags with instances, perhaps gzipped",
    )
    parser.add_argument(
        "--tokenizer", type=Path, required=True, help="a tokenizer.json[.gz], or its folder"
    )
    parser.add_argument(
        "--engines",
        nargs="+",
        choices=ENGINES,
        default=list(ENGINES),
        metavar="NAME",
        help=f"of {', '.join(ENGINES)} (default all; {OURS} always runs)",
    )
    parser.add_argument(
        "--only", default="", metavar="PREFIX", help="only cases whose id starts so"
    )
    parser.add_argument("--plot", type=Path, default="latency.svg", help="(default %(default)s)")
    for name, default, meaning in (
        ("--every", 8, "take one case in N"),
        ("--passes", 2, "keep each event's fastest time of N passes"),
        ("--peer-seconds", 25, f"the length of a first pass, for peers other than {REFERENCE}"),
        ("--schema-seconds", 10, "the time limit for one case"),
        ("--gigabytes", 4, "the limit on an engine's resident memory"),
    ):
        text = f"{meaning} (default {default})"
        parser.add_argument(name, type=positive, default=default, metavar="N", help=text)
    return parser


def measure(
    name: str, tokenizer: Tokenizer, samples: list[Sample], options: argparse.Namespace
) -> list[Trial]:
    if not any(sample.source.kind in ENGINES[name].reads for sample in samples):
        raise UnavailableError("it reads no kind of constraint that the corpus has")
    try:
        ENGINES[name].load()  # Once, here, since importing torch takes seconds.
    except (ImportError, OSError) as error:
        raise UnavailableError(f"it is not installed ({error})") from error
    make_engine = partial(ENGINES[name], tokenizer)
    limits = Limits(options.schema_seconds, options.gigabytes * 10**9)
    seconds = math.inf if name in (OURS, REFERENCE) else options.peer_seconds
    trials = run_pass(make_engine, samples, limits, seconds)

    # The first pass has settled the outcomes, so the others skip the invalid instances.
    timed = [
        (Sample(sample.source, sample.valid, invalid=[]), trial)
        for sample, trial in zip(samples, trials, strict=False)
        if trial.times
    ]
    for _ in range(options.passes - 1):
        again = run_pass(make_engine, (sample for sample, _ in timed), limits, math.inf)
        for (_, trial), other in zip(timed, again, strict=True):
            trial.keep_fastest(other)
    return trials


def describe(results: report.Results, options: argparse.Namespace) -> str:
    peers = dict.fromkeys(ENGINES[name].package for name in results if name != OURS)
    versions = [f"{OURS} {mw.__version__}", *(f"{peer} {version(peer)}" for peer in peers)]
    corpus = options.corpus.name + (options.only and f", ids {options.only}*")
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{', '.join(versions)}.\n"
        f"{processor[1] if processor else os.uname().machine}, "
        f"{len(os.sched_getaffinity(0))} cores. Tokenizer {options.tokenizer.name}; "
        f"one case in {options.every} of {corpus}.\n"
        f"Passes: {options.passes}. Limits for a case: {options.schema_seconds} s and "
        f"{options.gigabytes} GB. Peers other than {REFERENCE} try cases for "
        f"{options.peer_seconds} s.\n\n"
        "A step is one mask and one accepted token. An engine's times are over the cases\n"
        "that it handles. A ratio is the peer's time over Maskwright's on the cases that\n"
        "both handle, so the peer wins below 1. A dash means too few samples."
    )


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # This process forks, so it starts no threads.
    if options.plot.suffix not in (".svg", ".png") or not os.access(options.plot.parent, os.W_OK):
        parser.error("--plot must name a .svg or .png file in a folder that can be written")
    try:
        tokenizer = Tokenizer(options.tokenizer)
        samples = read_samples(options.corpus, options.every, tokenizer, options.only)
    except (EOFError, OSError, ValueError) as error:
        parser.error(str(error))

    results: report.Results = {}
    absent = []
    for name in dict.fromkeys([OURS, *options.engines]):
        print(f"running {name}", file=sys.stderr)
        try:
            results[name] = measure(name, tokenizer, samples, options)
        except UnavailableError as error:
            if name == OURS:
                sys.exit(f"{name} could not run: {error}")
            absent.append(f"**{name} could not run:** {error}")
    print(describe(results, options), *absent, report.markdown(results), sep="\n\n", flush=True)
    plot.draw(results, options.plot)
    print(f"drew {options.plot}", file=sys.stderr)


if __name__ == "__main__":
    main()
