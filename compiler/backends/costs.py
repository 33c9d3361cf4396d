"""The planner's cost table for a chain, derived from its compiled kernels and the spec's own costs."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import lcm

from ..algorithms.route import Route
from ..algorithms.velu_plan import Weights
from ..algorithms.velu_shared import PRODUCT, SQUARES
from ..frontend.spec import Costs
from ..ir.statements import Statement
from ..passes.packing import pack
from ..passes.schedule import CostModel
from ..schemes.velu_chain import VeluChain
from .latency import FORK_COST
from .layout import Layout
from .select import Target

_LONGEST_BATCH = 12
_HAND_OVER_COST = 8000  # a flag and then a row, between cores that share no cache
LARGE_FORK_COST = 2 * FORK_COST  # a chain's tasks have more cells to hand over and to wipe


def hot_statements(chain: Route) -> tuple[Statement, ...]:
    """About the mix of work that a strategy has."""
    return chain.multiply(0, 0, 2, resumes=True), chain.step.push(0, 3)


def kernel_costs(chain: Route, target: Target) -> CostModel:
    """The codomain includes what the first multiplication on it takes more than the others."""
    first, later = (target.work(chain.multiply(0, 0, 1, resumes=resumes)).cost for resumes in (False, True))
    step = chain.step
    start, codomain = target.work(step.start(0)).cost, target.work(*step.move_curve()).cost + first - later
    model = _model(chain, target, start + codomain, lambda count: target.work(step.push(0, count)).cost)
    return replace(model, codomain=codomain)


def fused_costs(chain: VeluChain, target: Target, in_tasks: bool = False) -> CostModel:
    """A point costs what it adds to a step. In tasks, each fork lasts as long as its busiest task."""

    def step(points: int) -> int:
        forks = [[target.work(call).cost for call in fork] for fork in chain.forks(points) if in_tasks]
        saved = sum(sum(tasks) - max(tasks) - LARGE_FORK_COST for tasks in forks)
        return target.work(*chain.isogeny(0, 0, points)).cost - saved

    construct = step(0)
    return _model(chain, target, construct, lambda count: step(count) - construct)


def _model(chain: Route, target: Target, construct: int, push: Callable[[int], int]) -> CostModel:
    batches: list[int] = []
    longest = 0
    for count in range(1, _LONGEST_BATCH + 1):
        batches.append(push(count))
        if all(batches[-1] < batches[part - 1] + batches[count - part - 1] for part in range(1, count)):
            longest = count
    multiply = target.work(chain.multiply(0, 0, 1, resumes=True)).cost
    return CostModel(multiply, tuple(batches[:longest]), construct, _HAND_OVER_COST)


def velu_weights(layout: Layout) -> Weights:
    (multiply,), (square,) = pack(PRODUCT).steps, pack(SQUARES).steps
    steps = (multiply, False), (square, False), (multiply, True)
    costs = (layout.step_work(step, layout.ways, summed)[0] for step, summed in steps)
    return Weights(*(*costs, layout.operation_cost("Sum"), layout.operation_cost("Copy")))


def unit_of(model: CostModel, given: Costs) -> Fraction:
    """One unit of the model in the spec's own, going by the first entry that the spec gives."""
    pairs = (
        (given.mul, model.mul),
        (given.eval[0] if given.eval else None, model.eval[0]),
        (given.construct, model.construct),
        (given.sync, model.sync),
    )
    return next((value / cost for value, cost in pairs if value), Fraction(1))


def merge_costs(built_in: CostModel, given: Costs | None) -> CostModel:
    """An entry that the spec leaves out keeps its built-in ratio to the first one given."""
    if given is None:
        return built_in
    unit = unit_of(built_in, given)
    pairs = (given.mul, built_in.mul), (given.construct, built_in.construct), (given.sync, built_in.sync)
    mul, construct, sync = (default * unit if value is None else value for value, default in pairs)
    evals = given.eval or tuple(cost * unit for cost in built_in.eval)
    scale = lcm(*(Fraction(cost).denominator for cost in (mul, construct, sync, *evals)))
    return CostModel(
        int(mul * scale),
        tuple(int(cost * scale) for cost in evals),
        int(construct * scale),
        int(sync * scale),
        int(construct * scale) * built_in.codomain // max(built_in.construct, 1),
    )
