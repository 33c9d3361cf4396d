"""The checks of a `chain` block."""

from .primality import is_prime, valuation
from .settings import Settings
from .spec import ChainSpec

KEYS = ("p", "ell", "e", "points", "field")

LEAST_PRIME = 431
MAX_PRIME_BITS, MAX_CHAIN_PRIME_BITS = 2048, 9216
MAX_DEGREE_BITS = 20
MAX_STEPS = 4096
MAX_POINTS = 64


def check(settings: Settings, need_prime: bool) -> ChainSpec:
    field = settings.choice("field", ("fp2", "fp"))
    p = check_prime(settings, MAX_CHAIN_PRIME_BITS) if need_prime or "p" in settings else None
    ell = _degree(settings)
    if field == "fp" and ell % 2 == 0:
        raise settings.error(
            "field", f"field = fp needs an odd ell, not {ell}", "use field = fp2, which contains Fp"
        )
    e = settings.integer_between("e", 1, MAX_STEPS)
    if p is not None:
        _check_torsion(settings, p, ell, e, field)
    return ChainSpec(
        name=settings.name,
        p=p,
        ell=ell,
        e=e,
        points=settings.integer_between("points", 0, MAX_POINTS, default=0),
        field=field,
        cores=settings.cores(),
        vector=settings.vector(),
        costs=settings.costs(),
        p_text="" if p is None else settings.number("p").text,
        position=settings.position,
    )


def check_prime(settings: Settings, most_bits: int = MAX_PRIME_BITS) -> int:
    p = settings.integer("p")
    if p < LEAST_PRIME:
        raise settings.error("p", "p is too small", f"the least prime allowed is {LEAST_PRIME}")
    if p.bit_length() > most_bits:
        raise settings.error("p", f"p has {p.bit_length()} bits", f"the limit is {most_bits} bits")
    if not is_prime(p):
        hint = "p - 1 is prime: is a '- 1' missing?" if is_prime(p - 1) else "check its digits and exponents"
        raise settings.error("p", "p is not prime", hint)
    if p % 4 != 3:
        raise settings.error(
            "p", "p is 1 mod 4", "Fp2 = Fp[i] and supersingular curves over Fp need p = 3 mod 4"
        )
    return p


def _degree(settings: Settings) -> int:
    ell = settings.integer("ell")
    if ell >= 1 << MAX_DEGREE_BITS:
        raise settings.error("ell", "ell is too large", f"it must be below 2^{MAX_DEGREE_BITS}")
    if ell != 4 and not is_prime(ell):
        raise settings.error(
            "ell",
            f"ell must be 2, 4 or an odd prime, not {settings.number('ell').text}",
            "ell is the degree of one step, and the chain has degree ell^e",
        )
    return ell


def _check_torsion(settings: Settings, p: int, ell: int, e: int, field: str) -> None:
    """Over Fp a supersingular curve and its twist both have p + 1 points."""
    above, below = valuation(p + 1, ell), valuation(p - 1, ell)
    longest = above if field == "fp" else max(above, below)
    if e <= longest:
        return
    message = f"{ell}^{e} " + (
        "does not divide p + 1" if field == "fp" else "divides neither p + 1 nor p - 1"
    )
    if e <= below:
        raise settings.error("field", message, "it divides p - 1, which field = fp2 can use")
    if longest == 0:
        raise settings.error(
            "ell", message, f"choose an ell that divides {'it' if field == 'fp' else 'one of them'}"
        )
    raise settings.error("e", message, f"with this p and ell, e can be at most {longest}")
