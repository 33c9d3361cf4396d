"""A program that runs a list of odd-degree isogenies, with the oracle's answers to them."""

from functools import cache
from math import prod
from random import Random
from typing import NamedTuple

from isogc.algorithms.affine import make_affine
from isogc.algorithms.isogeny import CURVE, KERNEL
from isogc.algorithms.rehearsal import REHEARSAL_ELEMENTS, rehearsal
from isogc.algorithms.velu import CODOMAIN, DEGREE
from isogc.formulas import montgomery
from isogc.frontend.curves import multiply
from isogc.frontend.fp2 import Fp2
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.numbers import WAY, Byte, Integers, Secret, Var, equal
from isogc.ir.program import Procedure, Program
from isogc.ir.trace import trace
from isogc.passes.prune import prune
from isogc.tools import oracle
from isogc.tools.instances import Instance, random_instance

from .specs import make_prime

_POINT, _A = ir.Cell("point"), ir.Cell("a")
_CASE, _I, _J = Var("number"), Var("cell"), Var("j")


class Case(NamedTuple):
    entry: int
    ell: int
    cells: int


def program(velu, cases, degrees_are_inputs=False):
    """Case k reads a[k] and kernel_x[k], and has its own stretch of points_x."""
    entry, ell, cells = (Integers(f"case_{name}", column)[_CASE] for name, column in _columns(cases))
    at, spread = (_CASE * velu.points + _I) * velu.spread + _J, velu.spread
    load = ir.Load(_A, ir.Element("points_x", at)), ir.Copy(_POINT[_I + 1], _A, equal(WAY % spread, _J))
    first = ir.Load(_POINT[_I + 1], ir.Element("points_x", (_CASE * velu.points + _I) * spread))
    store = ir.Copy(_POINT[0], _POINT[_I + 1], way=_J), *_stored(ir.Element("points_x", at))
    secret = Byte("degrees", 2 * _CASE) + (Byte("degrees", 2 * _CASE + 1) << 8)
    body = (
        ir.Load(_A, ir.Element("a", _CASE)),
        ir.apply(trace(montgomery.curve_of), CURVE, _A),
        ir.Load(KERNEL, ir.Element("kernel_x", _CASE)),
        ir.Loop("cell", 0, cells, (first, ir.Loop("j", 1, spread, load))),
        ir.Set(DEGREE, secret if degrees_are_inputs else ell),
        velu.call(entry, 1, 1 + cells),
        ir.Loop("cell", 0, cells, (ir.Loop("j", 0, spread, store),)),
        ir.Copy(CURVE, CODOMAIN),
        ir.apply(trace(montgomery.coefficient), _POINT[0], CURVE),
        *_stored(ir.Element("a_out", _CASE)),
    )
    buffers = ("a_out", "points_x", "a", "kernel_x")
    main = Procedure("chain", "Runs the cases.", (), (ir.Loop("number", 0, len(cases), body),), buffers)
    sizes = ("point", max(velu.points + 1, REHEARSAL_ELEMENTS)), *velu.array_sizes
    return prune(Program((*velu.procedures, main, rehearsal()), sizes, velu.ways))


def _columns(cases):
    return zip(Case._fields, zip(*cases, strict=True), strict=True)


def _stored(element):
    return *make_affine("point", 1, Secret("finite")), ir.Store(element, _POINT[0])


@cache
def torsion(p, field, degrees):
    """A curve, points outside every kernel, and a kernel point for each degree, from a few long ladders."""
    a, _, points = random_instance(p, degrees[0], 1, 16, field=field)
    curve, kernels = Fp2(p, *a), {}

    def split(x, primes):
        if len(primes) > 1:
            halves = primes[: len(primes) // 2], primes[len(primes) // 2 :]
            for kept, removed in (halves, halves[::-1]):
                split(multiply(curve, x, prod(removed)), kept)
        elif x is not None and multiply(curve, x, primes[0]) is None:
            kernels[primes[0]] = x.pair

    generator = Random(0)
    while missing := [ell for ell in degrees if ell not in kernels]:
        x = Fp2(p, *field_of(p, field).draw(generator))
        if field == "fp" or (x * (x**2 + curve * x + 1)).is_square():
            split(multiply(curve, x, (p + 1) // prod(missing)), missing)
    return a, points, kernels


@cache
def solved(p, field, degrees, ell, count):
    a, points, kernels = torsion(p, field, degrees)
    instance = Instance(a, kernels[ell], points[:count])
    return instance, oracle.chain(p, ell, 1, *instance)


def field_of(p, field):
    return Field(p, 1 if field == "fp" else 2)


def primes_of(velu):
    return tuple(sorted({ell for entry in velu.degrees for ell in entry}))


@cache
def prime_for(degrees):
    return make_prime(prod(degrees).bit_length() + 24, prod(degrees), "generic")


def buffers(velu, cases, field):
    """The inputs, and what the output buffers must then hold."""
    inputs = {"a_out": [None] * len(cases), "points_x": [], "a": [], "kernel_x": [], "degrees": b""}
    answers = {"a_out": [], "points_x": []}
    primes = primes_of(velu)
    for case in cases:
        instance, (a_out, images) = solved(
            prime_for(primes), field, primes, case.ell, velu.points * velu.spread
        )
        pushed = case.cells * velu.spread
        inputs["points_x"] += instance.points_x
        inputs["a"].append(instance.a)
        inputs["kernel_x"].append(instance.kernel_x)
        inputs["degrees"] += case.ell.to_bytes(2, "little")
        answers["a_out"].append(a_out)
        answers["points_x"] += images[:pushed] + instance.points_x[pushed:]
    return inputs, answers


def wrong_cases(outputs, answers, cases):
    return [
        (name, cases[index * len(cases) // len(values)])
        for name, values in answers.items()
        for index, value in enumerate(values)
        if outputs[name][index] != value
    ]


def interpret(velu, instances, field="fp", answered=None):
    """Checks a batch whose instances each have a list of cases; these may differ only in their degrees."""
    inputs, answers = zip(*(buffers(velu, answered or cases, field) for cases in instances), strict=True)
    machine = Machine(program(velu, instances[0], True), field_of(prime_for(primes_of(velu)), field), inputs)
    assert machine.run("chain") == [0] * len(instances)
    for given, expected, cases in zip(inputs, answers, instances, strict=True):
        assert not wrong_cases(given, expected, cases), wrong_cases(given, expected, cases)
    return machine
