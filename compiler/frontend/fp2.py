"""Fp[i] with i^2 = -1 on Python integers, for torsion bases and the oracles. Not constant time."""

from __future__ import annotations

Pair = tuple[int, int]
"""The real and imaginary parts of an element, as callers see it."""


class Fp2:
    """An element re + im*i modulo a prime p = 3 mod 4. Integers mix freely with it."""

    __slots__ = ("im", "p", "re")

    def __init__(self, p: int, re: int, im: int = 0) -> None:
        self.p = p
        self.re = re % p
        self.im = im % p

    @property
    def pair(self) -> Pair:
        return self.re, self.im

    def __repr__(self) -> str:
        return f"Fp2({self.p}, {self.re}, {self.im})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fp2 | int) and self.pair == self._lift(other).pair

    def __neg__(self) -> Fp2:
        return Fp2(self.p, -self.re, -self.im)

    def __add__(self, other: Fp2 | int) -> Fp2:
        other = self._lift(other)
        return Fp2(self.p, self.re + other.re, self.im + other.im)

    __radd__ = __add__

    def __sub__(self, other: Fp2 | int) -> Fp2:
        other = self._lift(other)
        return Fp2(self.p, self.re - other.re, self.im - other.im)

    def __rsub__(self, other: int) -> Fp2:
        return self._lift(other) - self

    def __mul__(self, other: Fp2 | int) -> Fp2:
        other = self._lift(other)
        return Fp2(self.p, self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    __rmul__ = __mul__

    def __truediv__(self, other: Fp2 | int) -> Fp2:
        return self * self._lift(other).inverse()

    def __rtruediv__(self, other: int) -> Fp2:
        return self.inverse() * other

    def __pow__(self, exponent: int) -> Fp2:
        """A small positive power."""
        if exponent == 2:
            return Fp2(self.p, (self.re + self.im) * (self.re - self.im), 2 * self.re * self.im)
        return self if exponent == 1 else self * self ** (exponent - 1)

    def inverse(self) -> Fp2:
        scale = pow(self._norm(), -1, self.p)
        return Fp2(self.p, self.re * scale, -self.im * scale)

    def is_square(self) -> bool:
        return _sqrt_mod(self._norm(), self.p) is not None

    def sqrt(self) -> Fp2 | None:
        """The root whose first nonzero part is even, or None for a non-square."""
        p = self.p
        modulus = _sqrt_mod(self._norm(), p)
        if modulus is None:
            return None
        # For a root u + v*i, one of (re +- modulus)/2 is u^2 and the other is -v^2.
        for signed_modulus in (modulus, -modulus):
            real = _sqrt_mod((self.re + signed_modulus) * (p + 1) // 2 % p, p)
            if real:
                root = Fp2(p, real, self.im * pow(2 * real, -1, p))
                break
        else:
            root = Fp2(p, 0, pow(-self.re, (p + 1) // 4, p))
        return -root if (root.re or root.im) % 2 else root

    def _norm(self) -> int:
        return (self.re * self.re + self.im * self.im) % self.p

    def _lift(self, value: Fp2 | int) -> Fp2:
        return value if isinstance(value, Fp2) else Fp2(self.p, value)


def _sqrt_mod(value: int, p: int) -> int | None:
    root = pow(value, (p + 1) // 4, p)
    return root if root * root % p == value else None
