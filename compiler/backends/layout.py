"""What every backend's limb layout shares: the working form of an element, and the size of a product."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ..ir.packed import Step
from ..passes.bounds import Bound, Operand, Overflow, RowBound, squared_slots
from .c_constants import Constant, Define, Function, Table, kernel_name
from .karatsuba import Matrix, Splitting, splitting
from .modulus import Modulus

# A stored coefficient stays within this many bases, so that the scalar code can take it over.
CELL_BASES = 12


def rounded_up(value: int, base: int) -> int:
    """To a grain of the base, which makes the bounds settle quickly."""
    grain = base // 64 + 1
    return (value // grain + 1) * grain


@dataclass(frozen=True)
class Shape:
    """What the lanes hold: the parts of an element of Fp2 or Fp, or in a batch one instance each."""

    parts: int = 2
    batched: bool = False


@dataclass(frozen=True)
class Layout(ABC):
    """Each coefficient has `limbs` limbs of `radix` bits, and a step divides by 2^(radix * digits).

    Karatsuba's method cuts the whole element into `blocks`. Costs are in quarter cycles of a core that
    issues four vector operations a cycle, two of them multiplications.
    """

    modulus: Modulus
    radix: int
    limbs: int
    digits: int
    blocks: int = 1
    shape: Shape = Shape()

    name: ClassVar[str]
    vector: ClassVar[int]  # the least `vector` setting that emits this backend
    rows_are_factors: ClassVar[bool] = True  # whether a step takes a row as it is
    frame_leaves: ClassVar[int] = 10  # a step's stack, in factors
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
        return self.name + "_batch" * self.shape.batched

    def step_width(self, width: int) -> int:
        """The width of the steps that serve a call of this width."""
        return width

    @property
    def fused_kernels(self) -> int | None:
        """How many of the busiest kernels have their steps inlined. None is all."""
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
        slots = [slot for slot in (0, 1) if step.products[slot]]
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
        gcd = self.instances * bits * (60 + 2 * words)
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
            "Solve": 2 * conversion + gcd * 3 // 2,
            "Draw": conversion + self.instances * 5 * bits,
        }
        return costs.get(statement, conversion)

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        """Lanes of the step's multiply instructions that do needed work."""
        return self.multiplies(square, ways, slots) * self.vector * (2 if self.slot_by_slot else slots) // 2

    def bias(self, bounds: RowBound, square: bool) -> int:
        """The multiple of p that a step needs to make this operand positive."""
        return 0

    def bias_table(self, multiple: int) -> Table:
        """The coefficients (base - 1) add up to p."""
        rows = [self.limbs_of(multiple * base) for base in self.modulus.bases]
        limbs = [limb - multiple * (j == 0) for row in rows for j, limb in enumerate(row)]
        return Table(f"be_bias_{multiple}", "int64_t", limbs)

    def carried(self, bound: Bound) -> Bound:
        return bound

    def limbs_of(self, x: int) -> list[int]:
        """One coefficient as limbs; the top limb takes what is left."""
        top = self.radix * (self.limbs - 1)
        return [x >> shift & (1 << self.radix) - 1 for shift in range(0, top, self.radix)] + [x >> top]

    @property
    def p(self) -> int:
        return self.modulus.p

    @property
    def fp_bytes(self) -> int:
        """Of an encoded element of Fp."""
        return -(-self.p.bit_length() // 8)

    @property
    def coefficients(self) -> int:
        return len(self.modulus.bases)

    @property
    def row_limbs(self) -> int:
        return self.coefficients * self.limbs

    @property
    def leaf_limbs(self) -> int:
        return self.row_limbs // self.blocks

    @property
    def splitting(self) -> Splitting:
        return splitting(self.blocks)

    @property
    def collection(self) -> Matrix:
        """From the leaves' products to the coefficients, or to the blocks of a single coefficient."""
        positional = self.coefficients == 1 and self.blocks > 1
        return self.splitting.overlapped() if positional else self.splitting.wrapped(self.modulus)

    @cached_property
    def zero_limbs(self) -> int:
        """Low limbs that are zero in every base. With one, a column's low digit is its own quotient."""
        zero_bits = min((base & -base).bit_length() - 1 for base in self.modulus.bases)
        return min(zero_bits // self.radix, self.limbs - 1)

    @cached_property
    def base_limbs(self) -> tuple[list[int], ...]:
        """What a quotient digit is multiplied by, without the zero limbs at either end."""
        rows = [
            self.limbs_of(base)[self.zero_limbs :]
            for base in (self.modulus.bases if self.zero_limbs else (self.p,))
        ]
        length = max(index + 1 for row in rows for index, limb in enumerate(row) if limb)
        return tuple(row[:length] for row in rows)

    @property
    def negated_inverse(self) -> int:
        return -pow(self.p, -1, 1 << self.radix) % (1 << self.radix)

    @property
    def chunk_bits(self) -> int:
        return -(-self.p.bit_length() // self.coefficients)

    @cached_property
    def zero(self) -> Bound:
        return Bound((0,) * self.coefficients, 0, 0)

    @property
    def chunk(self) -> Bound:
        values = (min(1 << self.chunk_bits, self.p),) + (0,) * (self.coefficients - 1)
        return Bound(values, 0, (1 << self.radix) - 1)

    @property
    def constant(self) -> Bound:
        return self.carried(Bound(tuple(base // 2 + 1 for base in self.modulus.bases), 0, 0))

    def check_cell(self, bound: Bound) -> None:
        """A cell must fit the plain integers of runtime/plain.h, whose words hold at least 32 p."""
        limits = [CELL_BASES * base for base in self.modulus.bases]
        if self.coefficients == 1:
            room = 1 << -(-(32 * self.p).bit_length() // 64) * 64 - 2
            limits = [max(limits[0], min(room, self.p << 32))]
        if any(value > limit for value, limit in zip(bound.values, limits, strict=True)):
            raise Overflow

    def top_limb(self, bound: Bound) -> int:
        lower_limbs = (2 * bound.limb >> self.radix) + 1 if self.limbs > 1 else 0
        return (max(bound.values) >> self.radix * (self.limbs - 1)) + lower_limbs + 1

    def reduced(
        self, left: Sequence[int], right: Sequence[int], terms: int, centred: bool = True
    ) -> tuple[int, ...]:
        """The size of `terms` products after reduction."""
        sums = (sum(factor * left[i] * right[j] for factor, i, j in row) for row in self.modulus.convolution)
        return self.divided([terms * total for total in sums], centred)

    def divided(self, values: Sequence[int], centred: bool = True) -> tuple[int, ...]:
        """The size of a product's coefficients after Montgomery's reduction."""
        shift = self.radix * self.digits
        return tuple(
            rounded_up((value >> shift) + (base // 2 if centred else base) + (base >> 32) + 2, base)
            for value, base in zip(values, self.modulus.bases, strict=True)
        )

    @cached_property
    def _step_factor(self) -> int:
        """What a step multiplies its product by."""
        return self.modulus.wrap.denominator * pow(2, -self.radix * self.digits, self.p)

    @cached_property
    def _working_factor(self) -> int:
        return pow(self._step_factor, -1, self.p)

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

    def working_limbs(self, x: int) -> list[int]:
        """An element of Fp as a row holds it."""
        return self.residue_limbs(x * self._working_factor % self.p)

    def residue_limbs(self, x: int) -> list[int]:
        return [limb for coefficient in self.modulus.coefficients(x) for limb in self.limbs_of(coefficient)]

    def lane_constants(self) -> Iterator[Constant]:
        """The sizes that both vector backends read."""
        yield Define("BE_RADIX", self.radix)
        yield Define("BE_LIMBS", self.row_limbs)
        yield Define("BE_COEFFICIENT_LIMBS", self.limbs)
        yield Define("BE_CHUNK_BITS", self.chunk_bits)
        yield Define("BE_LEAVES", self.splitting.leaves, "Karatsuba's products")
        yield Define("BE_DIGITS", self.digits, "quotient digits in a reduction")
        yield Define("BE_ZERO_LIMBS", self.zero_limbs, "at the low end of the bases")
        yield Define("BE_BASE_LIMBS", len(self.base_limbs[0]))

    def centring_columns(self, base: int) -> list[int]:
        """Takes half of (base - 1) from a result. Over all coefficients that is a multiple of p."""
        return [0] * (self.digits - 1) + [1 << self.radix - 1] + [-limb for limb in self.limbs_of(base // 2)]

    def describe(self) -> str:
        limbs = f"{self.limbs} limb{'s' * (self.limbs > 1)} of {self.radix} bits"
        if self.coefficients == 1:
            return f"{limbs}, with Montgomery's R = 2^{self.radix * self.digits}"
        return (
            f"{self.coefficients} coefficients of {limbs}, in a base g with "
            f"g^{self.coefficients} = {self.modulus.wrap} mod p; R = 2^{self.radix * self.digits}"
        )
