"""Fp[i] on Python integers, for the interpreter. Fp is the elements whose second part is zero."""

from dataclasses import dataclass
from random import Random

Fp2 = tuple[int, int]


@dataclass(frozen=True)
class Field:
    p: int
    parts: int = 2

    def draw(self, random: Random) -> Fp2:
        return random.randrange(self.p), random.randrange(self.p) if self.parts == 2 else 0

    def is_square(self, a: Fp2) -> bool:
        """Zero is not one."""
        return pow(a[0] ** 2 + a[1] ** 2 if self.parts == 2 else a[0], self.p // 2, self.p) == 1

    def combine(self, terms: list[tuple[Fp2, int]]) -> Fp2:
        return (
            sum(re * factor for (re, _), factor in terms) % self.p,
            sum(im * factor for (_, im), factor in terms) % self.p,
        )

    def multiply(self, a: Fp2, b: Fp2) -> Fp2:
        return (a[0] * b[0] - a[1] * b[1]) % self.p, (a[0] * b[1] + a[1] * b[0]) % self.p

    def inverse(self, a: Fp2) -> Fp2 | None:
        if a == (0, 0):
            return None
        return self.multiply((a[0], -a[1]), (pow(a[0] ** 2 + a[1] ** 2, -1, self.p), 0))

    def root(self, a: Fp2) -> Fp2 | None:
        """The square root whose first nonzero part is even."""
        p, exponent = self.p, (self.p + 1) // 4
        modulus = pow(a[0] ** 2 + a[1] ** 2, exponent, p)
        for signed in (modulus, -modulus):
            re, im = (pow((signed + sign * a[0]) * (p + 1) // 2, exponent, p) for sign in (1, -1))
            for root in ((re, im), (re, -im % p)):
                if self.multiply(root, root) == a:
                    return self.combine([(root, -1)]) if (root[0] or root[1]) % 2 else root
        return None
