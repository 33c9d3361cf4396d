"""The pieces of Karatsuba's products and of trees of polynomials. Each slot holds a polynomial of its own."""

from .pairs import Pair, Point, hadamard, product


def added(left: Pair, right: Pair) -> Pair:
    """Adds slot by slot."""
    return Pair(left.u + right.u, left.v + right.v)


def subtracted(left: Pair, right: Pair) -> Pair:
    """Subtracts slot by slot."""
    return Pair(left.u - right.u, left.v - right.v)


def first_slots(left: Pair, right: Pair) -> Pair:
    """The first slot of each."""
    return Pair(left.u, right.u)


def second_slots(left: Pair, right: Pair) -> Pair:
    """The second slot of each."""
    return Pair(left.v, right.v)


def flipped(row: Pair) -> Pair:
    """Exchanges the slots."""
    return Pair(row.v, row.u)


def with_middle(total: Pair, of_sums: Pair, of_lows: Pair, of_highs: Pair) -> Pair:
    """Adds a coefficient of the middle term of Karatsuba's product."""
    return added(total, subtracted(subtracted(of_sums, of_lows), of_highs))


def linear_product(a0: Pair, a1: Pair, b0: Pair, b1: Pair) -> tuple[Pair, Pair, Pair]:
    """Karatsuba's product of two polynomials of degree 1."""
    low, high = product(a0, b0), product(a1, b1)
    return low, subtracted(subtracted(product(added(a0, a1), added(b0, b1)), low), high), high


def joined_parts(alike: Pair, alike_below: Pair, unlike: Pair) -> Pair:
    """The even and odd part of a product, from the products of its factors' like and unlike parts."""
    return Pair(alike.u + alike_below.v, unlike.u + unlike.v)


def edwards_point(p: Point) -> Point:
    """(y : z)."""
    return Point(*flipped(hadamard(p)))


def take_two_images(factors: Pair, evens: Pair, odds: Pair, babies: Pair) -> Pair:
    """A polynomial's parts at the squares of two baby steps join an image's factors."""
    odds = product(odds, babies)
    return product(factors, product(hadamard(first_slots(evens, odds)), hadamard(second_slots(evens, odds))))


def take_two_values(factors: Pair, first: Pair, second: Pair) -> Pair:
    """Two polynomials' values at two baby steps join the codomain's factors."""
    return product(factors, product(first_slots(first, second), second_slots(first, second)))
