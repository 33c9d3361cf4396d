"""What every backend provides: a working form in lanes, with its contracts and its costs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from ..ir.packed import Step
from ..passes.bounds import Bound, Operand, Overflow, RowBound, squared_slots
from .c_constants import Constant, Define, Function, Table, kernel_name
from .form import WorkingForm


@dataclass(frozen=True)
class Shape:
    """What the lanes hold: the parts of an element of Fp2 or Fp, or in a batch one instance each."""

    parts: int = 2
    batched: bool = False


@dataclass(frozen=True)
class Layout(WorkingForm, ABC):
    """Costs are in quarter cycles, at four vector operations a cycle, two of them multiplications."""

    shape: Shape = Shape()
    forked: bool = field(default=False, kw_only=True)  # whether it is a backend's second code for one call
    carries_eagerly: bool = field(default=False, kw_only=True)  # wherever it can, and not only where it must

    name: ClassVar[str]
    vector: ClassVar[int]  # the least `vector` setting that emits this backend
    rows_are_factors: ClassVar[bool] = True  # whether a step takes a row as it is
    frame_leaves: ClassVar[int] = 10  # a step's stack, in factors
    reduces_sums: ClassVar[bool] = False  # whether a sum is as small as a product
    limb_type: ClassVar[str]  # in a table of constants
    condition: ClassVar[str]  # when the C preprocessor keeps the backend

    @classmethod
    @abstractmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator["Layout"]:
        """Layouts worth trying. One of them is roomy enough for any program."""

    @classmethod
    def ways_for(cls, shape: Shape) -> int:
        """Rows that one vector holds."""
        return 1 if shape.batched else max(cls.vector // (2 * shape.parts), 1)

    @property
    def ways(self) -> int:
        return self.ways_for(self.shape)

    @property
    def instances(self) -> int:
        return self.vector if self.shape.batched else 1

    @property
    def units(self) -> int:
        return self.ways * self.instances

    @property
    def slot_by_slot(self) -> bool:
        """Whether each product is a call of its own, so that any square can take the squaring step."""
        return self.shape.batched or self.vector == 1

    @property
    def prefix(self) -> str:
        """Of its names in the C."""
        return self.name + "_batch" * self.shape.batched + "_forked" * self.forked

    def step_width(self, width: int) -> int:
        """The width of the steps that serve a call of this width."""
        return width

    @property
    def fused_kernels(self) -> int | None:
        """How many of an entry's busiest kernels have their steps inlined. None is all."""
        return 0

    @property
    def row_bytes(self) -> int:
        return 8 * self.row_limbs * 2 * self.shape.parts * self.units

    @property
    def box_bytes(self) -> int:
        return self.row_bytes // min(self.ways, self.shape.parts) + 32

    @property
    def step_frame_bytes(self) -> int:
        """A step's factors and columns, with room for spills."""
        return self.frame_leaves * self.splitting.leaves * self.leaf_limbs * 8 * max(self.vector, 4)

    def helper_functions(self) -> list[Function]:
        """Generated C that the runtime's steps call."""
        return []

    @property
    @abstractmethod
    def sources(self) -> tuple[str, ...]:
        """Runtime files. The helper functions go after the first."""

    @abstractmethod
    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        """Multiply instructions in one step."""

    @abstractmethod
    def step_cost(self, square: bool, ways: int, slots: int) -> int: ...

    @abstractmethod
    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound: ...

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        """The bound of a `Sum` of up to `terms` products, once it is finished."""
        raise Overflow

    @abstractmethod
    def check_row(self, bound: Bound) -> None: ...

    @abstractmethod
    def constants(self) -> Iterator[Constant]: ...

    def term_arguments(self, left: Operand, right: Operand) -> tuple[str, ...]:
        """What else the step that adds such a product to a sum needs to know."""
        return ()

    def term_cost(self, ways: int, slots: int) -> int:
        """Of a step that adds its products to a sum."""
        return self.step_cost(False, ways, slots) // 2

    def term_multiplies(self, ways: int, slots: int) -> int:
        return self.multiplies(False, ways, slots) // 2

    def step_work(self, step: Step, width: int, summed: bool) -> tuple[int, int, int]:
        """A step's cost, its multiply instructions, and their useful lanes."""
        slots = [slot for slot in (0, 1) if any(step.products[slot::2])]
        if summed:
            shape, multiplies = (False, width, len(slots)), self.term_multiplies(width, len(slots))
            useful = multiplies * self.useful_lanes(*shape) // self.multiplies(*shape)
            return self.term_cost(width, len(slots)), multiplies, useful
        if self.slot_by_slot:
            shapes = [(slot in squared_slots(step), width, 1) for slot in slots]
        else:
            shapes = [(step.right is None, width, len(slots))]
        cost, multiplies, useful = (
            sum(measure(*shape) for shape in shapes)
            for measure in (self.step_cost, self.multiplies, self.useful_lanes)
        )
        return cost, multiplies, useful

    def operation_cost(self, statement: str) -> int:
        """Of what a `Tally` counts besides kernels. Plain elements are handled one instance at a time."""
        vectors, bits = self.row_bytes // (8 * max(self.vector, 2)), self.p.bit_length()
        words, plain_parts = bits // 64 + 1, self.instances * self.shape.parts
        conversion = plain_parts * (40 * self.row_limbs + 5 * (self.coefficients + 1) * words**2 + 200)
        gcd = self.instances * bits * (46 + 3 * words // 2)
        step = 2 * self.step_cost(False, 1, 1) if self.slot_by_slot else self.step_cost(False, self.ways, 2)
        costs = {
            "Copy": 4 * vectors + 8 * self.units,
            "Swap": 8 * vectors + 8 * self.units,
            "Fetch": 8 * vectors + 20,
            "Sum": max(step - self.term_cost(self.ways, 2), 0) + 12 * vectors,
            "Test": plain_parts * (25 * self.row_limbs + 20 * words)
            if self.coefficients == 1
            else conversion,
            "Square": conversion + gcd,
            "Solve": 2 * conversion + gcd * 5 // 4,
            "Draw": conversion + self.instances * 5 * bits,
        }
        return costs.get(statement, conversion)

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        """Lanes of the step's multiply instructions that do needed work."""
        return self.multiplies(square, ways, slots) * self.vector * (2 if self.slot_by_slot else slots) // 2

    def bias(self, bounds: RowBound, square: bool) -> int:
        """The multiple of p that a step needs to make this operand positive."""
        return 0

    def lift(self, bound: Bound) -> int:
        """The multiple of p that a kernel adds to one slot of an operand, before the step."""
        return 0

    def form_constants(self, words: "Layout") -> Iterator[Constant]:
        """The sizes and scales that cells.h reads. `words` is the layout of plain elements."""
        p, count = self.p, self.coefficients
        yield Define("BE_BATCHED", int(self.shape.batched))
        yield from (Define(f"BE_{key.upper()}", getattr(self, key)) for key in ("ways", "instances", "units"))
        yield Define("BE_COEFFICIENTS", count)
        yield Define("BE_ABSORB", kernel_name("absorb", self.step_width(1)))
        yield Table("be_chunk_scale", self.limb_type, self.working_limbs(1 << self.chunk_bits))
        yield Table("be_import_scale", self.limb_type, self.working_limbs(self._working_factor))
        weights = (self.modulus.bases[0] ** i * self._step_factor for i in range(count))
        scaled = [words.limbs_of((weight << words.radix * words.digits) % p) for weight in weights]
        yield Table("be_export_scale", "uint64_t", scaled)
