"""What `csidh`, `ctidh` and `dctidh` libraries share around their programs: functions, tables and report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log2
from typing import Any

from ..backends.c_backend import runtime_source
from ..backends.c_constants import Constant, Define, Table
from ..backends.c_library import Assembly, Code
from ..backends.layout import Layout
from ..frontend.action import ActionSpec, BatchedSpec
from ..frontend.key_space import groups, key_count
from .action_compat import compat_files
from .library import Library, common_report

_FRAME_BYTES = 1024


@dataclass(frozen=True)
class Function:
    """A function of the header that needs work space. `body` calls runtime/action/calls.h."""

    name: str
    parameters: str
    body: str
    has_from: bool = True  # a twin that takes the random source
    work_bytes: str = "RT_WORK_BYTES"

    def call(self, source: str) -> str:
        return self.body.format(source=source)


@dataclass(frozen=True)
class Keys:
    """A kind's key space: in words, and as the runtime file that samples it, with what that reads."""

    rule: str
    sampler: str
    constants: Sequence[Constant]


def action_library(spec: ActionSpec, keys: Keys, codes: Sequence[Code], backends: dict[str, Any]) -> Library:
    words = codes[-1].single.layout
    # A batch that works in place keeps a group's results aside.
    frames = _FRAME_BYTES + 8 * words.fp_bytes
    assembly = Assembly(spec, codes, ("random.h",), batches=True, scheme_frames=frames, lean=True)
    call_stack_bytes = assembly.memory.optimised_stack + frames
    values = {
        "spec": spec,
        "deterministic": spec.kind == "dctidh",
        "functions": {function.name: function for function in _functions(spec)},
        "action_constants": [*_constants(spec, words), *keys.constants],
        "action_sources": [runtime_source(f"action/{name}.h") for name in ("coins", keys.sampler, "calls")],
        "key_rule": keys.rule,
        "key_bits": f"{log2(key_count(spec)):.1f}",
        "public_bytes": spec.public_bytes,
        "montgomery_bits": spec.montgomery_bits,
        "call_stack_bytes": call_stack_bytes,
    }
    lists = {key: list(getattr(spec, key)) for key in ("primes", "batches", "bounds") if hasattr(spec, key)}
    report = common_report(assembly, spec.settings() | lists | {"cofactor": hex(spec.cofactor)}) | lists
    report |= {
        "key_bits": round(log2(key_count(spec)), 3),
        "public_bytes": spec.public_bytes,
        "call_stack_bytes": call_stack_bytes,
        "backends": backends,
    }
    return Library(assembly, assembly.render("action", values), report, compat=compat_files(spec, assembly))


def batched_keys(spec: BatchedSpec, rule: str, *constants: Constant) -> Keys:
    last_ranks = [list(accumulate(group.weight_counts(), initial=-1))[1:] for group in groups(spec)]
    widths = [max(1, -(-ranks[-1].bit_length() // 8)) for ranks in last_ranks]
    encoded = b"".join(
        rank.to_bytes(width, "big") for ranks, width in zip(last_ranks, widths, strict=True) for rank in ranks
    )
    tables = (
        Define("RT_RANK_BYTES", max(widths)),
        Table("rt_batch_sizes", "uint8_t", list(spec.batches)),
        Table("rt_batch_bounds", "uint8_t", list(spec.bounds)),
        Table("rt_rank_widths", "uint8_t", widths),
        Table("rt_last_ranks", "uint8_t", list(encoded)),
    )
    return Keys(rule, "ctidh_key", (*tables, *constants))


def _functions(spec: ActionSpec) -> Iterator[Function]:
    deterministic = spec.kind == "dctidh"
    public = "pk" if deterministic else "a"
    parameters = f"uint8_t *a_out, const uint8_t *{public}, const int8_t *exponents"
    arguments = f"{{source}}, work, a_out, {public}, exponents"
    if deterministic:
        body = "rt_public_key(work, pk, exponents)"
        yield Function("public_key", "uint8_t *pk, const int8_t *exponents", body, has_from=False)
    body = f"rt_act(RT_ENTRY_validate, {{source}}, work, NULL, {public}, NULL)"
    yield Function("validate", f"const uint8_t *{public}", body)
    yield Function("action", parameters, f"rt_act(RT_ENTRY_action, {arguments})")
    body = f"rt_act(RT_ENTRY_action_validated, {arguments})"
    yield Function("action_validated", parameters, body, has_from=not deterministic)
    yield Function(
        "action_batch",
        f"{parameters}, int *status, size_t n",
        f"rt_act_batch({arguments}, status, n)",
        has_from=False,
        work_bytes="RT_BATCH_WORK_BYTES",
    )


def _constants(spec: ActionSpec, words: Layout) -> Iterator[Constant]:
    deterministic = spec.kind == "dctidh"
    yield Define("RT_PRIMES", len(spec.primes))
    yield Define("RT_DETERMINISTIC", int(deterministic), "whether this is dCTIDH")
    yield Define("RT_PUBLIC_BUFFER", "public" if deterministic else "a")
    yield Define("RT_PUBLIC_BYTES", spec.public_bytes)
    for name, bits in (("to", spec.montgomery_bits), ("from", -spec.montgomery_bits)):
        factor = pow(2, 64 * words.limbs + bits, spec.p)
        yield Table(f"rt_{name}_montgomery", "uint64_t", words.limbs_of(factor))
