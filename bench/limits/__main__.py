"""Runs extreme, demanding and random constraints, and measures how large ones grow.

Each case runs in a forked process: it is compiled, given a matcher with a token budget, and walked
to its end, or for three seconds. Times are CPU time. The exit status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import maskwright as mw
from limits.cases import DEMANDING, EXTREMES, FAMILIES, text_of
from limits.rules_cases import GRAMMARS, TAGS
from limits.trial import Plan, Trial, run

MOST_START_SECONDS = 1.0
MOST_STEP_SECONDS = 0.02
MOST_DEMANDING_STEP_SECONDS = 0.001
MOST_DEMANDING_MEAN_SECONDS = 50e-6
MOST_GROWTH = 20  # At ten times the size, with room for caches and sorting.


def is_bounded(trial: Trial) -> bool:
    return trial.start_seconds <= MOST_START_SECONDS and trial.slowest_step <= MOST_STEP_SECONDS


def report(name: str, trial: Trial, holds: bool) -> bool:
    print(
        f"{'ok  ' if holds else 'MISS'} {name:<36} {trial.start_seconds * 1e3:8.1f} "
        f"{trial.slowest_step * 1e3:8.2f} {trial.mean_step * 1e6:8.0f} {trial.megabytes:6.1f}  "
        f"{trial.outcome}",
        flush=True,
    )
    return holds


def schema_plan(schema: Any, **options: Any) -> Plan:
    return Plan(partial(mw.Compiler.json_schema, schema=text_of(schema), **options))


def extremes(vocabulary: mw.Vocabulary, only: str) -> Iterator[bool]:
    kinds: list[tuple[str, Any, Any]] = [
        ("", EXTREMES, mw.Compiler.json_schema),
        ("tag: ", TAGS, mw.Compiler.structural_tag),
        ("grammar: ", GRAMMARS, mw.Compiler.grammar),
    ]
    for prefix, cases, method in kinds:
        for name, make in cases.items():
            if only in prefix + name:
                text = text_of(make())
                trial = run(Plan(lambda c, m=method, t=text: m(c, t)), vocabulary)  # type: ignore[misc]
                yield report(prefix + name, trial, is_bounded(trial))


def families(vocabulary: mw.Vocabulary, only: str) -> Iterator[bool]:
    for name, (size, grow) in FAMILIES.items():
        if only in name:
            usual, large = (run(schema_plan(grow(n)), vocabulary) for n in (size, 10 * size))
            yield report(f"{size:,} {name}", usual, usual.outcome == "exact")
            is_linear = (
                large.start_seconds <= MOST_GROWTH * usual.start_seconds
                and large.megabytes <= MOST_GROWTH * usual.megabytes
            )
            yield report(f"{10 * size:,} {name}", large, is_linear and large.outcome == "exact")


def longest_tokens(text: str, tokens: dict[bytes, int]) -> list[int]:
    data, found, start = text.encode(), [], 0
    while start < len(data):
        piece = next(p for n in range(32, 0, -1) if (p := data[start : start + n]) in tokens)
        found.append(tokens[piece])
        start += len(piece)
    return found


def demanding(vocabulary: mw.Vocabulary, only: str) -> Iterator[bool]:
    """Each document meets a budget that just holds it, and some that cut it short."""
    tokens = {vocabulary.token_bytes(token): token for token in range(vocabulary.size)}
    for name, make in DEMANDING.items():
        if only in f"demanding: {name}":
            schema, value = make()
            plan = schema_plan(schema, key_order="any")
            plan.document = longest_tokens(json.dumps(value, ensure_ascii=False), tokens)
            plan.budgets = partial(budgets_around, len(plan.document))
            trial = run(plan, vocabulary)
            is_quick = (
                0 < trial.slowest_step <= MOST_DEMANDING_STEP_SECONDS
                and trial.mean_step <= MOST_DEMANDING_MEAN_SECONDS
            )
            yield report(f"demanding: {name}", trial, is_quick)


def budgets_around(length: int, constraint: mw.Constraint) -> list[int]:
    return [max(length + spare, constraint.min_tokens) for spare in (3, -2, -length // 3)]


def tight_budgets(constraint: mw.Constraint) -> list[int]:
    return [constraint.min_tokens + spare for spare in (0, 4, 24)]


def at_random(vocabulary: mw.Vocabulary, program: str, count: int) -> Iterator[bool]:
    lines = subprocess.run([program, str(count)], check=True, capture_output=True).stdout
    trials = []
    for seed, line in enumerate(lines.splitlines()):
        plan = schema_plan(**json.loads(line))
        plan.budgets = tight_budgets
        trials.append(trial := run(plan, vocabulary))
        if not is_bounded(trial):
            yield report(f"random schema {seed}", trial, False)
    worst = Trial(
        f"{sum(bool(trial.step_seconds) for trial in trials):,} started",
        max(trial.start_seconds for trial in trials),
        [seconds for trial in trials for seconds in trial.step_seconds],
        max(trial.megabytes for trial in trials),
    )
    yield report(f"the worst of {count:,} random schemas", worst, is_bounded(worst))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run limits", description=__doc__)
    parser.add_argument("generator", help=argparse.SUPPRESS)  # ./run passes print_random_schemas.
    parser.add_argument("tokenizer", help="a tokenizer's file or folder")
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    parser.add_argument("--random", type=int, default=5000, help="how many random schemas")
    arguments = parser.parse_args()
    vocabulary = mw.Vocabulary.load(arguments.tokenizer)

    print(f"     {'':<36} {'start ms':>8} {'step ms':>8} {'mean µs':>8} {'MB':>6}")
    groups = (extremes, families, demanding)
    held = [holds for group in groups for holds in group(vocabulary, arguments.only)]
    if arguments.random > 0 and arguments.only in "random schemas":
        held += at_random(vocabulary, arguments.generator, arguments.random)
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
