"""The latency curves: time against percentile, with the tail stretched out."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from .engines import ENGINES, OURS
from .report import Results, handled, pooled, supports
from .trial import Measure

_PANELS = (Measure.STEP, Measure.REPEATED_STEP, Measure.FIRST_MASK)
# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#000000", "#0072b2", "#009e73", "#d55e00", "#cc79a7")
_TIMES = ("1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s")
# Text stays text, which keeps the file small. The salt keeps its ids the same from run to run.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "maskwright", "font.size": 9}


def draw(results: Results, file: Path) -> None:
    packages = list(dict.fromkeys(engine.package for engine in ENGINES.values()))
    nines = np.linspace(0.05, 3, 60)  # 1 is p90, 2 is p99, and so on.
    percents = 100 - 100 * 10**-nines
    with rc_context(_STYLE):
        figure = Figure(figsize=(10.5, 3.4), layout="constrained")
        panels = figure.subplots(1, len(_PANELS))
        panels[1].sharey(panels[0])
        for axes, measure in zip(panels, _PANELS, strict=True):
            axes.set(title=measure.value, xlim=(0, 3))
            axes.set_xticks([np.log10(2), 1, 2, 3], ["p50", "p90", "p99", "p99.9"])
            axes.set_yticks(range(len(_TIMES)), _TIMES)
            axes.grid(color="#e5e5e5")
            axes.spines[["top", "right"]].set_visible(False)
            for name, trials in results.items():
                times = pooled(handled(trials), measure)
                shown = [percent for percent in percents if supports(times, percent)]
                axes.plot(
                    nines[: len(shown)],
                    np.log10(np.percentile(times, shown)) if shown else [],
                    label=f"{name} ({len(handled(trials))})",
                    color=_COLOURS[packages.index(ENGINES[name].package)],
                    linestyle="--" if name.endswith("-dynamic") else "-",
                    linewidth=2.2 if name == OURS else 1.3,
                )
            axes.autoscale(axis="y")
        figure.legend(
            handles=panels[0].lines,
            title="Engine (cases in its curve)",
            loc="outside right center",
            frameon=False,
        )
        figure.savefig(file, metadata={"Date": None})
