"""The work space and the stack that generated code needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..ir.program import walk
from ..ir.statements import Each, Sum
from .c_numbers import NumberPrinter
from .select import Target

_CALL_BYTES = 512  # rt_call, and room to align what follows it
_FRAME_SLACK = 20480  # unoptimised, every intrinsic has stack slots of its own
_OPTIMISED_SLACK = 2048
_LEAST_OPTIMISED_FRAMES = 32768  # short steps are inlined and spill freely, and there nothing is scarce
_OPENMP_FRAMES = 16384
_CALLER_FRAMES = 1024


@dataclass(frozen=True)
class Memory:
    """In bytes: a core's integers, those with its cells, those with the shared ones, and the frames.

    An optimised build without sanitizers has smaller frames.
    """

    head: int = 0
    cells: int = 0
    work: int = 0
    frames: int = 0
    optimised_frames: int = 0

    @property
    def stack(self) -> int:
        return self.work + self.frames + _CALLER_FRAMES

    @property
    def optimised_stack(self) -> int:
        return self.work + self.optimised_frames + _CALLER_FRAMES


def memory_needed(targets: Sequence[Target], cores: int) -> Memory:
    head = cells = work = frames = optimised = 0
    for target in targets:
        layout, program = target.layout, target.program
        sizes = {"own": layout.row_bytes, "common": layout.row_bytes, "box": layout.box_bytes}
        totals = dict.fromkeys(sizes, 0)
        for cell in program.cells():
            assert isinstance(cell.index, int | None)
            totals[cell.scope] += (cell.index or 1) * sizes[cell.scope]
        integers = _CALL_BYTES + sum(map(NumberPrinter(program, layout).bytes_of, program.integers()))
        head, cells = max(head, integers), max(cells, integers + totals["own"])
        work = max(work, integers + sum(totals.values()) + 128)
        # A kernel's rows, its callers' rows, and a step's own.
        rows = max(len(packed.steps) + len(packed.outputs) for packed in target.kernels.values()) + 10
        frames = max(frames, rows * layout.row_bytes + layout.step_frame_bytes + _FRAME_SLACK)
        optimised = max(optimised, _optimised_frames(target))
    optimised = min(frames, max(optimised, _LEAST_OPTIMISED_FRAMES))
    team = (128 * cores + head + _OPENMP_FRAMES) * (cores > 1)  # a flag for each core, and a copy of the head
    return Memory(head, cells, work, *(-(-(size + team) // 1024) * 1024 for size in (frames, optimised)))


def _optimised_frames(target: Target) -> int:
    """A kernel's rows and a step's frame, below a procedure's own: the rows that it joins, and its sum."""
    layout, program = target.layout, target.program
    rows = max(len(packed.steps) for packed in target.kernels.values())
    rows += 3 * layout.rows_are_factors  # other factors count in the step's frame
    rows += max((len(s.apply.inputs) for s in program.statements() if isinstance(s, Each)), default=0)
    bodies = (
        each.body
        for each in program.procedures
        if not (len(each.body) == 1 and isinstance(each.body[0], Sum))
    )
    sums = any(isinstance(statement, Sum) for body in bodies for statement in walk(body))
    return rows * layout.row_bytes + (1 + sums) * layout.step_frame_bytes + _OPTIMISED_SLACK
