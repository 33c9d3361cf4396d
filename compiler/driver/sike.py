"""Compiles a `sike` block."""

from dataclasses import dataclass, replace
from typing import Any

from ..backends.c_library import Assembly
from ..frontend.sike import Side, SikeSpec
from .library import Library, common_report
from .sike_codes import sike_codes
from .sike_compat import compat_files

_SOURCES = ("shake.h", "random.h", "sike_slots.h", "sike.h")
_LANES = 8
_FRAME_BYTES = 2048


@dataclass(frozen=True)
class Function:
    """A function of the header. Its buffers are named, with the bytes that one instance has in each."""

    name: str
    operation: str  # in runtime/sike.h
    outputs: dict[str, int]
    inputs: dict[str, int]
    batched: bool = False

    @property
    def parameters(self) -> str:
        buffers = [f"uint8_t *{name}" for name in self.outputs]
        buffers += [f"const uint8_t *{name}" for name in self.inputs]
        return ", ".join(buffers + ["int *status", "size_t n"] * self.batched)

    @property
    def arguments(self) -> str:
        return ", ".join([*self.outputs, *self.inputs, *["status", "n"] * self.batched])

    @property
    def buffers(self) -> str:
        """The initialiser of an rt_arguments."""
        members = (
            f".{member} = {{{', '.join(f'RT_BUFFER({name}, {size})' for name, size in buffers.items())}}}"
            for member, buffers in (("out", self.outputs), ("in", self.inputs))
            if buffers
        )
        return f"{{{', '.join(members)}}}"


def functions(spec: SikeSpec) -> dict[str, Function]:
    """All that compute an isogeny."""
    pk, sk, ct, ss = spec.public_key_bytes, spec.secret_key_bytes, spec.ciphertext_bytes, spec.message_bytes
    keypair = Function("keypair", "keypair", {"pk": pk, "sk": sk}, {})
    encaps = Function("encaps", "encaps", {"ct": ct, "ss": ss}, {"pk": pk})
    singles = [keypair, encaps, Function("decaps", "decaps", {"ss": ss}, {"ct": ct, "sk": sk})]
    for x, side in (("a", spec.alice), ("b", spec.bob)):
        secret = {"sk": side.secret_bytes}
        singles.append(Function(f"public_{x}", f"public_{x}", {"pk": pk}, secret))
        singles.append(Function(f"shared_{x}", f"shared_{x}", {"j": pk // 3}, {"peer_pk": pk} | secret))
    variants = [
        replace(keypair, name="keypair_from", inputs={"coins": ss + spec.bob.secret_bytes}),
        replace(encaps, name="encaps_from", inputs={"pk": pk, "coins": ss}),
        *(replace(single, name=f"{single.name}_batch", batched=True) for single in singles),
    ]
    return {function.name: function for function in singles + variants}


def compile_library(spec: SikeSpec) -> Library:
    codes, backends = sike_codes(spec)
    group, slot_bytes = _LANES * spec.cores, _slot_bytes(spec)
    assembly = Assembly(
        spec,
        codes,
        sources=_SOURCES,
        batches=True,
        scheme_frames=_FRAME_BYTES + slot_bytes + 4 * group,
        scheme_work=64 + group * slot_bytes,
    )
    values = {"spec": spec, "functions": functions(spec), "group": group, "slot_bytes": slot_bytes}
    report = common_report(assembly, _parameters(spec)) | {"backends": backends}
    return Library(assembly, assembly.render("sike", values), report, compat=compat_files(spec, assembly))


def _slot_bytes(spec: SikeSpec) -> int:
    """An rt_slot: two integers and padding, a message, a secret, two keys and j."""
    secret_bytes = max(spec.alice.secret_bytes, spec.bob.secret_bytes)
    return 24 + spec.message_bytes + secret_bytes + 2 * spec.public_key_bytes + 2 * spec.fp_bytes


def _parameters(spec: SikeSpec) -> dict[str, Any]:
    return {
        "a": spec.a,
        "alice": _side_report(spec.alice),
        "bob": _side_report(spec.bob),
        "message_bytes": spec.message_bytes,
        "public_key_bytes": spec.public_key_bytes,
        "secret_key_bytes": spec.secret_key_bytes,
        "ciphertext_bytes": spec.ciphertext_bytes,
    }


def _side_report(side: Side) -> dict[str, Any]:
    return {
        "powers": [list(power) for power in side.powers],
        "basis": [[hex(part) for part in x] for x in side.basis],
        "secret_bits": side.secret_bits,
    }
