"""The program of a `sike` block: SIDH's four functions, and the two forms of them that the KEM needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..algorithms.affine import make_affine
from ..algorithms.isogeny import CURVE
from ..algorithms.rehearsal import REHEARSAL_ELEMENTS, rehearsal
from ..algorithms.scalars import residue_sizes
from ..formulas import sidh
from ..frontend.sike import SikeSpec
from ..ir import statements as ir
from ..ir.numbers import Secret, Var
from ..ir.program import Procedure, Program
from ..ir.statements import Call, Cell, Copy, Element, Statement, apply
from ..ir.trace import trace
from ..passes import moves
from ..passes.moves import Walk
from ..passes.prune import prune
from ..passes.widen import widened_procedure
from .sike_check import CHECK_SLOTS, descend, require_basis
from .sike_isogeny import IMAGES, Body, Isogeny

_FINITE, _LAST_CURVE = Secret("finite"), Cell("last_curve", scope="common")


@dataclass(frozen=True)
class Plan:
    """An isogeny's walks, and the nodes of the first column that have a ladder of their own."""

    walks: tuple[Walk, ...]
    cuts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Plans:
    """By the isogenies' names. `joint` is the walk of Alice's two isogenies in two ways."""

    alone: Mapping[str, Plan]
    teams: Mapping[str, Plan]
    joint: Walk | None


