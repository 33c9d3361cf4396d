"""PQCrypto-SIDH's headers and symbols, as a thin layer over a `sike` library."""

from ..backends.c_backend import TEMPLATES, runtime_source
from ..backends.c_library import Assembly
from ..frontend.sike import Side, SikeSpec


def peer_names(spec: SikeSpec) -> dict[str, str]:
    """The peer's name for each of our functions. It names a set by the size of its prime."""
    bits = spec.p.bit_length()
    names = {
        "keypair": f"crypto_kem_keypair_SIKEp{bits}",
        "encaps": f"crypto_kem_enc_SIKEp{bits}",
        "decaps": f"crypto_kem_dec_SIKEp{bits}",
    }
    for x in "AB":
        names[f"secret_{x.lower()}"] = f"random_mod_order_{x}_SIDHp{bits}"
        names[f"public_{x.lower()}"] = f"EphemeralKeyGeneration_{x}_SIDHp{bits}"
        names[f"shared_{x.lower()}"] = f"EphemeralSecretAgreement_{x}_SIDHp{bits}"
    return names


def compat_files(spec: SikeSpec, assembly: Assembly) -> dict[str, str]:
    bits = spec.p.bit_length()
    values = {
        **assembly.values,
        "spec": spec,
        "bits": bits,
        "peer": peer_names(spec),
        "masks": {"a": _last_byte_mask(spec.alice), "b": _last_byte_mask(spec.bob)},
        "random_source": runtime_source("random.h"),
    }
    templates = {
        f"P{bits}_api.h": "sike_api.h.j2",
        f"P{bits}_api.c": "sike_api.c.j2",
        "random/random.h": "sike_random.h.j2",
        "sidh_random.c": "sike_random.c.j2",
    }
    return {path: TEMPLATES.get_template(template).render(values) for path, template in templates.items()}


def _last_byte_mask(side: Side) -> str:
    return f"{0xFF >> (-side.secret_bits % 8):#04x}"
