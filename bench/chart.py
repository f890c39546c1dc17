"""The chart of docs/speed.md."""

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from bench.cases import GROUPS


def draw_speedups(timings, path):
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.subplots()
    for index, group in enumerate(GROUPS):
        speedups = [timing.speedup for timing in timings if timing.case.group == group]
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(speedups))
        axes.scatter(speedups, index + jitter, s=14, color="#0072b2")
    axes.set_xscale("log")
    ticks = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.set_yticks(range(len(GROUPS)), GROUPS)
    axes.minorticks_off()
    axes.set(xlabel="Speedup of conv2d over the fastest peer; one dot per case", ylim=(len(GROUPS) - 0.5, -0.5))
    axes.axvline(1, color="black", linewidth=0.8)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
