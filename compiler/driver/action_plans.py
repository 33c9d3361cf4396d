"""Prices a class-group action's work in a backend's kernels, plans its rounds, and reports on both."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

from ..backends.costs import merge_costs
from ..backends.latency import FORK_COST, Latency
from ..backends.select import Target
from ..frontend.spec import Costs
from ..ir.statements import Call
from ..passes.rounds import Pass
from ..passes.schedule import CostModel
from ..passes.tally import Tally
from ..planner.csidh.expectation import ONCE, expected_events
from ..planner.csidh.prices import Event, Prices, Unit
from ..planner.csidh.search import METHODS, Plan
from ..schemes.action import Action
from .action_memory import compact
from .library import layout_report

_FORK_SYNCS = 4


@dataclass(frozen=True)
class Priced:
    """`given` describes the last unit that takes steps. The others keep their ratios to it."""

    scheme: Action
    sketch: Target
    given: Costs | None = None

    def tally(self, event: Event) -> Tally:
        """Of all cores together. On one, pricing has counted the procedures already."""
        tallies = self.sketch.tallies if self.sketch.program.cores > 1 else self.latency
        done, saved = self.scheme.work_of(event)
        tally = tallies.of(*done)
        tally.subtract(tallies.of(*saved))
        return tally

    @cached_property
    def latency(self) -> Latency:
        """A fork takes a few hand-overs, and the spec's `sync` is one."""
        if not self.given or self.given.sync is None:
            return Latency(self.sketch)
        built_in = _model(replace(self, given=None).prices)
        model = merge_costs(built_in, self.given)
        return Latency(
            self.sketch, min(_FORK_SYNCS * model.sync * built_in.mul // model.mul, FORK_COST << 12)
        )

    @cached_property
    def prices(self) -> Prices:
        def cost(event: Event) -> int:
            done, saved = self.scheme.work_of(event)
            return self.latency.cost(*done) - self.latency.cost(*saved)

        def unit(number: int, turns: int, odds: int) -> Unit:
            events = [Event("enter", number), Event("descend", number)]
            events += [Event("step", number, kept) for kept in range(self.scheme.most_points + 1)]
            enter, descend, *steps = (cost(event) if turns else 0 for event in events)
            return Unit(turns, odds, enter, descend, tuple(steps))

        units = tuple(map(unit, count(), self.scheme.turns, self.scheme.odds))
        prices = Prices(units, cost(Event("fresh")), self.sketch.layout.instances, self.scheme.sides)
        return _with_costs(prices, self.given) if self.given else prices

    def planned(self, methods: Sequence[str] = METHODS) -> "Planned":
        return Planned(self, self.scheme.plan(self.prices, methods))


def _model(prices: Prices) -> CostModel:
    typical = next(unit for unit in reversed(prices.units) if unit.turns)
    construct, *pushes = typical.steps
    evals = tuple(max(cost - construct, 1) for cost in pushes)
    return CostModel(typical.descend, evals, construct, FORK_COST // _FORK_SYNCS)


def _with_costs(prices: Prices, given: Costs) -> Prices:
    """The result is in the built-in unit, with `mul` as it was."""
    built_in = _model(prices)
    model = merge_costs(built_in, given)
    pushes = model.batch_costs(len(built_in.eval))[1:] if given.eval else model.eval
    evals = list(zip(pushes, built_in.eval, strict=True))

    def scaled(cost: int, new: int, old: int) -> int:
        return min(cost * new * built_in.mul // (old * model.mul), cost << 12)

    def rescaled(unit: Unit) -> Unit:
        start = scaled(unit.steps[0], model.construct, built_in.construct)
        extras = (
            scaled(cost - unit.steps[0], *ratio) for cost, ratio in zip(unit.steps[1:], evals, strict=True)
        )
        return replace(unit, steps=(start, *(start + extra for extra in extras)))

    return replace(prices, units=tuple(map(rescaled, prices.units)))


@dataclass(frozen=True)
class Planned:
    priced: Priced
    plan: Plan

    @cached_property
    def target(self) -> Target:
        scheme = self.priced.scheme
        return compact(scheme, self.priced.sketch.with_program(scheme.program(self.plan.rounds)))

    @property
    def call_cost(self) -> int:
        """With validation."""
        return self.plan.cost + self.priced.latency.cost(Call("validate"))

    @cached_property
    def expected(self) -> dict[str, Any]:
        """Of one action without validation. M and S count every lane that a kernel's width takes."""
        sketch, events = self.priced.sketch, expected_events(self.plan.rounds, self.priced.prices)
        total: Tally = Counter()
        for event, times in events.items():
            total.update({key: calls * times for key, calls in self.priced.tally(event).items()})
        products: Counter[bool] = Counter()
        for (name, width), calls in total.items():
            kernel = sketch.kernels[name].kernel if width else None
            for product in kernel.products if kernel else ():
                products[product.is_square] += calls * (kernel.copies(width) if kernel else 0)
        work = sketch.work_of(total)
        return {
            "cost": self.plan.cost,
            "passes": round(events[Event("fresh")] / ONCE, 2),
            "M": products[False] // ONCE,
            "S": products[True] // ONCE,
            "steps": work.steps // ONCE,
            "multiplies": work.multiplies // ONCE,
            "lane_fill": round(work.useful_lanes / (work.multiplies * sketch.layout.vector), 4),
        }

    def report(self) -> dict[str, Any]:
        """For NAME.json."""
        target, instances = self.target, self.priced.prices.instances
        batch = {"instances": instances, "method": self.plan.method} if instances > 1 else {}
        return {**layout_report(target), "cores": target.program.cores, **batch, **self.expected}

    def rounds_report(self) -> dict[str, Any]:
        """For `isogc plan`."""
        rounds, units, instances = self.plan.rounds, self.priced.scheme.units, self.priced.prices.instances

        def passes(each_round: Sequence[Pass]) -> list[dict[str, Any]]:
            names = [primes[0] if len(primes) == 1 else list(primes) for primes in units]
            return [
                {"primes": [names[u] for u in each.units], "kept": list(each.kept)} for each in each_round
            ]

        batch = {"instances": instances, "method": self.plan.method, "tolerances": list(rounds.tolerances)}
        return {
            "backend": self.priced.sketch.layout.name,
            **(batch if instances > 1 else {}),
            **self.expected,
            "rounds": [passes(each_round) for each_round in rounds.rounds],
            "sweep": passes(rounds.sweep),
        }
