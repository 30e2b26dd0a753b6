"""Times a grammar's steps on outputs that it has not seen, once it has served a few.

A corpus has only one or two outputs for each grammar, so more are made up from those. Each token
is one that the grammar allows: mostly one that followed the last token in a sample, sometimes any
token of the samples, and now and then any token at all. Each step's time is the least of three
runs, which each start from a new compiler. The exit status is 1 if the mean step on new outputs,
or the memory that the median grammar then holds, is past its bound.
"""

import argparse
import random
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from time import perf_counter_ns

import numpy as np

import maskwright as mw
from peers.workload import Kind, Sample, Tokenizer, read_samples

Output = list[int]

SERVED = 4
MEASURED = 4
RUNS = 3
MOST_MEAN_MICROSECONDS = 10
MOST_MEDIAN_MEGABYTES = 2
START = -1


def made_up(constraint: mw.Constraint, samples: list[Output], chance: random.Random) -> Output:
    followers = defaultdict(list)
    for sample in samples:
        for token, follower in pairwise([START, *sample]):
            followers[token].append(follower)
    everywhere = [token for sample in samples for token in sample]
    matcher = constraint.matcher()
    mask = np.empty(constraint.mask_words, np.int32)
    output: Output = []
    while len(output) < len(samples[0]) and not matcher.finished:
        matcher.fill_mask(mask)
        allowed = np.unpackbits(mask.view(np.uint8), bitorder="little")
        likely = [followers[output[-1] if output else START], everywhere]
        skipped = chance.choices([0, 1, 2], weights=[85, 10, 5])[0]
        pools = ([token for token in pool if allowed[token]] for pool in likely[skipped:])
        pool: Output = next(filter(None, pools), [])
        output.append(chance.choice(pool or np.flatnonzero(allowed).tolist()))
        matcher.accept(output[-1])
    return output


def step_times(constraint: mw.Constraint, outputs: list[Output]) -> list[float]:
    mask = np.empty(constraint.mask_words, np.int32)
    microseconds = []
    for output in outputs:
        matcher = constraint.matcher()
        for token in output:
            start = perf_counter_ns()
            matcher.fill_mask(mask)
            matcher.accept(token)
            microseconds.append((perf_counter_ns() - start) / 1e3)
    return microseconds


def measure(vocabulary: mw.Vocabulary, sample: Sample) -> tuple[list[list[float]], int]:
    """The steps of the corpus's outputs, the served ones and the new ones; and the bytes held."""

    def compiled() -> mw.Constraint:
        return mw.Compiler(vocabulary).grammar(sample.source.text)

    source, chance = compiled(), random.Random(0)
    outputs = [made_up(source, sample.valid, chance) for _ in range(SERVED + MEASURED)]
    stages = sample.valid, outputs[:SERVED], outputs[SERVED:]
    constraints = [compiled() for _ in range(RUNS)]
    runs = [[step_times(constraint, stage) for stage in stages] for constraint in constraints]
    fastest = [np.min(stage, axis=0).tolist() for stage in zip(*runs, strict=True)]
    return fastest, constraints[0].memory_bytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="grammars with sample outputs, as JSON Lines")
    parser.add_argument("--tokenizer", type=Path, required=True, help="a tokenizer.json's folder")
    parser.add_argument("--only", default="", help="run the cases whose ids start with this")
    arguments = parser.parse_args()
    vocabulary = mw.Vocabulary.load(arguments.tokenizer)
    samples = read_samples(arguments.corpus, 1, Tokenizer(arguments.tokenizer), arguments.only)
    grammars = [sample for sample in samples if sample.source.kind in (Kind.GBNF, Kind.LARK)]
    results, held = zip(*(measure(vocabulary, grammar) for grammar in grammars), strict=True)

    print(f"{'Step, µs':<32}{'mean':>8}{'p50':>8}{'p99':>8}{'worst grammar':>15}")
    names = "the corpus's outputs", f"the next {SERVED}", f"{MEASURED} new ones after those"
    for name, by_grammar in zip(names, zip(*results, strict=True), strict=True):
        steps = np.concatenate(by_grammar)
        p50, p99 = np.percentile(steps, [50, 99])
        worst = max(np.mean(times) for times in by_grammar)
        print(f"{name:<32}{steps.mean():8.1f}{p50:8.1f}{p99:8.0f}{worst:15.0f}")
    median, most = np.percentile(held, [50, 100]) / 1e6
    print(f"The median grammar then holds {median:.2f} MB, and the largest {most:.1f} MB.")
    return 0 if steps.mean() < MOST_MEAN_MICROSECONDS and median < MOST_MEDIAN_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
