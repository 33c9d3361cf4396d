"""Parsed blocks to checked specs."""

from collections.abc import Sequence
from importlib import import_module

from .errors import Position, SpecError, suggest
from .names import check_names
from .settings import Settings
from .spec import Spec
from .syntax import Block, Setting

MAX_BLOCKS = 64

# Each has a module here with KEYS, the settings of its own, and check(settings, need_prime).
KINDS = ("chain", "sike", "csidh", "ctidh", "dctidh")


def check_blocks(
    blocks: Sequence[Block], overrides: Sequence[Setting], filename: str, need_prime: bool
) -> tuple[Spec, ...]:
    if not blocks:
        raise SpecError(
            Position(filename), "the spec has no block", "`isogc presets p751_4` prints an example"
        )
    if len(blocks) > MAX_BLOCKS:
        raise SpecError(
            blocks[MAX_BLOCKS].kind.position, f"the spec has more than {MAX_BLOCKS} blocks", "split the file"
        )
    kinds = [import_module(f".{_kind_of(block)}", __package__) for block in blocks]
    check_names([block.name for block in blocks])
    # What needs no arithmetic is checked in every block before any prime is tested.
    settings = [Settings(block, overrides, kind.KEYS) for block, kind in zip(blocks, kinds, strict=True)]
    for each in settings:
        each.check_common()
    return tuple(kind.check(each, need_prime) for each, kind in zip(settings, kinds, strict=True))


def _kind_of(block: Block) -> str:
    keyword = block.kind.text.lower()
    if keyword not in KINDS:
        raise SpecError(
            block.kind.position, f"unknown kind of block '{block.kind.text}'", suggest(keyword, KINDS)
        )
    return keyword
