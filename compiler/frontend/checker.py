"""Parsed blocks to checked specs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import chain
from .errors import Position, SpecError, suggest
from .names import check_names
from .settings import Settings
from .spec import ChainSpec
from .syntax import Block, Setting

MAX_BLOCKS = 64


@dataclass(frozen=True)
class _BlockKind:
    keys: tuple[str, ...]  # beyond cores, vector and costs
    check: Callable[[Settings, bool], ChainSpec]


_KINDS = {"chain": _BlockKind(chain.KEYS, chain.check_chain)}
_UNSUPPORTED_KINDS = ("sike", "csidh", "ctidh")


def check_blocks(
    blocks: Sequence[Block], overrides: Sequence[Setting], filename: str, need_prime: bool
) -> tuple[ChainSpec, ...]:
    if not blocks:
        raise SpecError(
            Position(filename), "the spec has no block", "`isogc presets p751_4` prints an example"
        )
    if len(blocks) > MAX_BLOCKS:
        raise SpecError(
            blocks[MAX_BLOCKS].kind.position, f"the spec has more than {MAX_BLOCKS} blocks", "split the file"
        )
    kinds = [_kind_of(block) for block in blocks]
    check_names([block.name for block in blocks])
    return tuple(
        kind.check(Settings(block, overrides, kind.keys), need_prime)
        for block, kind in zip(blocks, kinds, strict=True)
    )


def _kind_of(block: Block) -> _BlockKind:
    keyword = block.kind.text.lower()
    if keyword in _KINDS:
        return _KINDS[keyword]
    if keyword in _UNSUPPORTED_KINDS:
        raise SpecError(
            block.kind.position,
            f"'{keyword}' blocks are not supported",
            f"isogc compiles: {', '.join(_KINDS)}",
        )
    raise SpecError(
        block.kind.position, f"unknown kind of block '{block.kind.text}'", suggest(keyword, _KINDS)
    )
