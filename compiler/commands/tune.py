"""isogc tune: the cheapest bounds, and batches, for a key space of a given size."""

import argparse
import sys
from decimal import Decimal, InvalidOperation, localcontext
from importlib import import_module
from math import ceil, log2

from ..frontend import Spec, SpecError
from ..frontend.action import ActionSpec
from ..frontend.chain import MAX_PRIME_BITS
from ..frontend.key_space import key_count
from ..frontend.printer import spec_lines
from .common import Subparsers, add_spec_arguments, print_json, specs_from


def register(subparsers: Subparsers) -> None:
    summary = "print the spec with the cheapest bounds for a key space"
    parser = subparsers.add_parser("tune", help=summary, description=summary)
    add_spec_arguments(parser)
    parser.add_argument(
        "--keyspace", type=_bits, required=True, metavar="BITS", help="there must be at least 2^BITS keys"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    specs = [_tunable(spec) for spec in specs_from(arguments, need_prime=False)]
    results = [_tuned(spec, arguments.keyspace) for spec in specs]
    if arguments.json:
        reports = [
            {
                "name": spec.name,
                **{key: getattr(spec, key) for key in ("primes", "batches", "bounds") if hasattr(spec, key)},
                "keyspace": round(log2(key_count(spec)), 4),
                "spec": _text(spec),
            }
            for spec in results
        ]
        print_json(reports[0] if len(reports) == 1 else reports)
    else:
        print(*map(_text, results), sep="\n", end="")
    return 0


def _bits(text: str) -> Decimal:
    try:
        if 0 < Decimal(text) <= MAX_PRIME_BITS:
            return Decimal(text)
    except InvalidOperation:
        pass
    raise argparse.ArgumentTypeError(f"expected a number above 0 and at most {MAX_PRIME_BITS}, not '{text}'")


def _tunable(spec: Spec) -> ActionSpec:
    if not isinstance(spec, ActionSpec):
        raise SpecError(
            spec.position, f"a {spec.kind} block has no bounds to tune", "give a csidh or ctidh block"
        )
    return spec


def _tuned(spec: ActionSpec, bits: Decimal) -> ActionSpec:
    from tqdm import tqdm

    with localcontext(prec=MAX_PRIME_BITS // 3):
        keys = max(ceil(2**bits), 2)
    driver = import_module(f"..driver.{spec.kind}_codes", __package__)
    layout = "{desc}: {n} plans, {elapsed}"
    with tqdm(
        desc=spec.name, bar_format=layout, delay=1, leave=False, disable=not sys.stderr.isatty()
    ) as bar:
        tuned: ActionSpec = driver.tuned(spec, keys, bar.update)
    return tuned


def _text(spec: ActionSpec) -> str:
    bits = int(100 * log2(key_count(spec))) / 100
    return "\n".join([f"# {spec.name}, with 2^{bits:.2f} keys", *spec_lines(spec), ""])
