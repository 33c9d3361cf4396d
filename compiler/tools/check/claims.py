"""C that asserts at run time what the bounds pass claims of each step's result."""

from collections.abc import Iterator
from typing import NamedTuple

from ...backends.c_backend import TEMPLATES, named_for, runtime_source
from ...backends.c_constants import kernel_name
from ...backends.select import Target
from ...driver import Library
from ..kinds import Signature
from ..kinds.codecs import Octets
from ..kinds.interface import Parameter

COUNT_CLAIMS = Signature("count_claims", "isogc_count_claims", (Parameter("count", Octets(8), "out"),))

PRELUDE = """#define ISOGC_CLAIM(kernel, step, row) \\
  do { void isogc_claim_##kernel##_##step(const void *); isogc_claim_##kernel##_##step(row); } while (0)
"""


class _Bound(NamedTuple):
    low: int
    high: int
    limbs: list[int]


class _Claim(NamedTuple):
    name: str
    label: str
    ways: int
    slots: list[int]
    bounds: list[_Bound]


def claims_source(library: Library) -> str:
    template, checker = TEMPLATES.get_template("claims.c.j2"), runtime_source("tools/claims.h")
    return "\n".join(
        named_for(
            target.layout, template.render(layout=target.layout, checker=checker, claims=_claims(target))
        )
        for target in library.targets
    )


def _claims(target: Target) -> Iterator[_Claim]:
    layout = target.layout
    for name, packed in target.kernels.items():
        for number, (step, claimed) in enumerate(zip(packed.steps, target.bounds[name], strict=True)):
            sides = step.products[:2], step.products[-2:]
            slots = [sum(bool(product) << slot for slot, product in enumerate(side)) for side in sides]
            bounds = [
                _Bound(
                    bound.low, bound.high, [limb for value in bound.values for limb in layout.limbs_of(value)]
                )
                for bound in claimed.result
            ]
            for width in target.widths[name]:
                function = named_for(layout, kernel_name(name, width))
                label = f"step {number + 1} of {function}"
                yield _Claim(f"{function}_{number}", label, min(width, layout.ways), slots, bounds)
