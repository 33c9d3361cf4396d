"""x-only arithmetic on y^2 = x^3 + a x^2 + x over Fp, on bare integers: these ladders are long."""

Point = tuple[int, int]  # (X : Z)


def multiply(p: int, a: int, point: Point, scalar: int) -> Point:
    """Montgomery's ladder, for any point but (0, 0)."""
    if point[1] == 0:
        return 1, 0
    low, high = (1, 0), point
    for bit in f"{scalar:b}":
        middle = add(p, low, high, point)
        low, high = (middle, double(p, a, high)) if bit == "1" else (double(p, a, low), middle)
    return low


def double(p: int, a: int, point: Point) -> Point:
    x, z = point
    xx, xz, zz = x * x % p, x * z % p, z * z % p
    return (xx - zz) ** 2 % p, 4 * xz * ((xx + a * xz + zz) % p) % p


def add(p: int, first: Point, second: Point, difference: Point) -> Point:
    (x1, z1), (x2, z2) = first, second
    x, z = (x1 * x2 - z1 * z2) % p, (x1 * z2 - z1 * x2) % p
    return difference[1] * (x * x % p) % p, difference[0] * (z * z % p) % p
