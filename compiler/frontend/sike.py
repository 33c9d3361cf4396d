"""The checks of a `sike` block."""

from dataclasses import dataclass

from .bases import STARTING_CURVE, Basis, Powers, basis_fault, degree, derive_basis
from .chain import check_prime
from .errors import SpecError
from .primality import is_prime, valuation
from .settings import Settings
from .spec import Printed, Spec, fp_bytes

KEYS = ("p", "alice", "bob", "alice_basis", "bob_basis", "message_bytes")

MAX_ELL = 127
MAX_MESSAGE_BYTES = 64
LEAST_MESSAGE_BYTES = 16

_ODD_PRIMES = tuple(filter(is_prime, range(3, MAX_ELL + 1)))


@dataclass(frozen=True)
class Side:
    """One party. Its kernel is P + [s]Q, for a secret s of `secret_bits` bits."""

    powers: Powers
    basis: Basis
    secret_bits: int

    @property
    def secret_bytes(self) -> int:
        return -(-self.secret_bits // 8)

    @property
    def degree(self) -> int:
        return degree(self.powers)

    @property
    def degree_text(self) -> str:
        return " * ".join(f"{prime}^{exponent}" for prime, exponent in self.powers)


@dataclass(frozen=True)
class SikeSpec(Spec):
    """SIKE and SIDH from the curve `a`. Alice's degree is a power of 2, and Bob's is odd."""

    p: int
    alice: Side
    bob: Side
    message_bytes: int
    a: int = STARTING_CURVE
    p_text: str = ""  # p as written, reprinted from the parse so that it is safe in a C comment

    kind = "sike"

    @property
    def fp_bytes(self) -> int:
        return fp_bytes(self.p)

    @property
    def public_key_bytes(self) -> int:
        return 6 * self.fp_bytes

    @property
    def secret_key_bytes(self) -> int:
        return self.message_bytes + self.bob.secret_bytes + self.public_key_bytes

    @property
    def ciphertext_bytes(self) -> int:
        return self.public_key_bytes + self.message_bytes

    def settings(self) -> dict[str, Printed]:
        settings: dict[str, Printed] = {"p": self.p_text or str(self.p)}
        for key, side in (("alice", self.alice), ("bob", self.bob)):
            settings[key] = side.degree_text
            if side.basis != derive_basis(self.p, side.powers):
                settings[f"{key}_basis"] = tuple(part for x in side.basis for part in x)
        return settings | {"message_bytes": self.message_bytes}


def check(settings: Settings, need_prime: bool) -> SikeSpec:
    p = check_prime(settings)
    alice, bob = _alice_powers(settings, p), _bob_powers(settings, p)
    usual_bytes = 16 if p.bit_length() <= 448 else 24 if p.bit_length() <= 640 else 32
    return SikeSpec(
        name=settings.name,
        p=p,
        message_bytes=settings.integer_between(
            "message_bytes", LEAST_MESSAGE_BYTES, MAX_MESSAGE_BYTES, default=usual_bytes
        ),
        cores=settings.cores(),
        vector=settings.vector(),
        costs=settings.costs(),
        alice=_side(settings, "alice_basis", p, alice),
        bob=_side(settings, "bob_basis", p, bob),
        p_text=settings.number("p").text,
        position=settings.position,
    )


def _alice_powers(settings: Settings, p: int) -> Powers:
    most = valuation(p + 1, 2)
    if "alice" not in settings:
        return ((2, most),)
    wanted = settings.integer("alice")
    if wanted < 4 or wanted.bit_count() != 1:
        raise settings.error("alice", "alice must be a power of 2, from 4 up", f"try alice = 2^{most}")
    if (p + 1) % wanted:
        raise settings.error("alice", "alice does not divide p + 1", f"it can be at most 2^{most}")
    return ((2, valuation(wanted, 2)),)


def _bob_powers(settings: Settings, p: int) -> Powers:
    available = _odd_powers(p + 1)
    if not available:
        message = f"p + 1 has no odd prime factor up to {MAX_ELL}"
        raise settings.error("p", message, "SIKE needs a prime like 2^a * 3^b * f - 1")
    if "bob" not in settings:
        # A prime that occurs once belongs to the cofactor.
        return tuple(power for power in available if power[1] > 1) or available
    wanted = settings.integer("bob")
    hint = f"it must divide {' * '.join(f'{prime}^{exponent}' for prime, exponent in available)}"
    if wanted < 3 or degree(_odd_powers(wanted)) != wanted:
        raise settings.error("bob", f"bob must be a product of odd primes up to {MAX_ELL}", hint)
    if (p + 1) % wanted:
        raise settings.error("bob", "bob does not divide p + 1", hint)
    return _odd_powers(wanted)


def _odd_powers(n: int) -> Powers:
    return tuple((prime, valuation(n, prime)) for prime in _ODD_PRIMES if n % prime == 0)


def _side(settings: Settings, key: str, p: int, powers: Powers) -> Side:
    basis = _given_basis(settings, key, p, powers) if key in settings else derive_basis(p, powers)
    return Side(powers, basis, degree(powers).bit_length() - 1)


def _given_basis(settings: Settings, key: str, p: int, powers: Powers) -> Basis:
    numbers = settings.integers(key)
    if len(numbers) != 6:
        hint = "list the real and the imaginary part of x(P), x(Q) and x(P - Q)"
        raise settings.error(key, f"{key} needs 6 numbers, not {len(numbers)}", hint)
    for number in numbers:
        if not 0 <= number.value < p:
            raise SpecError(number.position, f"an entry of {key} is out of range", "use 0 to p - 1")
    parts = [int(number.value) for number in numbers]
    basis = (parts[0], parts[1]), (parts[2], parts[3]), (parts[4], parts[5])
    if fault := basis_fault(p, powers, basis):
        hint = f"give points of y^2 = x^3 + {STARTING_CURVE}x^2 + x, or leave it out to have a basis derived"
        raise settings.error(key, f"{key} is no basis: {fault}", hint)
    return basis
