"""The results as Markdown."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from .engines import OURS, REFERENCE
from .trial import Measure, Microseconds, Outcome, Trial

# By engine. The lists follow one order of cases, and a slow engine's list is shorter.
Results = dict[str, list[Trial]]

_PERCENTILES = (50, 99, 99.9)
_STATISTICS = ("mean", *(f"p{percent}" for percent in _PERCENTILES))
_PROMPT_FIRST_MASK_US = 50_000


def handled(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.outcome is Outcome.HANDLED]


def pooled(trials: Iterable[Trial], measure: Measure) -> Microseconds:
    return np.concatenate([np.empty(0), *(t.times[measure] for t in trials if measure in t.times)])


def supports(times: Microseconds, percent: float) -> bool:
    """Whether there are enough times for one of them to lie beyond that percentile."""
    return round(len(times) * (100 - percent), 6) >= 100


def markdown(results: Results) -> str:
    sections = [_coverage(results), *(_speed(results, measure) for measure in Measure)]
    if REFERENCE in results:
        sections.append(_beyond_llguidance(results[OURS], results[REFERENCE]))
    return "\n\n".join(sections)


def _coverage(results: Results) -> str:
    rows = []
    for name, trials in results.items():
        counts = Counter(trial.outcome for trial in trials)
        rows.append([name, str(len(trials)), *(str(counts[outcome]) for outcome in Outcome)])
    return (
        "## Coverage\n\n"
        "A case is handled if the masks allow all its valid instances and no invalid one.\n\n"
        + _table(["Engine", "tried", *(outcome.value for outcome in Outcome)], rows)
    )


def _speed(results: Results, measure: Measure) -> str:
    rows = []
    for name, trials in results.items():
        coverage = f"{len(handled(trials)) / len(trials):.0%} of {len(trials)}"
        row = [name, coverage, *map(_figure, _statistics(handled(trials), measure))]
        if name == OURS:
            row += [""] * (1 + len(_STATISTICS))
        else:
            pairs = zip(results[OURS], trials, strict=False)
            both = [pair for pair in pairs if len(handled(pair)) == 2]
            ours, theirs = (_statistics([pair[i] for pair in both], measure) for i in (0, 1))
            row += [str(len(both)), *(_figure(ratio, "×") for ratio in theirs / ours)]
        rows.append(row)
    header = ["Engine", "handles", *(f"{s} µs" for s in _STATISTICS), "both handle", *_STATISTICS]
    return f"## {measure.value}\n\n" + _table(header, rows)


def _beyond_llguidance(ours: list[Trial], theirs: list[Trial]) -> str:
    rows, means = [], []
    for label, is_refused in (("Refused by llguidance", True), ("The others", False)):
        trials = [
            our
            for our, their in zip(ours, theirs, strict=False)
            if (their.outcome is Outcome.REFUSED) == is_refused
        ]
        means.append(_statistics(handled(trials), Measure.STEP)[0])
        first_masks = pooled(trials, Measure.FIRST_MASK)
        prompt = np.count_nonzero(first_masks <= _PROMPT_FIRST_MASK_US)
        share = f"{prompt / len(trials):.1%}" if trials else "–"
        counts = map(str, (len(trials), len(first_masks), len(handled(trials))))
        rows.append([label, *counts, _figure(means[-1]), share])
    header = ["Cases", "tried", "compiled", "handled", "mean step µs", "first mask within 50 ms"]
    return (
        f"## Maskwright where llguidance refuses\n\n{_table(header, rows)}\n\n"
        f"The ratio of the mean steps is {_figure(means[0] / means[1])}. "
        "A case that Maskwright refuses too counts as late."
    )


def _statistics(trials: Iterable[Trial], measure: Measure) -> Microseconds:
    """NaN where there are too few times."""
    times = pooled(trials, measure)
    tails = (np.percentile(times, p) if supports(times, p) else np.nan for p in _PERCENTILES)
    return np.array([times.mean() if len(times) else np.nan, *tails])


def _figure(value: float, unit: str = "") -> str:
    if np.isnan(value):
        return "–"
    return (f"{value:.3g}" if value < 100 else f"{float(f'{value:.3g}'):,.0f}") + unit


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))
