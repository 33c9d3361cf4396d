"""One tiny block of each kind, and a way to run the command line on it. Tests share their cached builds."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

from isogc.cli import main

_PRIMES = "primes = [3, 5, 7, 11, 13, 17, 19, 23] cofactor = 8"
TOYS = {
    "chain": "chain toy { p = 431 ell = 3 e = 3 points = 1 vector = 1 }",
    "chain_fp": "chain toy { p = 431 ell = 3 e = 3 points = 1 field = fp vector = 1 }",
    "sike": "sike toy { p = 2^5 * 3^4 - 1 vector = 1 }",
    "csidh": f"csidh toy {{ {_PRIMES} bounds = 2 vector = 1 }}",
    "ctidh": f"ctidh toy {{ {_PRIMES} batches = [3, 5] bounds = [3, 2] vector = 1 }}",
    "dctidh": f"dctidh toy {{ {_PRIMES} batches = [4, 4] bounds = [2, 1] vector = 1 }}",
}
# Free hand-overs make a team pay, however small the numbers are.
TEAM = "chain toy { p = 16 * 3^13 - 1 ell = 3 e = 13 vector = 1 cores = 2 costs { mul = 2 sync = 0 } }"


class Ran(NamedTuple):
    status: int
    output: str
    errors: str


def run_command(directory, command, text, *arguments):
    (path := directory / "toy.isog").write_text(text)
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as errors:
        try:
            status = main([command, str(path), *map(str, arguments)])
        except SystemExit as refusal:
            status = refusal.code
    return Ran(status, output.getvalue(), errors.getvalue())
