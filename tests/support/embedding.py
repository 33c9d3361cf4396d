"""A toy library of each kind, and the table of calls with which embed.c exercises any of them."""

import subprocess
from functools import cache
from pathlib import Path
from random import Random
from tempfile import mkdtemp

from isogc.frontend import parse_specs
from isogc.tools.kinds import describe

MAIN = Path(__file__).with_name("embed.c")
BATCH = 9  # a full group, and one more

_PRIMES = "primes = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61]  cofactor = 68"
# The vector code of the last two is that of the one before, and takes most of the time to compile.
LIBRARIES = parse_specs(
    f"""
    chain over_fp2 {{ p = 2^63 * 3^38 * 17 - 1  ell = 4  e = 9  points = 2 }}
    chain over_fp {{ p = 2^63 * 3^38 * 17 - 1  ell = 3  e = 5  points = 1  field = fp }}
    sike kem {{ p = 2^63 * 3^38 * 17 - 1  alice = 2^31  bob = 3^19 }}
    csidh by_prime {{ {_PRIMES}  bounds = 1 }}
    ctidh by_batch {{ {_PRIMES}  batches = [4, 6, 7]  bounds = 2  vector = 1 }}
    dctidh seeded {{ {_PRIMES}  batches = [4, 6, 7]  bounds = 2  vector = 1 }}
    """
)


def _literal(data):
    return "NULL" if data is None else '"' + "".join(f"\\{byte:o}" for byte in data) + '"'


def _buffers(function, seed):
    """Each parameter's size, and its bytes before and after a call."""
    solved = [function.solved_case(Random(2 * i + seed)) for i in range(BATCH if function.batch else 1)]
    entries = []
    for parameter, before in zip(
        function.parameters, function.buffers([c.inputs for c, _ in solved]), strict=True
    ):
        after = before if parameter.role == "in" else None
        if after is None and function.is_deterministic:
            at = function.outputs.index(parameter)
            after = b"".join(parameter.codec.encode(outputs[at]) for _, outputs in solved)
        entries.append(f"{{{len(before)}, {_literal(before)}, {_literal(after)}}}")
    return f"{{{', '.join(entries)}}}"


@cache
def _table(spec, header):
    wrappers, rows = [], []
    for function in describe(spec).functions:
        casts = ["(int8_t *)" * (parameter.name == "exponents") for parameter in function.parameters]
        arguments = ", ".join(
            [f"{cast}b[{i}]" for i, cast in enumerate(casts)] + ["status", str(BATCH)] * function.batch
        )
        has_twin = f"{function.symbol}_with(" in header
        twin = f"work ? {function.symbol}_with(work, {arguments}) : " * has_twin
        wrappers.append(
            f"static int run_{function.symbol}(uint8_t **b, int *status, void *work) {{\n"
            f"  return (void)status, (void)work, {twin}{function.symbol}({arguments});\n}}"
        )
        cases = ", ".join(_buffers(function, seed) for seed in range(2))
        rows.append(f'  {{"{function.symbol}", run_{function.symbol}, {has_twin:d}, {{{cases}}}}},')
    return "\n".join(
        [*wrappers, f"static const call calls_of_{spec.name}[] = {{", *rows, "  {NULL, NULL, 0, {}}};"]
    )


@cache
def calls_directory(workshop, specs):
    """Where calls.h for these libraries is."""
    headers = [workshop.source(spec).with_suffix(".h") for spec in specs]
    lines = [f'#include "{header}"' for header in headers]
    lines += [_table(spec, header.read_text()) for spec, header in zip(specs, headers, strict=True)]
    lines.append("static const library libraries[] = {")
    for name in (spec.name for spec in specs):
        functions = f"{name}_backend, {name}_use_backend, {name}_selftest"
        lines.append(f'  {{"{name}", {functions}, {name.upper()}_WORK_BYTES, calls_of_{name}}},')
    directory = Path(mkdtemp(dir=workshop.root))
    (directory / "calls.h").write_text("\n".join([*lines, "  {NULL, NULL, NULL, NULL, 0, NULL}};\n"]))
    return directory


def run_embedded(*command):
    """The words of each line: a library, its first backend, the backend that ran, and any measurements."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return [line.split() for line in done.stdout.splitlines()]
