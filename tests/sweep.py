"""Measures everything that isogc makes, and ranks what lies furthest from its limit.

    python tests/sweep.py RESULTS [PATTERN...] [--peers DIR] [--list]

Runs the jobs whose names match a pattern and that RESULTS lacks, adds them to it, and prints the rankings. So
it can run in pieces. All of it takes hours.
"""

import argparse
import json
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from support.specs import make_prime

import isogc
from isogc.frontend import load_specs, preset_names
from isogc.frontend.chain import MAX_STEPS
from isogc.tools.kinds import describe
from isogc.tools.toolchain import find_compiler

ISOGC = (sys.executable, "-m", "isogc")
BITS = (*range(64, 2048, 24), 2048)  # no backend has limbs narrower than this step
BATCHED = {"sike434": "decaps_batch", "csidh512_two_point": "action_batch", "ctidh512": "action_batch"}
PEERS = {
    **{f"sike{bits}": f"libsidh{bits}" for bits in (434, 503, 610, 751)},
    **{f"csidh{bits}": f"libcsidh-p{bits}" for bits in (512, 1024)},
    **{f"ctidh{bits}": f"libhighctidh_{bits}" for bits in (511, 512, 1024, 2048)},
    "dctidh2048": "libdctidh",
}
# A child's peak memory starts at its parent's, so a small process stands between.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_utime + usage.ru_stime, usage.ru_maxrss])"""
# Each heading with its field, which is worse the larger it is.
RANKINGS = {
    "cycles over the multiplier's limit": "times_limit",
    "cycles over the peer's": "times_peer",
    "a team's cycles over one core's": "times_alone",
    "the compat layer's cycles over the library's": "times_library",
    "microseconds that Python adds to a call": "python_microseconds",
    "CPU seconds of a tool": "seconds",
    "megabytes of a tool": "megabytes",
}


def bench(spec, *arguments):
    options = ("--json", "--no-prediction", "--seconds", "0.2", "--samples", "3")
    output = subprocess.check_output([*ISOGC, "bench", spec, *options, *map(str, arguments)])
    for row in json.loads(output)["rows"]:
        if row["cycles"] and row["multiplies"]:
            inverses = {"times_peer": row.get("speedup"), "times_alone": row["gain"]}
            label = f"{row['function']} on {row['backend']}, {row['cores']} core{'s' * (row['cores'] > 1)}"
            yield row | {"label": label} | {key: round(1 / x, 2) for key, x in inverses.items() if x}


def preset_rows(name, peers):
    found = (
        [*peers.glob(f"{PEERS[name]}.so"), *peers.glob(f"{PEERS[name]}.a")] if peers and name in PEERS else []
    )
    return bench(name, *(("--against", found[0]) if found else ()))


def prime_rows(bits, form, ell, length, field):
    e = 4 if length == "short" else min(MAX_STEPS, bits // 3 // (ell - 1).bit_length())
    with TemporaryDirectory() as directory:
        settings = f"p = {make_prime(bits, ell**e, form):#x} ell = {ell} e = {e} field = {field}"
        (path := Path(directory, "swept.isog")).write_text(f"chain swept {{ {settings} }}")
        return list(bench(path))


def compat_rows(name):
    """The layer plays the peer. It runs the widest backend."""
    with TemporaryDirectory() as directory:
        subprocess.run([*ISOGC, "build", name, "--compat", "-o", directory], check=True, capture_output=True)
        sources, include = list(Path(directory).rglob("*.c")), [f"-I{directory}/compat"]
        rows = list(
            bench(
                name,
                "--against",
                find_compiler().shared_library(sources, Path(directory, "layer.so"), include),
            )
        )
    widest = (row for row in rows if row["backend"] == rows[0]["backend"] and "_batch" not in row["function"])
    return [{"label": row["label"], "times_library": row["speedup"]} for row in widest if row["speedup"]]


def python_rows(name):
    """The time of a method beyond that of the C function which it calls."""
    library, inside = isogc.load(name), []

    def timed(*arguments, run=library._run):
        start, status = time.thread_time(), run(*arguments)
        inside.append(time.thread_time() - start)
        return status

    library._run = timed
    for function in (function for function in describe(library.spec).functions if not function.batch):
        inputs, added = function.solved_case(Random(0), light=True)[0].inputs, []
        for _ in range(5):
            start, _ = time.thread_time(), getattr(library, function.name)(*inputs)
            added.append(time.thread_time() - start - inside[-1])
        yield {"label": function.symbol, "python_microseconds": round(1e6 * min(added))}


def tool_rows(name):
    (spec,) = load_specs(name)
    with TemporaryDirectory() as directory:
        commands = {
            "build": (*ISOGC, "build", name),
            "cc -O2": (*find_compiler().command, "-O2", "-c", f"{name}.c"),
            **({"plan": (*ISOGC, "plan", name)} if spec.kind != "sike" else {}),
            **(
                {"tune": (*ISOGC, "tune", name, "--keyspace", "220")}
                if spec.kind in ("csidh", "ctidh")
                else {}
            ),
        }
        for label, command in commands.items():
            usage = subprocess.check_output([sys.executable, "-c", MEASURE, *command], cwd=directory)
            seconds, kilobytes = json.loads(usage)
            yield {"label": label, "seconds": round(seconds, 1), "megabytes": kilobytes // 1024}


def jobs(peers):
    for name in preset_names():
        yield f"preset/{name}", partial(preset_rows, name, peers)
        yield f"cores/{name}", partial(bench, name, "--set", "cores=2", "--samples", 9)
        yield f"python/{name}", partial(python_rows, name)
        yield f"tools/{name}", partial(tool_rows, name)
    for name in PEERS.keys() - {"dctidh2048"}:
        yield f"compat/{name}", partial(compat_rows, name)
    for name, function in BATCHED.items():
        for n in (1, 9, 1000):
            yield f"batch/{name}/{n}", partial(bench, name, "--function", function, "--batch", n)
    for bits in BITS:
        for form in ("special", "generic"):
            for ell, length, field in ((4, "long", "fp2"), (3, "short", "fp2"), (5, "long", "fp")):
                yield (
                    f"prime/{bits}/{form}/{field}/{length}",
                    partial(prime_rows, bits, form, ell, length, field),
                )


def rankings(results, worst):
    for heading, field in RANKINGS.items():
        found = [
            (row[field], job, row["label"]) for job, rows in results.items() for row in rows if row.get(field)
        ]
        lines = [f"{value:10}  {job}: {label}" for value, job, label in sorted(found, reverse=True)[:worst]]
        yield from (f"{heading}:", *lines, "") if lines else ()


def main(argv=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="a JSON file")
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="as in 'preset/sike*' or '*'")
    parser.add_argument(
        "--peers", type=Path, metavar="DIR", help="holds libsidh434.so, libhighctidh_512.so, ..."
    )
    parser.add_argument("--worst", type=int, default=20, metavar="N", help="rows in each ranking")
    parser.add_argument("--list", action="store_true", help="print the jobs' names")
    arguments = parser.parse_args(argv)
    results = json.loads(arguments.results.read_text()) if arguments.results.exists() else {}
    for name, job in sorted(jobs(arguments.peers), key=lambda each: each[0]):
        if arguments.list:
            print(name)
        elif name not in results and any(fnmatchcase(name, pattern) for pattern in arguments.patterns):
            print(name, file=sys.stderr)
            results[name] = list(job())
            arguments.results.write_text(json.dumps(results))
    print(*rankings(results, arguments.worst), sep="\n")


if __name__ == "__main__":
    main()
