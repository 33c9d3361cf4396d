"""One of SIDH's isogenies, from the scalar to the last curve: alone, on a team, or beside another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from ..algorithms.isogeny import CURVE
from ..algorithms.route import Route
from ..frontend.bases import Powers
from ..frontend.sike import SikeSpec
from ..ir import statements as ir
from ..ir.numbers import WAY, Var
from ..ir.program import Procedure
from ..ir.statements import Cell, Copy, Statement
from ..passes import moves
from ..passes.moves import Walk
from ..passes.widen import widened
from .sike_kernel import Column, Node, multiply

IMAGES = 3  # the other side's basis, in the first slots

Body = tuple[Statement, ...]


@dataclass(frozen=True)
class Isogeny:
    """A side's isogeny: for its public key, with the other basis pushed, or else from the peer's curve.

    Each prime power has a route and a walk. The whole kernel is pushed along all routes but the last.
    """

    spec: SikeSpec
    letter: str
    public: bool
    ways: int

    @property
    def name(self) -> str:
        return f"{'public' if self.public else 'shared'}_{self.letter}"

    @property
    def powers(self) -> Powers:
        return (self.spec.alice if self.letter == "a" else self.spec.bob).powers

    @cached_property
    def routes(self) -> tuple[Route, ...]:
        return tuple(
            Route(prime, e, self._kernel_slot + (prime != self.powers[-1][0]), True, self.ways)
            for prime, e in self.powers
        )

    @property
    def in_each_way(self) -> "Isogeny":
        """Whose procedures can be widened."""
        return replace(self, ways=1)

    def column(self, walk: Walk) -> Column:
        """What the first walk's leader has when it starts the first isogeny."""
        nodes = [Node(self._kernel_slot)]
        if len(self.powers) > 1:
            nodes.append(Node(self._kernel_slot + 1, self.powers[1:]))
        route = self.routes[0]
        for move in _opening(walk):
            if isinstance(move, moves.Multiply):
                assert move.source == nodes[-1].slot != move.target, "the column goes straight down"
                nodes.append(
                    Node(move.target, ((route.prime, route.factors_in(move.times, move.from_root)),))
                )
        return Column(self.spec, self.letter, self.public, self.ways, tuple(nodes))

    def alone(self, walks: Sequence[Walk], cut: int) -> Body:
        """A cut other than 0 is a node whose ladder runs in the second way."""
        column = self.column(walks[0])
        opening = column.side_by_side(cut) if cut else column.stream(0, len(column.nodes))
        return *opening, *self._images(), *self._walking(walks, 0)

    def team(self, walks: Sequence[Walk], cuts: Sequence[int]) -> list[Body]:
        """Each cut starts another core's part of the column. The leader has the last, down to the leaf."""
        column = self.column(walks[0])
        *helped, own = pairwise((0, *cuts, len(column.nodes)))
        openings = [[*column.stream(*own), *self._images()]]
        for core, (first, stop) in enumerate(helped, 1):
            places = [
                (Cell("point", column.nodes[at].slot), Cell("column_box", at, "box"))
                for at in range(first, stop)
            ]
            openings.append(
                [*column.stream(first, stop), *(Copy(box, cell) for cell, box in places), ir.Signal(1)]
            )
            openings[0] += [ir.Wait(core, 1), *(Copy(cell, box) for cell, box in places)]
        openings += [[] for _ in range(len(openings), max(len(walk.cores) for walk in walks))]
        return [(*opening, *self._walking(walks, core)) for core, opening in enumerate(openings)]

    def with_shared(self, walk: Walk) -> Body:
        """Alice's public isogeny in way 0, and her shared one in way 1. The images stay lone rows."""
        (route,), column = self.in_each_way.routes, self.column(walk)
        kernel, kept_point, kept_curve = Cell("point", IMAGES), Cell("kept_point"), Cell("kept_curve")
        body = [
            *replace(column, fixed=False).stream(0, 1),
            *(Copy(kept_point, kernel), Copy(kept_curve, CURVE)),
            *column.stream(0, 1),
            *(Copy(kernel, kept_point, WAY), Copy(CURVE, kept_curve, WAY)),
            *self._images(),
        ]
        for move in moves.resumed(walk.cores[0]):
            if isinstance(move, moves.Construct) and move.curve:
                body.append(ir.Call(f"push_images_{route.step_from(move.curve - 1).degree}"))
            if isinstance(move, moves.Push):
                move = replace(move, start=max(move.start, IMAGES))
            if not isinstance(move, moves.Push) or move.start < move.stop:
                body += widened(route.lower(move))
        return *body, ir.Call(f"push_images_{route.step_from(route.leaves - 1).degree}")

    def image_procedures(self) -> Iterator[Procedure]:
        """What `with_shared` calls."""
        for step in (self.routes[0].step, self.routes[0].step_from(0)):
            body: Body = (*(Copy(cell, cell, way=0) for cell in step.state), step.push(0, IMAGES))
            yield Procedure(
                f"push_images_{step.degree}", "Pushes the other basis through way 0's isogeny.", (), body
            )

    @property
    def _kernel_slot(self) -> int:
        return IMAGES * self.public

    def _images(self) -> Iterator[Statement]:
        if self.public:
            other = self.spec.bob if self.letter == "a" else self.spec.alice
            basis = ir.Elements(f"pushed_by_{self.letter}", (*other.basis, (1, 0)))
            yield ir.Loop("i", 0, IMAGES, (ir.Fetch(Cell("point", Var("i")), basis, Var("i"), IMAGES),))

    def _walking(self, walks: Sequence[Walk], core: int) -> Iterator[Statement]:
        """A core's moves after the column. Each walk's signals go on from those before."""
        level = 1
        for part, (route, walk) in enumerate(zip(self.routes, walks, strict=True)):
            own = walk.cores[core] if core < len(walk.cores) else ()
            if not core and not part:
                own = own[len(_opening(walk)) :]
            elif not core:
                yield from multiply(route.points, self._kernel_slot, self.powers[part + 1 :])
            for move in moves.resumed(own):
                if isinstance(move, moves.Signal | moves.Wait):
                    move = replace(move, level=move.level + level)
                yield from route.lower(move)
            level += max(
                (m.level for each in walk.cores for m in each if isinstance(m, moves.Signal)), default=0
            )


def _opening(walk: Walk) -> list[moves.Move]:
    return list(takewhile(lambda move: isinstance(move, moves.Multiply | moves.Prefetch), walk.cores[0]))
