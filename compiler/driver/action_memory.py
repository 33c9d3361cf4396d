"""Shares the stack's limit between a strategy's kept points and the isogenies' tables."""

from collections.abc import Sequence
from dataclasses import replace

from ..algorithms.isogeny import KERNEL
from ..algorithms.rehearsal import REHEARSAL_ELEMENTS
from ..algorithms.twins import LINK, POINT
from ..algorithms.velu import CODOMAIN
from ..algorithms.velu_multiples import WORK
from ..algorithms.velu_shared import GIANTS, SCRATCH
from ..backends.c_library import STACK_LIMIT
from ..backends.memory import Memory, memory_needed
from ..backends.select import Target
from ..passes.overlay import overlaid, with_sums_apart
from ..schemes.action import Action

_MARGIN = 5120  # for the plan's own integers, and the C around the program
_THREAD_BYTES = 7168  # what a thread library and the dynamic linker take of a thread's stack
_GOOD_ROWS, _AMPLE_ROWS = 28, 48  # below the first, the square-root formulas lose much of their gain
_LEAST_KEPT = 2
_ROWS_FOR_EACH_KEPT = 9  # a further kept point is worth its cells once the isogenies have so many more


def compact(scheme: Action, target: Target) -> Target:
    """Where rows are scarce, cells that are idle during an isogeny share those of the isogeny."""
    if scheme.rows is None:
        return target
    # The kernel is last read before the first giant step, and the codomain comes after the last.
    hosts = {LINK.name: WORK[0], KERNEL.name: GIANTS[0], CODOMAIN.name: GIANTS[0]}
    hosts |= {name: SCRATCH[k] for k, name in enumerate(("a", "running", "inverse"))}  # the self-test's
    if scheme.tasks == 1:
        hosts["velu_powers"] = POINT[max((scheme.most_kept + 1) * scheme.stride + 1, REHEARSAL_ELEMENTS)]
    return replace(target, program=with_sums_apart(overlaid(target.program, hosts)))


def within_the_stack(scheme: Action, sketch: Target, rivals: Sequence[tuple[Action, Target]]) -> Action:
    """If possible in any build, or else in an optimised one. A batch or a team that is cramped takes more.

    A call reserves frames for whichever backend runs, so those of the `rivals` count too.
    """
    cores, row_bytes = scheme.spec.cores, sketch.layout.row_bytes
    if _memory([sketch, *(target for _, target in rivals)], cores).stack + _MARGIN <= STACK_LIMIT:
        return scheme
    memory = _memory([compact(replace(s, rows=0), t) for s, t in ((scheme, sketch), *rivals)], cores)
    rows = scheme.isogenies.rows_used + (STACK_LIMIT - _MARGIN - memory.stack) // row_bytes
    if not scheme.batched and rows < _AMPLE_ROWS:
        rows += max(memory.stack - memory.optimised_stack - _THREAD_BYTES, 0) // row_bytes
    kept, stride = scheme.most_kept, scheme.stride
    while kept > _LEAST_KEPT and rows < _GOOD_ROWS + (kept - _LEAST_KEPT) * _ROWS_FOR_EACH_KEPT:
        rows, kept = rows + stride, kept - 1
    if scheme.batched and rows < _GOOD_ROWS:
        rows, kept = _AMPLE_ROWS + 16, _LEAST_KEPT + 1
    return replace(scheme, most_kept=kept, rows=max(rows, _GOOD_ROWS if cores > 1 else 0))


def _memory(targets: Sequence[Target], cores: int) -> Memory:
    """The first one's cells, with the largest frames."""
    return replace(memory_needed(targets, cores), work=memory_needed(targets[:1], cores).work)
