"""What `csidh`, `ctidh` and `dctidh` blocks share: a list of primes, the field that it gives, and batches."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import prod
from typing import Self

from .chain import MAX_PRIME_BITS
from .errors import SpecError
from .primality import is_prime
from .settings import Settings
from .spec import Printed, Spec, fp_bytes

MAX_DEGREE_BITS = 16
MAX_BOUND = 127  # an exponent is an int8_t
MAX_BATCH_SPREAD = 4096

_COFACTOR_TRIES = 2000


@dataclass(frozen=True)
class ActionSpec(Spec):
    """The class group's action on curves over Fp, by isogenies whose degrees are `primes`."""

    primes: tuple[int, ...]
    cofactor: int
    cofactor_text: str = field(default="", kw_only=True, compare=False)  # as written, and safe in a C comment

    @property
    def p(self) -> int:
        return self.cofactor * prod(self.primes) - 1

    @property
    def fp_bytes(self) -> int:
        return fp_bytes(self.p)

    @property
    def public_bytes(self) -> int:
        return self.fp_bytes

    @property
    def montgomery_bits(self) -> int:
        """Other libraries store an element times 2 to this power."""
        return -(-self.p.bit_length() // 64) * 64

    def settings(self) -> dict[str, Printed]:
        return {"primes": self.primes, "cofactor": self.cofactor_text or self.cofactor}


@dataclass(frozen=True)
class BatchedSpec(ActionSpec):
    """Consecutive primes form batches of the given sizes, and each batch has one bound."""

    batches: tuple[int, ...]  # this and `bounds` are empty only if loaded with need_prime=False
    bounds: tuple[int, ...]

    @property
    def spans(self) -> tuple[range, ...]:
        """Each batch's indices into `primes`."""
        return tuple(range(*ends) for ends in pairwise(accumulate(self.batches, initial=0)))

    def settings(self) -> dict[str, Printed]:
        return super().settings() | {"batches": self.batches, "bounds": self.bounds}

    @classmethod
    def checked(cls, settings: Settings, complete: bool) -> Self:
        primes, cofactor, cofactor_text = check_field(settings)
        spec = cls(
            settings.name,
            primes,
            cofactor,
            *_batches(settings, len(primes), complete),
            cofactor_text=cofactor_text,
            cores=settings.cores(),
            vector=settings.vector(),
            costs=settings.costs(),
            position=settings.position,
        )
        for span, bound in zip(spec.spans, spec.bounds, strict=False):
            least, most = primes[span[0]], primes[span[-1]]
            if bound and most - least > MAX_BATCH_SPREAD:
                hint = (
                    f"each step costs as much as the larger: keep a batch's primes within {MAX_BATCH_SPREAD}"
                )
                raise settings.error("batches", f"{least} and {most} are too far apart for one batch", hint)
        return spec


def check_field(settings: Settings) -> tuple[tuple[int, ...], int, str]:
    """The primes, the cofactor, and the cofactor as written."""
    primes = _primes(settings)
    cofactor = settings.integer("cofactor", default=4)
    if cofactor < 4 or cofactor % 4:
        raise settings.error(
            "cofactor", "cofactor must be a positive multiple of 4", "p + 1 is the cofactor times the primes"
        )
    product, culprit = prod(primes), "cofactor" if "cofactor" in settings else "primes"
    p = cofactor * product - 1
    if p.bit_length() > MAX_PRIME_BITS:
        raise settings.error(culprit, f"p has {p.bit_length()} bits", f"the limit is {MAX_PRIME_BITS} bits")
    if not is_prime(p):
        message = "p = cofactor * (product of the primes) - 1 is not prime"
        raise settings.error(culprit, message, _cofactor_hint(product))
    return primes, cofactor, settings.number("cofactor").text if "cofactor" in settings else ""


def check_bounds(settings: Settings, count: int, unit: str, required: bool) -> tuple[int, ...]:
    """One bound for each of `count` primes or batches. A lone number stands for all."""
    if "bounds" not in settings:
        return _missing(settings, "bounds", required)
    numbers = settings.integers("bounds")
    if len(numbers) not in (1, count):
        message = f"bounds has {len(numbers)} entries, not {count}"
        raise settings.error("bounds", message, f"give one number, or one for each {unit}")
    for number in numbers:
        if not 0 <= number.value <= MAX_BOUND:
            raise SpecError(
                number.position, f"the bound {number.text} is out of range", f"use 0 to {MAX_BOUND}"
            )
    bounds = tuple(int(number.value) for number in numbers) * (count // len(numbers))
    if not any(bounds):
        raise settings.error("bounds", "every bound is 0, which leaves a single key", "raise at least one")
    return bounds


def _batches(settings: Settings, primes: int, required: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The batches' sizes, and their bounds."""
    if "batches" not in settings:
        return _missing(settings, "batches", required), ()
    numbers = settings.integers("batches")
    for number in numbers:
        if not 1 <= number.value <= primes:
            message = f"the batch size {number.text} is out of range"
            raise SpecError(number.position, message, f"use 1 to {primes}, the number of primes")
    sizes = tuple(int(number.value) for number in numbers)
    if sum(sizes) != primes:
        message = f"the batches hold {sum(sizes)} primes, not {primes}"
        raise settings.error("batches", message, "list the size of each; a batch with bound 0 is never used")
    return sizes, check_bounds(settings, len(sizes), "batch", required)


def _missing(settings: Settings, key: str, required: bool) -> tuple[int, ...]:
    if required:
        hint = f"add {key} = [...], or let `isogc tune SPEC --keyspace BITS` choose"
        raise SpecError(settings.position, f"'{settings.name}' has no setting '{key}'", hint)
    return ()


def _primes(settings: Settings) -> tuple[int, ...]:
    numbers = settings.integers("primes")
    if not numbers:
        raise settings.error("primes", "primes is an empty list", "list the degrees, such as [3, 5, 7]")
    last, product = 2, 1
    for number in numbers:
        ell = int(number.value)
        if ell >= 1 << MAX_DEGREE_BITS:
            hint = f"a degree must be below 2^{MAX_DEGREE_BITS}; a larger factor can go in the cofactor"
            raise SpecError(number.position, f"{number.text} is too large", hint)
        if ell == 2 or not is_prime(ell):
            hint = "list the odd primes to walk with; other factors of p + 1 go in the cofactor"
            raise SpecError(number.position, f"{number.text} is not an odd prime", hint)
        if ell <= last:
            hint = "list each once, in ascending order; a second copy goes in the cofactor"
            raise SpecError(number.position, f"{number.text} comes after {last}", hint)
        last, product = ell, product * ell
        if (4 * product).bit_length() > MAX_PRIME_BITS:
            message = f"with {number.text}, p has more than {MAX_PRIME_BITS} bits"
            raise SpecError(number.position, message, f"the limit is {MAX_PRIME_BITS} bits")
    return tuple(int(number.value) for number in numbers)


def _cofactor_hint(product: int) -> str:
    tries = _COFACTOR_TRIES * 512**2 // max(512, product.bit_length()) ** 2  # an error must come quickly
    for cofactor in range(4, 4 * tries, 4):
        p = cofactor * product - 1
        if p.bit_length() <= MAX_PRIME_BITS and is_prime(p):
            return f"cofactor = {cofactor} is the least that gives a prime"
    return "change the cofactor or the last prime"
