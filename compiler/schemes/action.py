"""What the programs of CSIDH and CTIDH share: the steps of a pass, and the entries.

A dummy step has no kernel, and succeeds by a coin with the same chance as a real one.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..algorithms import velu
from ..algorithms.isogeny import CURVE, KERNEL
from ..algorithms.rounds import FOLLOW_PLAN, plan_procedures, plan_sizes, taking
from ..algorithms.sampling import Sampling
from ..algorithms.tries import Tries
from ..algorithms.validation import Validation, store_curve
from ..algorithms.velu_plan import Weights
from ..ir import statements as ir
from ..ir.numbers import Number, Secret, Var
from ..ir.program import Procedure, Program
from ..ir.statements import Call, Copy, Loop
from ..passes.prune import prune
from ..passes.rounds import Pass, Rounds
from ..planner.csidh.prices import Event, Prices
from ..planner.csidh.search import Plan, plan_action
from .action_points import ActionPoints, Body
from .action_rehearsal import action_rehearsal

__all__ = ["AT_INFINITY", "FINE", "REAL", "Action", "Body"]

REAL = Secret("real")  # whether the step's isogeny counts
FINE = Secret("fine")  # whether the step succeeds, real or not
AT_INFINITY = Secret("zero")

_UNIT, _KEPT, _K = Var("unit"), Var("kept"), Var("k")


@dataclass(frozen=True)
class Action(ActionPoints):
    """A unit is a prime or a batch of primes. `rows` limits the isogenies' cells, and `tasks` share each."""

    rows: int | None = None
    weights: Weights = field(default_factory=Weights)
    tasks: int = 1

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
    def _judge(self, unit: Number) -> Body:
        """Sets FINE, given AT_INFINITY."""

    @abstractmethod
    def _isogeny(self, unit: Number, kept: Number) -> Body:
        """Sets REAL, runs `_map`, and takes the step off the key."""

    @abstractmethod
    def work_of(self, event: Event) -> tuple[Body, Body]:
        """What an event does, and what it saves. `_common_work` has some."""

    @property
    def has_dummies(self) -> bool:
        return True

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

    def _test(self, unit: Number) -> Body:
        return *self._pick(KERNEL, unit), ir.Test(AT_INFINITY, KERNEL, 1), *self._judge(unit)

    def _map(self, unit: Number, kept: Number) -> Body:
        """Where REAL is set, moves the curve and the kept points along the isogeny of KERNEL."""
        stack, real = self.kept_points, REAL if self.has_dummies else None
        isogeny = self.isogenies.call(unit, stack.start, stack.stop(kept), lone=stack.is_odd(kept))
        return isogeny, Copy(CURVE, velu.CODOMAIN, real)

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
