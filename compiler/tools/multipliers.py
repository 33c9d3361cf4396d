"""The multiply instruction that bounds each backend, as an x86-64 loop body that saturates it."""

from dataclasses import dataclass

# Twelve destinations outnumber latency times throughput on current cores, so no product waits.
_VECTORS = range(12)
_VECTOR_CLOBBERS = ", ".join(f'"xmm{n}"' for n in _VECTORS)
_WORD_PAIRS = (("r8", "r9"), ("r10", "r11"), ("rsi", "rcx"))


@dataclass(frozen=True)
class Multiplier:
    name: str
    feature: str  # as the target attribute and __builtin_cpu_supports spell it
    instructions: tuple[str, ...]
    clobbers: str
    epilogue: str = ""


MULTIPLIERS = {
    "ifma": Multiplier(
        "madd52",
        "avx512ifma",
        tuple(f"vpmadd52luq %%zmm14, %%zmm15, %%zmm{n}" for n in _VECTORS) * 2,
        _VECTOR_CLOBBERS,
        "vzeroupper",
    ),
    "avx2": Multiplier(
        "vpmuldq",
        "avx2",
        tuple(f"vpmuldq %%ymm14, %%ymm15, %%ymm{n}" for n in _VECTORS) * 2,
        _VECTOR_CLOBBERS,
        "vzeroupper",
    ),
    "scalar": Multiplier(
        "mulx",
        "bmi2",
        tuple(f"mulx %%rdx, %%{low}, %%{high}" for low, high in _WORD_PAIRS) * 8,
        ", ".join(f'"{register}"' for pair in _WORD_PAIRS for register in pair),
    ),
}