@dataclass(frozen=True)
class Sike:
    spec: SikeSpec
    ways: int
    cores: int

    @cached_property
    def isogenies(self) -> tuple[Isogeny, ...]:
        return tuple(
            Isogeny(self.spec, letter, public, self.ways) for letter in "ab" for public in (True, False)
        )

    def program(self, plans: Plans) -> Program:
        public_a = self.isogenies[0]
        narrow = _steps(isogeny.in_each_way for isogeny in self.isogenies)
        procedures = [*_steps(self.isogenies), *map(widened_procedure, narrow)]
        procedures += [*public_a.image_procedures(), *self._endings()]
        for isogeny in self.isogenies:
            procedures += self._side(isogeny, plans.alone[isogeny.name], plans.teams.get(isogeny.name))
        procedures += [*self._both(plans.joint), *self._checked(), self._rehearsal()]
        return prune(Program(tuple(procedures), self._sizes(plans), self.ways))

    def sketch(self) -> Program:
        """Two isogenies for each route. It has every plan's kernels and flows, so it fixes the layout."""

        def walk(leaves: int, points: int) -> Walk:
            steps = (
                (moves.Construct(c, points), moves.Codomain(c), moves.Push(c, 0, 4)) for c in (0, leaves - 1)
            )
            return Walk(((moves.Multiply(points + 1, points, 0, False), *sum(steps, ())),))

        plans = {
            isogeny.name: Plan(
                tuple(walk(route.leaves, route.points) for route in isogeny.routes),
                (1,) if isogeny.public and isogeny.letter == "a" and self.ways > 1 else (),
            )
            for isogeny in self.isogenies
        }
        return self.program(Plans(plans, {}, plans["public_a"].walks[0] if self.ways > 1 else None))

    def _sizes(self, plans: Plans) -> tuple[tuple[str, int], ...]:
        walks = [walk for plan in (*plans.alone.values(), *plans.teams.values()) for walk in plan.walks]
        slots = max(CHECK_SLOTS, REHEARSAL_ELEMENTS, *(walk.slots for walk in (*walks, plans.joint) if walk))
        sizes = [
            ("point", slots),
            ("factors", slots),
            ("column_box", slots),
            *residue_sizes(self.spec.bob.secret_bits),
        ]
        for isogeny in self.isogenies:
            if team := plans.teams.get(isogeny.name):
                for route, walk in zip(isogeny.routes, team.walks, strict=True):
                    sizes += route.box_sizes(walk)
        return tuple(dict(sorted(sizes)).items())

    def _endings(self) -> Iterator[Procedure]:
        each, terms, scale = Cell("point", Var("i")), Cell("terms"), Cell("scale")
        store = ir.Store(Element("public_key", Var("i")), each, declassify=False)
        body = (*make_affine("point", IMAGES, _FINITE), ir.Loop("i", 0, IMAGES, (store,)))
        yield Procedure("store_images", "Writes the public key.", (), body)
        scales = ir.Elements("invariant_scales", tuple((n % self.spec.p, 0) for n in (1, 16, 256)))
        body = (
            ir.Fetch(scale, scales, 1, 0),
            apply(trace(sidh.invariant_terms), terms, CURVE, scale),
            ir.Fetch(scale, scales, 2, 0),
            apply(trace(sidh.invariant), each[0], terms, scale),
            *make_affine("point", 1, _FINITE),
            ir.Store(Element("shared"), each[0], declassify=False),
        )
        yield Procedure("store_invariant", "Writes the curve's j-invariant.", (), body)

    def _side(self, isogeny: Isogeny, alone: Plan, team: Plan | None) -> Iterator[Procedure]:
        name, owner = isogeny.name, "Alice" if isogeny.letter == "a" else "Bob"
        summary = f"{owner}'s {'public key' if isogeny.public else 'shared value'}"
        yield Procedure(
            f"{name}_alone", f"{summary}: the isogeny.", (), isogeny.alone(alone.walks, sum(alone.cuts))
        )
        cores = _core_procedures(name, isogeny.team(team.walks, team.cuts) if team else ())
        ending = Call("store_images" if isogeny.public else "store_invariant")
        buffers = ("secret", "public_key") if isogeny.public else ("secret", "peer_key", "shared")
        yield from cores
        yield Procedure(f"{name}_whole", f"{summary}.", (), (_start(cores, f"{name}_alone"), ending))
        yield Procedure(name, f"{summary}.", (), (Call(f"{name}_whole"),), buffers)

    def _both(self, joint: Walk | None) -> Iterator[Procedure]:
        shared, public = (Call("shared_a_alone"), Copy(_LAST_CURVE, CURVE)), Call("public_a_alone")
        body = (
            (*self.isogenies[0].with_shared(joint), Copy(_LAST_CURVE, CURVE, way=1))
            if joint
            else (*shared, public)
        )
        yield Procedure("both_a_alone", "Alice's two isogenies.", (), body)
        cores = _core_procedures(
            "both_a", [(public, ir.Wait(1, 1)), (*shared, ir.Signal(1))][: 2 * (self.cores > 1)]
        )
        yield from cores
        body = (
            _start(cores, "both_a_alone"),
            Call("store_images"),
            Copy(CURVE, _LAST_CURVE),
            Call("store_invariant"),
        )
        buffers = ("secret", "peer_key", "public_key", "shared")
        yield Procedure("both_a", "Alice's public key and shared value.", (), body, buffers)

    def _checked(self) -> Iterator[Procedure]:
        spec, q, box = self.spec, Cell("point", 1), Cell("column_box", 0, "box")
        yield Procedure(
            "descend", "Multiplies the peer's points.", (), tuple(descend(spec, (0, 1), self.ways))
        )
        bodies = [
            (*descend(spec, (0,), self.ways), ir.Wait(1, 1), Copy(q, box)),
            (*descend(spec, (1,), self.ways), Copy(box, q), ir.Signal(1)),
        ]
        yield from (cores := _core_procedures("descend", bodies if self.cores > 1 else ()))
        body = (_start(cores, "descend"), *require_basis(spec), ir.Reveal(), Call("shared_b_whole"))
        summary = "Bob's shared value, if the peer's points generate his torsion."
        yield Procedure("checked_shared_b", summary, (), body, ("secret", "peer_key", "shared"))

    def _rehearsal(self) -> Procedure:
        last, work = REHEARSAL_ELEMENTS - 1, []
        for route in (self.isogenies[0].routes[0], self.isogenies[2].routes[0]):
            step = route.step
            work += [route.multiply(last, 0, 1), step.start(last), *step.move_curve(), step.push(0, last)]
        return rehearsal(*work)


def _steps(isogenies: Iterable[Isogeny]) -> list[Procedure]:
    return [procedure for isogeny in isogenies for route in isogeny.routes for procedure in route.procedures]


def _core_procedures(name: str, bodies: Sequence[Body]) -> list[Procedure]:
    return [
        Procedure(f"{name}_core_{core}", f"{name} on {len(bodies)} cores: core {core}.", (), body, core=core)
        for core, body in enumerate(bodies)
    ]


def _start(cores: Sequence[Procedure], alone: str) -> Statement:
    return ir.Team(tuple(core.name for core in cores), Call(alone)) if cores else Call(alone)
