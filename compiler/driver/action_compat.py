"""The headers and symbols of the CSIDH reference, highctidh and dCTIDH, as thin layers over a library."""

from collections.abc import Iterator
from functools import cache

from ..backends.c_backend import TEMPLATES, runtime_source
from ..backends.c_constants import Constant, Define, Table
from ..backends.c_library import Assembly
from ..frontend import load_specs
from ..frontend.action import ActionSpec, BatchedSpec
from ..frontend.csidh import CsidhSpec

# The presets have the peers' parameters. Each is listed with the prefix of its peer's symbols.
_HIGHCTIDH_SIZES = (511, 512, 1024, 2048)
_DCTIDH_SET = "CTIDH2047m6l194"
# The shape of dCTIDH's strategy is part of its key format: see runtime/compat/secsidh.h. Other slots have 1.
_DCTIDH_DESCENTS = {0: 3, 8: 0, 20: 0, 21: 2, 32: 0, 33: 2, 41: 0, 68: 0}
_PREFIXES = {
    "csidh": {"csidh512": "", "csidh1024": ""},
    "ctidh": {f"ctidh{size}": f"highctidh_{size}_" for size in _HIGHCTIDH_SIZES},
    "dctidh": {"dctidh2048": f"secsidh_{_DCTIDH_SET}_"},
}
_HIGHCTIDH_SYMBOLS = (
    *("base", "csidh_private", "csidh_private_withrng", "csidh", "action", "validate"),
    *("public_key_from_bytes", "public_key_to_bytes", "csidh_private_withrng_bytes", "csidh_private_valid"),
)


def peer_preset(spec: ActionSpec) -> ActionSpec | None:
    """The preset of the library that this one can stand in for: it must take all of that library's keys."""
    return next((peer for peer in map(_preset, _PREFIXES[spec.kind]) if _takes_keys_of(spec, peer)), None)


def peer_prefix(peer: ActionSpec) -> str:
    return _PREFIXES[peer.kind][peer.name]


def compat_files(spec: ActionSpec, assembly: Assembly) -> dict[str, str]:
    peer = peer_preset(spec)
    if peer is None or f"{spec.name}_" == peer_prefix(peer):  # its own symbols would be the peer's
        return {}

    def text(template: str, **values: object) -> str:
        return TEMPLATES.get_template(f"compat/{template}.j2").render(assembly.values, peer=peer, **values)

    def header(template: str, **values: object) -> str:
        return text(f"{template}.h", guard=f"ISOGC_COMPAT_{template.upper()}_H", **values)

    def layer(header: str, *sources: str) -> str:
        texts = [runtime_source(f"compat/{source}.h") for source in ("common", *sources)]
        platform, constants = runtime_source("platform.h"), _constants(spec, peer)
        return text("layer.c", header=header, platform=platform, constants=constants, sources=texts)

    if spec.kind == "csidh":
        files = {
            "csidh.h": header("csidh"),
            "params.h": header("params"),
            "fp.h": text("fp.h"),
            "rng.h": header("randombytes"),
            "libcsidh.c": layer("csidh.h", "curves", "csidh"),
        }
    elif spec.kind == "ctidh":
        peers = {size: _preset(f"ctidh{size}") for size in _HIGHCTIDH_SIZES}
        files = {
            **dict.fromkeys(("highctidh.h", "libhighctidh/highctidh.h"), header("highctidh", peers=peers)),
            "libhighctidh/csidh.h": header("highctidh_short", peers=peers, symbols=_HIGHCTIDH_SYMBOLS),
            "libhighctidh/randombytes.h": header("randombytes"),
            f"lib{peer_prefix(peer)[:-1]}.c": layer(
                "highctidh.h", "curves", "highctidh_sampler", "highctidh"
            ),
        }
    else:
        files = {
            "secsidh/secsidh.h": header("secsidh", set=_DCTIDH_SET),
            "libsecsidh.c": layer("secsidh/secsidh.h", "secsidh"),
        }
    return files | {"csidh_random.c": text("csidh_random.c", random_source=runtime_source("random.h"))}


@cache
def _preset(name: str) -> ActionSpec:
    (spec,) = load_specs(name)
    assert isinstance(spec, ActionSpec)
    return spec


def _takes_keys_of(spec: ActionSpec, peer: ActionSpec) -> bool:
    if (spec.primes, spec.cofactor) != (peer.primes, peer.cofactor):
        return False
    if isinstance(spec, CsidhSpec) and isinstance(peer, CsidhSpec):
        return spec.style == peer.style and min(spec.bounds) >= max(peer.bounds)
    assert isinstance(spec, BatchedSpec) and isinstance(peer, BatchedSpec)
    return (spec.batches, spec.bounds) == (peer.batches, peer.bounds)


def _constants(spec: ActionSpec, peer: ActionSpec) -> Iterator[Constant]:
    yield Define("RT_OURS(name)", f"{spec.name}_##name")
    yield Define("RT_P_BITS", spec.p.bit_length())
    yield Define("RT_FP_BYTES", spec.fp_bytes)
    if not isinstance(peer, BatchedSpec):
        return
    yield Define("RT_THEIRS(name)", f"{peer_prefix(peer)}##name")
    yield Table("rt_batch_sizes", "uint8_t", list(peer.batches))
    yield Table("rt_batch_bounds", "uint8_t", list(peer.bounds))
    if peer.kind == "ctidh":
        yield Define("RT_LONGEST_SHUFFLE", max(map(sum, zip(peer.batches, peer.bounds, strict=True))))
    else:
        slots = sum(peer.bounds)
        yield Define("RT_PRIMES", len(peer.primes))
        yield Define("RT_SLOTS", slots)
        yield Table("rt_descents", "uint8_t", [_DCTIDH_DESCENTS.get(slot, 1) for slot in range(slots)])
