"""The work space and the stack that generated code needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from .c_numbers import NumberPrinter
from .select import Target

_CALL_BYTES = 512  # rt_call, and room to align what follows it
_FRAME_SLACK = 20480  # unoptimised, every intrinsic has stack slots of its own
_OPENMP_FRAMES = 16384
_CALLER_FRAMES = 1024


@dataclass(frozen=True)
class Memory:
    """In bytes: a core's integers, those with its cells, those with the shared ones, and the frames."""

    head: int = 0
    cells: int = 0
    work: int = 0
    frames: int = 0

    @property
    def stack(self) -> int:
        return self.work + self.frames + _CALLER_FRAMES


def memory_needed(targets: Sequence[Target], cores: int) -> Memory:
    head = cells = work = frames = 0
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
    if cores > 1:
        frames += 128 * cores + head + _OPENMP_FRAMES  # a flag for each core, and a copy of the head
    return Memory(head, cells, work, -(-frames // 1024) * 1024)
