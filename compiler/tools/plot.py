"""Draws plans as SVG: the strategy's triangle beside a timeline for each core."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from ..passes.schedule import Problem, Schedule
from ..passes.schedule_check import round_costs, unscheduled_cost

_COLOURS = {"mul": "#0072b2", "eval": "#e69f00"}  # distinct under colour blindness
_NAMES = {"mul": "multiplication by ℓ", "eval": "isogeny evaluation"}
_IDLE = "#eeeeee"
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "isogc",  # the same plan gives the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@dataclass(frozen=True)
class Panel:
    title: str
    problem: Problem
    schedule: Schedule
    lower_bound: int
    unit: float  # one integer cost, in the unit of the time axis


def draw_svg(panels: Sequence[Panel]) -> str:
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(12, 4.6 * len(panels)), layout="constrained")
        for panel, row in zip(panels, figure.subfigures(len(panels), squeeze=False)[:, 0], strict=True):
            triangle, timeline = row.subplots(1, 2, width_ratios=(1, 1.9))
            row.suptitle(panel.title, fontweight="bold")
            _draw_strategy(triangle, panel)
            _draw_timeline(timeline, panel)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": "isogc"})
    return text.getvalue()


def _draw_strategy(axes: Axes, panel: Panel) -> None:
    top = panel.problem.leaves - 1
    lines: defaultdict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for kind, i, j in sorted(task for tasks in panel.schedule.rounds for task in tasks):
        line, end = (i, j) if kind == "mul" else (j, i)
        _extend(lines[kind, line], end - 1, end)
    axes.fill([0, top, 0], [0, 0, top], color=_IDLE, linewidth=0)
    for kind in ("eval", "mul"):
        runs = [
            [(line, at) if kind == "mul" else (at, line) for at in span]
            for (line_kind, line), spans in lines.items()
            for span in spans
            if line_kind == kind
        ]
        _add_path(axes, runs, fill=False, edgecolor=_COLOURS[kind], linewidth=min(2, 160 / (top + 1)))
    margin = 0.02 * (top + 5)
    axes.set(xlim=(-margin, top + margin), ylim=(top + margin, -margin), aspect="equal")
    axes.set(title="Strategy", xlabel="curve i", ylabel="multiple ℓ^j of the kernel point: j")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    keys = [Patch(color=_COLOURS[kind], label=name) for kind, name in _NAMES.items()]
    axes.legend(handles=keys, loc="lower right", frameon=False)


def _draw_timeline(axes: Axes, panel: Panel) -> None:
    problem, costs = panel.problem, panel.problem.costs
    batch_costs = costs.batch_costs(problem.leaves)
    bars: defaultdict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    now = 0
    for tasks, duration in zip(panel.schedule.rounds, round_costs(panel.schedule, problem), strict=True):
        muls = sum(task.kind == "mul" for task in tasks)
        evals = len(tasks) - muls
        for core in range(muls):
            _extend(bars["mul", core], now, now + costs.mul)
        for core in range(muls, min(problem.cores, len(tasks))):
            share = -(-(evals - core + muls) // (problem.cores - muls))
            _extend(bars["eval", core], now, now + min(batch_costs[share], duration))
        now += duration

    cores = range(problem.cores)
    axes.barh(cores, now * panel.unit, height=0.8, color=_IDLE)
    for kind, colour in _COLOURS.items():
        boxes = [
            [(x * panel.unit, core + y) for x, y in ((start, -0.4), (end, -0.4), (end, 0.4), (start, 0.4))]
            for core in cores
            for start, end in bars[kind, core]
        ]
        _add_path(axes, boxes, facecolor=colour, linewidth=0, snap=False)
    bound = (panel.lower_bound - unscheduled_cost(problem)) * panel.unit
    axes.axvline(bound, color="black", linestyle="--", linewidth=1)
    axes.annotate(
        "lower bound ", (bound, 1), xycoords=("data", "axes fraction"), ha="right", va="top", fontsize="small"
    )
    axes.set(
        xlim=(0, max(now, 1) * panel.unit * 1.005), ylim=(problem.cores - 0.5, -0.5 - 0.05 * problem.cores)
    )
    left_out = ", without codomains and pushed points' last step" if unscheduled_cost(problem) else ""
    axes.set(title="Schedule", xlabel=f"time, in the unit of the costs{left_out}", ylabel="core")
    axes.yaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))


def _extend(spans: list[tuple[int, int]], start: int, end: int) -> None:
    """Append a span, joined to the last one if they touch."""
    if spans and spans[-1][1] == start:
        start = spans.pop()[0]
    spans.append((start, end))


def _add_path(axes: Axes, shapes: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
    """All the shapes as one SVG element, which keeps a long chain's file small."""
    if shapes:
        codes = [Path.LINETO if index else Path.MOVETO for shape in shapes for index in range(len(shape))]
        axes.add_artist(PathPatch(Path([point for shape in shapes for point in shape], codes), **style))
