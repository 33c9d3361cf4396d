"""The self-test's inputs, and the answers that the interpreter gives for them."""

from hashlib import shake_128

from ..algorithms.rehearsal import REHEARSAL_ELEMENTS
from ..ir.field import Field, Fp2
from ..ir.interpreter import run_program
from .c_constants import Table
from .select import Target


def rehearsal_tables(target: Target) -> list[Table]:
    p, size, parts = target.layout.p, target.layout.fp_bytes, target.layout.shape.parts

    def arbitrary(label: str) -> int:
        return int.from_bytes(shake_128(label.encode()).digest(size), "little") % p

    def table(name: str, elements: list[Fp2]) -> Table:
        return Table(
            name,
            "uint8_t",
            [byte for x in elements for part in x[:parts] for byte in part.to_bytes(size, "little")],
        )

    seeds = [(arbitrary(f"re {i}"), arbitrary(f"im {i}") * (parts - 1)) for i in range(REHEARSAL_ELEMENTS)]
    results = [(0, 0)] * REHEARSAL_ELEMENTS
    run_program(target.program, "rehearse", Field(p, parts), {"seeds": seeds, "results": results})
    return [table("rt_rehearsal_seeds", seeds), table("rt_rehearsal_results", results)]
