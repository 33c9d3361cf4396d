"""The checks of a `csidh` block."""

from dataclasses import dataclass

from .action import ActionSpec, check_bounds, check_field
from .settings import Settings
from .spec import Printed

KEYS = ("primes", "cofactor", "bounds", "style")

STYLES = ("two_point", "one_point", "dummy_free")


@dataclass(frozen=True)
class CsidhSpec(ActionSpec):
    """Each prime has its own bound."""

    bounds: tuple[int, ...]  # empty only if loaded with need_prime=False
    style: str = STYLES[0]

    kind = "csidh"

    @property
    def exponent_ranges(self) -> tuple[range, ...]:
        """The legal exponents of each prime."""
        step = 2 if self.style == "dummy_free" else 1
        return tuple(range(0 if self.style == "one_point" else -b, b + 1, step) for b in self.bounds)

    def settings(self) -> dict[str, Printed]:
        bounds = self.bounds[0] if len(set(self.bounds)) == 1 else self.bounds
        return super().settings() | {"bounds": bounds, "style": self.style}


def check(settings: Settings, need_prime: bool) -> CsidhSpec:
    primes, cofactor, cofactor_text = check_field(settings)
    return CsidhSpec(
        settings.name,
        primes,
        cofactor,
        check_bounds(settings, len(primes), "prime", required=need_prime),
        settings.choice("style", STYLES),
        cofactor_text=cofactor_text,
        cores=settings.cores(),
        vector=settings.vector(),
        costs=settings.costs(),
        position=settings.position,
    )
