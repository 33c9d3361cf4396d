"""Coverage-guided fuzzing of the frontend: `python tests/support/fuzz_parser.py -max_total_time=600`.

The arguments are libFuzzer's. Any input must get a located error with a hint, or give specs that print
as text which is safe in a C comment and parses back to them.
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["isogc"]):
    import isogc.frontend.csidh
    import isogc.frontend.dctidh
    import isogc.frontend.parser
    import isogc.frontend.sike  # noqa: F401
    from isogc.frontend import SpecError, load_specs, parse_specs
    from isogc.frontend.printer import spec_lines

SEEDS = [
    "chain a { p = 2^4 * 3^3 - 1  ell = 3  e = 3  points = 2  field = fp2  cores = 2  vector = 4 }",
    "CHAIN b { p = 0x1af, ℓ = 43; e = (1)**2 field = fp costs { mul = 2.5e1 eval = [1, 2] sync = -0 } } # c",
    "sike c { p = 2^5 * 3^3 * 5^2 - 1  alice = 2^4  bob = 3^2 * 5  message_bytes = 20 }",
    "sike d { p = 431  alice_basis = [176, 190, 107, 306, 339, 132]  bob_basis = [286, 0, 81, 0, 152, 3] }",
    "csidh e { primes = [3, 5, 7]  cofactor = 4  bounds = [1, 2, 3]  style = dummy_free }",
    "ctidh f { primes = [3, 5, 7]  batches = [1, 2]  bounds = 2 }",
    "dctidh g { primes = 3 batches = 1 bounds = 1 }\r\nchain h { p = 431 ell = 2 e = 1 }",
]


def check(path, data):
    path.write_bytes(data)
    try:
        specs = load_specs(str(path))
    except SpecError as error:
        assert re.fullmatch(r".+\.isog:[1-9]\d*:[1-9]\d*: error: .+\n  hint: .+", str(error)), str(error)
        return
    text = "\n".join(line for spec in specs for line in spec_lines(spec))
    assert re.fullmatch(r"[\w\s{}\[\]()=,.^*+-]*", text, re.ASCII), text
    assert parse_specs(text) == specs, text


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS):
            (corpus / str(number)).write_text(seed, encoding="utf-8")
        arguments = [*sys.argv, "-timeout=60", "-max_len=600", str(corpus)]
        atheris.Setup(arguments, lambda data: check(Path(scratch, "input.isog"), data))
        atheris.Fuzz()
