"""The planner's cost table for a chain, derived from its compiled kernels and the spec's own costs."""

from fractions import Fraction
from math import lcm

from ..algorithms.route import Route
from ..frontend.spec import Costs
from ..ir.statements import Statement
from ..passes.prices import Prices
from ..passes.schedule import CostModel
from .select import Target

_LONGEST_BATCH = 12
_HAND_OVER_COST = 8000  # a flag and then a row, between cores that share no cache


def hot_statements(chain: Route) -> tuple[Statement, ...]:
    """About the mix of work that a strategy has."""
    return chain.multiply(0, 0, 2), chain.step.push(0, 3)


def kernel_costs(chain: Route, target: Target) -> CostModel:
    step = chain.step
    batches: list[int] = []
    longest = 0
    for count in range(1, _LONGEST_BATCH + 1):
        batches.append(target.work(step.push(0, count)).cost)
        if all(batches[-1] < batches[part - 1] + batches[count - part - 1] for part in range(1, count)):
            longest = count
    construct = target.work(step.start(0), *step.move_curve()).cost
    return CostModel(
        target.work(chain.multiply(0, 0, 1)).cost, tuple(batches[:longest]), construct, _HAND_OVER_COST
    )


def prices(chain: Route, target: Target, costs: CostModel) -> Prices:
    """Splits `costs.construct` as the kernels do."""
    start, codomain = target.work(chain.step.start(0)).cost, target.work(*chain.step.move_curve()).cost
    return Prices(costs, costs.construct * start // (start + codomain))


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
    )
