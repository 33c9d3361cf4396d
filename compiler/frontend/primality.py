"""A primality test that needs no library: importing one would double the start-up time."""

from functools import cache
from random import Random

_SMALL_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
_MOST_ROUNDS, _FEWEST_ROUNDS = 32, 2


@cache
def is_prime(n: int) -> bool:
    """Miller-Rabin. Large numbers get fewer rounds: each is dearer, and errs more rarely."""
    if n < 2 or any(n % prime == 0 for prime in _SMALL_PRIMES):
        return n in _SMALL_PRIMES
    # Seeding with n makes the answer repeatable, yet leaves no fixed bases to build a pseudoprime for.
    bases = Random(n)
    rounds = max(_FEWEST_ROUNDS, min(_MOST_ROUNDS, 12288 // n.bit_length()))
    return all(_is_strong_probable_prime(n, bases.randrange(2, n - 1)) for _ in range(rounds))


def valuation(n: int, base: int) -> int:
    """The largest k for which base^k divides the positive number n."""
    count = 0
    while n % base == 0:
        n //= base
        count += 1
    return count


def _is_strong_probable_prime(n: int, base: int) -> bool:
    twos = valuation(n - 1, 2)
    power = pow(base, (n - 1) >> twos, n)
    if power == 1:
        return True
    for _ in range(twos):
        if power == n - 1:
            return True
        power = power * power % n
    return False
