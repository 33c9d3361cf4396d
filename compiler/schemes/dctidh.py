"""The program of a `dctidh` block. A public key's seed names twins of full order, so one pass does it all.

A unit is one step. A batch's steps take distinct primes in ascending order, so each has a narrower range.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ..algorithms.rounds import FOLLOW_PLAN
from ..algorithms.tries import Tries
from ..algorithms.validation import Validation, store_curve
from ..ir import statements as ir
from ..ir.numbers import Integers, Number, Secret, Var, less
from ..ir.program import Procedure
from ..ir.statements import Call, Loop, Set
from ..passes.rounds import Rounds
from ..planner.csidh.expectation import expected_cost
from ..planner.csidh.order import best_round
from ..planner.csidh.prices import Prices
from ..planner.csidh.search import Plan
from ..planner.csidh.strategy import Leaf
from .action import FINE, Body
from .ctidh_secrets import INDEX, SecretPrimes, exponent, magnitude, negative, picked
from .dctidh_seeds import Seeds

_UNIT, _BATCH = Var("unit"), Var("batch")
_NEVER = 1 << 64  # as the odds of a failure
_RESTARTS = 3


@dataclass(frozen=True)
class Dctidh(SecretPrimes):
    @cached_property
    def ranges(self) -> tuple[range, ...]:
        return tuple(
            range(span.start + step, span.stop - (bound - 1 - step))
            for span, bound in zip(self.spec.spans, self.spec.bounds, strict=True)
            for step in range(bound)
        )

    @property
    def turns(self) -> tuple[int, ...]:
        return (1,) * len(self.ranges)

    @property
    def odds(self) -> tuple[int, ...]:
        return (_NEVER,) * len(self.ranges)

    def plan(self, prices: Prices, methods: Sequence[str]) -> Plan:
        """There are no second points, so a second pass is priced out."""
        leaves = [Leaf(number, unit.descend, unit.steps) for number, unit in enumerate(prices.units)]
        dearest = sum(leaf.descend * len(leaves) + max(leaf.steps) for leaf in leaves)
        rounds = Rounds((best_round(leaves, dearest, _RESTARTS),), (), (0,) * len(leaves))
        return Plan(rounds, expected_cost(rounds, prices), "extra-dummy")

    @cached_property
    def seeds(self) -> Seeds:
        return Seeds(self.spec, self.multiples, self.parts_twins)

    @property
    def sizes(self) -> tuple[tuple[str, int], ...]:
        return *super().sizes, *self.seeds.sizes

    @property
    def point_cells(self) -> int:
        return max(super().point_cells, self.seeds.orders.cells)

    def _read_key(self) -> Body:
        """Dummy steps take a batch's first primes that the key does not use."""
        spare, taken, used = map(Secret, ("spare_steps", "taken", "used"))
        edges = Integers("batch_edges", tuple(accumulate(self.spec.batches, initial=0)))
        steps = Integers("batch_steps", tuple(accumulate(self.spec.bounds, initial=0)))
        primes, units = (edges[_BATCH], edges[_BATCH + 1]), (steps[_BATCH], steps[_BATCH + 1])
        check = ir.Require(less(magnitude(INDEX), 2), ir.Failure.KEY), Set(spare, spare - magnitude(INDEX))
        deal = (
            Set(used, exponent(INDEX) & 1),
            Set(taken, taken + (used | less(0, spare))),
            Set(spare, spare - 1 + used),
            Loop("unit", *units, (Set(picked(_UNIT), picked(_UNIT) + less(taken, _UNIT + 1)),)),
        )
        batch = (
            Set(spare, units[1] - units[0]),
            Loop("index", *primes, check),
            ir.Require(less(-1, spare), ir.Failure.KEY),
            Set(taken, units[0]),
            Loop("unit", *units, (Set(picked(_UNIT), primes[0]),)),
            Loop("index", *primes, deal),
        )
        return Loop("batch", 0, len(self.spec.bounds), batch), Loop(
            "unit", 0, len(self.ranges), self._hold(_UNIT)
        )

    def _holder(self, index: Number) -> Number:
        return (exponent(index) & 1) + negative(index)

    def _draw(self) -> Body:
        return self.seeds.twins()

    def _judge(self, unit: Number) -> Body:
        return (Set(FINE, 1),)

    def _procedures(self) -> tuple[Procedure, ...]:
        return self.seeds.procedures

    def _entries(self, tries: Tries, validation: Validation) -> tuple[Procedure, ...]:
        act = *self._read_key(), ir.Reveal(), tries.start(), FOLLOW_PLAN, *store_curve("a_out")
        load, buffers = self.seeds.load(), ("a_out", "public", "exponents")
        check = *load, *self.seeds.check()
        return (
            Procedure("validate", "Whether the curve and its seed are valid.", (), check, ("public", "seed")),
            Procedure("act", "Checks the key, and applies it to the curve.", (), act),
            Procedure(
                "action", "Validates the public key, and acts.", (), (*check, Call("act")), (*buffers, "seed")
            ),
            Procedure("action_validated", "The action alone.", (), (*load, Call("act")), buffers),
            self.seeds.search,
        )
