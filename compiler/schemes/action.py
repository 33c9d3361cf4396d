"""What the programs of CSIDH and CTIDH share: passes over fresh points, and the entries.

A pass multiplies its fresh points by every prime, but spares the one point that will give that prime's
kernel. So no kept point needs multiplying after a step, and a strategy multiplies only one of the twins.
A dummy step has no kernel, and succeeds by a coin with the same chance as a real one.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..algorithms import velu
from ..algorithms.isogeny import CURVE, KERNEL
from ..algorithms.kept_points import KeptPoints
from ..algorithms.multiples import Multiples
from ..algorithms.rounds import FOLLOW_PLAN, chosen, plan_procedures, plan_sizes, taking
from ..algorithms.sampling import Sampling
from ..algorithms.tries import Tries
from ..algorithms.twins import POINT
from ..algorithms.validation import Validation, store_curve
from ..algorithms.velu_plan import Weights
from ..frontend.action import ActionSpec
from ..ir import statements as ir
from ..ir.numbers import Number, Secret, Var, equal
from ..ir.program import Procedure, Program
from ..ir.statements import Call, Copy, If, Loop, Statement
from ..passes.prune import prune
from ..passes.rounds import Pass, Rounds
from ..planner.csidh.prices import MOST_KEPT, Event, Prices
from ..planner.csidh.search import Plan, plan_action
from .action_rehearsal import action_rehearsal

REAL = Secret("real")  # whether the step's isogeny counts
FINE = Secret("fine")  # whether the step succeeds, real or not
AT_INFINITY = Secret("zero")

Body = tuple[Statement, ...]

_UNIT, _KEPT, _K = Var("unit"), Var("kept"), Var("k")
_PARTED = ir.Cell("parted", scope="common")  # the twins, and their curve


@dataclass(frozen=True)
class Action(ABC):
    """A unit is a prime or a batch of primes. `rows` limits the isogenies' own cells.

    `tasks` share each isogeny. With `parts_twins`, each of the fresh twins is cleared by a task of its own.
    """

    spec: ActionSpec
    ways: int
    batched: bool = False
    most_kept: int = MOST_KEPT
    rows: int | None = None
    weights: Weights = field(default_factory=Weights)
    tasks: int = 1
    parts_twins: bool = False

    @property
    @abstractmethod
    def units(self) -> tuple[tuple[int, ...], ...]:
        """Each one's primes."""

    @property
    @abstractmethod
    def turns(self) -> tuple[int, ...]:
        """The successful steps that each unit needs."""

    @property
    @abstractmethod
    def sizes(self) -> tuple[tuple[str, int], ...]:
        """Of the scheme's own arrays."""

    @abstractmethod
    def _read_key(self) -> Body: ...

    @abstractmethod
    def _side(self, unit: Number) -> Number:
        """Which of the twins gives the unit's next kernel."""

    @abstractmethod
    def _times(self, unit: Number) -> Body:
        """Within a multiplication, the prime of the unit's next step."""

    @abstractmethod
    def _clear(self, side: Number | None) -> Body:
        """Within a multiplication, every prime but those spared. It is of the twins, or of one side alone."""

    @abstractmethod
    def _judge(self, unit: Number) -> Body:
        """Sets FINE, given AT_INFINITY."""

    @abstractmethod
    def _isogeny(self, unit: Number, kept: Number) -> Body:
        """Sets REAL, runs `_map`, and takes the step off the key."""

    @abstractmethod
    def work_of(self, event: Event) -> tuple[Body, Body]:
        """What an event does, and what it saves. `_common_work` has some."""

    @property
    def twins(self) -> bool:
        return True

    @property
    def has_dummies(self) -> bool:
        return True

    @property
    def sides(self) -> int:
        return 1 + self.twins

    @property
    def stride(self) -> int:
        """The cells of the points at hand, which come first in `point`. A spare cell follows them."""
        return self.multiples.stride if self.twins else 1

    @property
    def most_points(self) -> int:
        return self.most_kept * self.sides

    @property
    def kept_points(self) -> KeptPoints:
        return KeptPoints(self.stride + 1, self.sides // self.stride)

    @property
    def point_cells(self) -> int:
        return max((self.most_kept + 1) * self.stride + 1, 4)

    @property
    def odds(self) -> tuple[int, ...]:
        """For each unit: one try in so many fails."""
        return tuple(primes[0] for primes in self.units)

    def plan(self, prices: Prices, methods: Sequence[str]) -> Plan:
        return plan_action(prices, methods)

    @cached_property
    def multiples(self) -> Multiples:
        return Multiples(self.ways, self.spec.primes, self.spec.cofactor)

    @cached_property
    def isogenies(self) -> velu.Velu:
        degrees = tuple(
            primes if turns else (3,) for primes, turns in zip(self.units, self.turns, strict=True)
        )
        return velu.Velu(
            degrees,
            self.ways,
            points=max(self.most_kept * self.stride, 3),
            spread=self.kept_points.spread,
            real=REAL if self.has_dummies else 1,
            rows=self.rows,
            weights=self.weights,
            tasks=self.tasks,
        )

    def program(self, plan: Rounds) -> Program:
        spec, multiples = self.spec, self.multiples
        tries, validation = self._tries(plan.tolerances), Validation(spec.p, multiples)
        procedures = (
            *multiples.procedures,
            *Sampling(spec.p, multiples).procedures,
            *validation.procedures,
            *self.isogenies.procedures,
            *self._procedures(),
            *self._pass_procedures(tries),
            *plan_procedures(plan),
            *self._entries(tries, validation),
            action_rehearsal(spec.p, multiples, self.isogenies, self.turns),
        )
        sizes = ("point", self.point_cells), ("parted", 3), *self.sizes, *multiples.sizes, *tries.sizes
        return prune(Program(procedures, (*sizes, *plan_sizes(plan), *self.isogenies.array_sizes), self.ways))

    def sketch(self) -> Program:
        """It has every plan's kernels and flows, so it fixes the layout."""
        count = len(self.turns)
        return self.program(Rounds((), (Pass(tuple(range(count)), (0,) * count, self.sides),), (0,) * count))

    def _procedures(self) -> tuple[Procedure, ...]:
        """The scheme's own, which the passes may call."""
        return ()

    def _tries(self, tolerances: tuple[int, ...] = ()) -> Tries:
        return Tries(self.turns, tolerances, self.batched)

    def _common_work(self, event: Event) -> Body:
        """Of a descent or a step, or of fresh points before any prime is spared."""
        if event.kind == "fresh":
            return Loop("k", 0, len(self.turns), (ir.Set(taking(_K), 0),)), Call("begin", (0,))
        if event.kind == "descend":
            return self._remove(event.unit) if self.twins else self._multiplied(*self._times(event.unit))
        return self._isogeny(event.unit, event.kept)

    def _draw(self) -> Body:
        alone = self.multiples.pick(POINT[0], 0, 0) * (not self.twins and self.ways > 1)
        return Sampling(self.spec.p, self.multiples).draw(0), *alone

    def _multiplied(self, *factors: Statement, alone: bool = False) -> Body:
        return self.multiples.begin(0, 0, int(self.twins and not alone)), *factors, self.multiples.end()

    def _cleared(self, side: Number | None) -> Body:
        cofactor = self._multiplied(self.multiples.times_cofactor(), alone=side is not None)
        return *cofactor, *self._multiplied(*self._clear(side), alone=side is not None)

    def _begin(self) -> Body:
        if not self.parts_twins:
            return *self._draw(), *self._cleared(None)
        return (
            *self._draw(),
            *(s for side in (0, 1) for s in self.multiples.pick(_PARTED[side], 0, side)),
            Copy(_PARTED[2], CURVE),
            ir.Fork(2, Call("clear_side", (Var("count"),))),
            Copy(CURVE, _PARTED[2]),
            *self.multiples.fill(0, _PARTED[0]),
            *self.multiples.put(0, _PARTED[1], 1),
        )

    def _clear_side(self) -> Procedure:
        own = _PARTED[Var("side")]
        body = Copy(CURVE, _PARTED[2]), Copy(POINT[0], own), *self._cleared(Var("side")), Copy(own, POINT[0])
        return Procedure("clear_side", "One of the fresh twins, as a task.", ("side", "count"), body)

    def _remove(self, unit: Number, other: int = 0) -> Body:
        """Multiplies the one of the twins that holds the prime, or the other one."""
        multiples, side, spare = self.multiples, self._side(unit) ^ other, self.stride
        times = self._alone(spare, *self._times(unit))
        return *multiples.pick(POINT[spare], 0, side), *times, *multiples.put(0, POINT[spare], side)

    def _alone(self, slot: Number, *factors: Statement) -> Body:
        return self.multiples.begin(slot, slot, twins=0), *factors, self.multiples.end()

    def _pick(self, to: ir.Cell, unit: Number) -> Body:
        return self.multiples.pick(to, 0, self._side(unit)) if self.twins else (Copy(to, POINT[0]),)

    def _test(self, unit: Number) -> Body:
        return *self._pick(KERNEL, unit), ir.Test(AT_INFINITY, KERNEL, 1), *self._judge(unit)

    def _map(self, unit: Number, kept: Number) -> Body:
        """Where REAL is set, moves the curve and the kept points along the isogeny of KERNEL."""
        stack, real = self.kept_points, REAL if self.has_dummies else None
        isogeny = self.isogenies.call(unit, stack.start, stack.stop(kept), lone=stack.is_odd(kept))
        return isogeny, Copy(CURVE, velu.CODOMAIN, real)

    def _branch(self) -> Body:
        """A single leaf needs one point, on either side of the branch."""
        multiples, stack, spare = self.multiples, self.kept_points, POINT[self.stride]
        leaf, split, stop = Var("leaf"), Var("split"), Var("stop")
        later = Loop("k", split, stop, self._times(chosen(_K)))
        if not self.twins:
            return stack.push(_KEPT, POINT[0]), *self._alone(0, later)
        one = *self._pick(spare, chosen(split)), stack.push(_KEPT, spare)
        both = tuple(s for k in (0, 1) for s in (*multiples.pick(spare, 0, k), stack.push(_KEPT + k, spare)))
        to_leaf = (
            *self._pick(spare, chosen(leaf)),
            *self._alone(self.stride, later),
            *multiples.fill(0, spare),
        )
        to_many = (Loop("k", split, stop, self._remove(chosen(_K))),)
        return If(equal(split + 1, stop), one, both), If(equal(leaf + 1, split), to_leaf, to_many)

    def _resume(self) -> Body:
        multiples, stack, spare = self.multiples, self.kept_points, POINT[self.stride]
        if not self.twins:
            return (stack.pop(_KEPT, POINT[0]),)
        first = If(Var("points") - 1, (stack.pop(_KEPT, spare), *multiples.put(0, spare, 0)))
        return stack.pop(_KEPT + Var("points") - 1, spare), *multiples.fill(0, spare), first

    def _pass_procedures(self, tries: Tries) -> tuple[Procedure, ...]:
        drop = Loop("k", 0, _KEPT, self._alone(self.kept_points.start + _K, *self._times(_UNIT)))
        step = self._test(_UNIT) + tries.attempt(_UNIT, FINE, self._isogeny(_UNIT, _KEPT), (drop,))
        places = "leaf", "split", "stop", "kept"
        return (
            *([self._clear_side()] if self.parts_twins else []),
            Procedure("begin", "Fresh points, each with only its own kernels.", ("count",), self._begin()),
            Procedure("branch", "Keeps points for the later leaves, and descends.", places, self._branch()),
            Procedure("step", "Tries one isogeny.", ("unit", "kept"), step),
            Procedure(
                "resume", "Takes up the points that were kept last.", ("kept", "points"), self._resume()
            ),
        )

    def _entries(self, tries: Tries, validation: Validation) -> tuple[Procedure, ...]:
        act = *self._read_key(), ir.Reveal(), tries.start(), FOLLOW_PLAN, *store_curve("a_out")
        start, buffers = (ir.Seed("seed"), *validation.load("a")), ("a_out", "a", "exponents", "seed")
        checked = *start, *validation.check(), Call("act")
        return (
            validation.entry,
            Procedure("act", "Checks the key, and applies it to the curve.", (), act),
            Procedure("action", "Validates the curve, and acts on it.", (), checked, buffers),
            Procedure("action_validated", "The action alone.", (), (*start, Call("act")), buffers),
        )
