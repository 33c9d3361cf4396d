"""Fits a class-group action's scheme to each backend, for one call and for a batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ..backends.c_library import Code
from ..backends.costs import velu_weights
from ..backends.layout import Layout, Shape
from ..backends.select import Target, backends_up_to, choose_layout
from ..frontend.action import ActionSpec
from ..passes.bounds import Overflow
from ..planner.csidh.prices import Event
from ..planner.csidh.search import METHODS
from ..schemes.action import Action, Body
from .action_memory import within_the_stack
from .action_plans import Planned, Priced

# Of a whole call. Predicted gains are off by up to 4%, so a smaller one may be none.
_MOST_FORKED_TIME = Fraction(15, 16)


def action_codes(
    kind: type[Action], spec: ActionSpec, methods: Sequence[str] = METHODS
) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    codes, reports = [], {}
    for backend in backends_up_to(spec.vector):
        single, forked, batch = _plans(kind, spec, backend, methods)
        costs = (planned.plan.cost for planned in (single, batch) if planned)
        second = replace(forked.target, layout=replace(forked.target.layout, forked=True)) if forked else None
        codes.append(Code(single.target, batch.target if batch else None, second, *costs))
        reports[backend.name] = (forked or single).report() | ({"batch": batch.report()} if batch else {})
    return codes, reports


def action_plan_report(kind: type[Action], spec: ActionSpec, methods: Sequence[str]) -> dict[str, Any]:
    single, forked, batch = _plans(kind, spec, backends_up_to(spec.vector)[0], methods)
    return (forked or single).rounds_report() | ({"batch": batch.rounds_report()} if batch else {})


def _plans(
    kind: type[Action], spec: ActionSpec, backend: type[Layout], methods: Sequence[str]
) -> tuple[Planned, Planned | None, Planned | None]:
    """For one call on one core, for one on several if that pays, and for a batch, whose groups share them."""
    batch = priced(kind, spec, backend, batched=True).planned(methods) if backend.vector > 1 else None
    single = priced(kind, spec, backend).planned()
    return single, forked_plan(single), batch


def forked_plan(single: Planned) -> Planned | None:
    shared = _on_cores(single.priced) if single.priced.scheme.spec.cores > 1 else single.priced
    if shared is single.priced:
        return None
    forked = shared.planned()
    return forked if forked.call_cost < _MOST_FORKED_TIME * single.call_cost else None


def priced(kind: type[Action], spec: ActionSpec, backend: type[Layout], batched: bool = False) -> Priced:
    """On one core."""
    scheme, sketch = _sketched(kind, spec, backend, batched)
    weights = velu_weights(sketch.layout)
    given = spec.costs if backend.vector == spec.vector and not batched else None
    return _within_the_stack(_changed(Priced(scheme, sketch, given), weights=weights))


@lru_cache(maxsize=8)
def _sketched(
    kind: type[Action], spec: ActionSpec, backend: type[Layout], batched: bool
) -> tuple[Action, Target]:
    shape = Shape(parts=1, batched=batched)
    scheme = kind(spec, backend.ways_for(shape), batched)
    return scheme, choose_layout(backend, spec.p, shape, scheme.sketch(), _typical_step(scheme))


def _typical_step(scheme: Action) -> Body:
    active = [unit for unit, turns in enumerate(scheme.turns) if turns]
    kept = min(scheme.most_points, scheme.sides + 1)
    return scheme.work_of(Event("step", active[len(active) // 2], kept))[0]


def _changed(base: Priced, **changes: Any) -> Priced:
    scheme = replace(base.scheme, **changes)
    return Priced(scheme, base.sketch.with_program(scheme.sketch()), base.given)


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
    scheme, spec = base.scheme, base.scheme.spec
    vectors = (backend for backend in backends_up_to(spec.vector) if backend.vector > 1)
    rivals = [_sketched(type(scheme), spec, backend, scheme.batched) for backend in vectors]
    scheme = within_the_stack(scheme, base.sketch, rivals)
    return base if scheme == base.scheme else _changed(base, most_kept=scheme.most_kept, rows=scheme.rows)
