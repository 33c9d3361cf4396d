"""The .isog language: text in, checked specs or a located SpecError out."""

from collections.abc import Sequence

from .checker import check_blocks
from .errors import Position, SpecError
from .sources import preset_names, preset_text, read_source
from .spec import ChainSpec, Costs, Spec

__all__ = [
    "ChainSpec",
    "Costs",
    "Position",
    "Spec",
    "SpecError",
    "load_specs",
    "parse_specs",
    "preset_names",
    "preset_text",
]


def load_specs(source: str, overrides: Sequence[str] = (), *, need_prime: bool = True) -> tuple[Spec, ...]:
    """Check every block of a file or preset. Each override is a KEY=VALUE that applies to all blocks."""
    text, filename = read_source(source)
    return parse_specs(text, filename, overrides, need_prime=need_prime)


def parse_specs(
    text: str, filename: str = "<spec>", overrides: Sequence[str] = (), *, need_prime: bool = True
) -> tuple[Spec, ...]:
    """Like load_specs, for text that is already in memory. `filename` only labels errors."""
    from .parser import parse_blocks, parse_override  # Lark is slow to import, and --help does not need it

    blocks = parse_blocks(text, filename)
    return check_blocks(blocks, [parse_override(override) for override in overrides], filename, need_prime)
