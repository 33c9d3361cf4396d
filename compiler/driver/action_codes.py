"""Fits a class-group action's scheme to each backend, for one call and for a batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..backends.c_library import STACK_LIMIT, Code
from ..backends.costs import velu_weights
from ..backends.layout import Layout, Shape
from ..backends.memory import memory_needed
from ..backends.select import Target, backends_up_to, choose_layout
from ..frontend.action import ActionSpec
from ..passes.bounds import Overflow
from ..planner.csidh.prices import Event
from ..planner.csidh.search import METHODS
from ..schemes.action import Action, Body
from .action_plans import Planned, Priced

_STACK_MARGIN = 6144  # for the plan's own integers, and the C around the program
_GOOD_ROWS = 28  # with fewer, the square-root formulas lose much of their gain
_LEAST_KEPT = 2


def action_codes(
    kind: type[Action], spec: ActionSpec, methods: Sequence[str] = METHODS
) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    codes, reports = [], {}
    for backend in backends_up_to(spec.vector):
        single, batch = _plans(kind, spec, backend, methods)
        fewest = batch.plan.cost // single.plan.cost + 1 if batch else 1
        codes.append(Code(single.target, batch.target if batch else None, fewest))
        reports[backend.name] = single.report() | ({"batch": batch.report()} if batch else {})
    return codes, reports


def action_plan_report(kind: type[Action], spec: ActionSpec, methods: Sequence[str]) -> dict[str, Any]:
    single, batch = _plans(kind, spec, backends_up_to(spec.vector)[0], methods)
    return single.rounds_report() | ({"batch": batch.rounds_report()} if batch else {})


def _plans(
    kind: type[Action], spec: ActionSpec, backend: type[Layout], methods: Sequence[str]
) -> tuple[Planned, Planned | None]:
    batch = priced(kind, spec, backend, batched=True).planned(methods) if backend.vector > 1 else None
    return priced(kind, spec, backend).planned(), batch


def priced(kind: type[Action], spec: ActionSpec, backend: type[Layout], batched: bool = False) -> Priced:
    """A batch spreads its groups over the cores, so only one call has tasks."""
    shape = Shape(parts=1, batched=batched)
    scheme = kind(spec, backend.ways_for(shape), batched)
    sketch = choose_layout(backend, spec.p, shape, scheme.sketch(), _typical_step(scheme))
    weights = velu_weights(sketch.layout)
    given = spec.costs if backend.vector == spec.vector and not batched else None
    alone = _within_the_stack(_changed(Priced(scheme, sketch, given), weights=weights))
    return _on_cores(alone) if spec.cores > 1 and not batched else alone


def _typical_step(scheme: Action) -> Body:
    active = [unit for unit, turns in enumerate(scheme.turns) if turns]
    return scheme.work_of(Event("step", active[len(active) // 2], min(scheme.most_points, scheme.sides + 1)))[
        0
    ]


def _changed(base: Priced, **changes: Any) -> Priced:
    scheme = replace(base.scheme, **changes)
    return Priced(scheme, Target.of(base.sketch.layout, scheme.sketch()), base.given)


def _on_cores(best: Priced) -> Priced:
    """Takes each way to share the work that saves at least a tenth of its time."""

    def better(work: Callable[[Action], Body], **changes: Any) -> Priced:
        try:
            shared = _within_the_stack(_changed(best, **changes))
        except Overflow:
            return best
        after, before = (each.latency.cost(*work(each.scheme)) for each in (shared, best))
        return shared if 10 * after < 9 * before else best

    if best.scheme.twins:
        best = better(lambda scheme: scheme.work_of(Event("fresh"))[0], parts_twins=True)
    tasks = 1
    while best.scheme.tasks == tasks < best.scheme.spec.cores:
        tasks = min(2 * tasks, best.scheme.spec.cores)
        best = better(_typical_step, tasks=tasks)
    return best


def _within_the_stack(base: Priced) -> Priced:
    """Gives up kept points and the isogenies' tables, as far as the stack's limit asks and speed allows."""
    scheme, sketch = base.scheme, base.sketch
    excess = memory_needed([sketch], scheme.spec.cores).stack + _STACK_MARGIN - STACK_LIMIT
    if excess <= 0:
        return base
    rows, kept = scheme.isogenies.rows_used + excess // -sketch.layout.row_bytes, scheme.most_kept
    while kept > _LEAST_KEPT and rows < _GOOD_ROWS + kept * scheme.stride:
        rows, kept = rows + scheme.stride, kept - 1
    least = _GOOD_ROWS + kept * scheme.stride if scheme.batched and rows < _GOOD_ROWS else 0
    return _changed(base, most_kept=kept, rows=max(rows, least))
