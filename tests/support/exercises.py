"""A program that uses every statement on cells at every width, and operands that strain a layout."""

from isogc.formulas import escorted, isogenies, montgomery, pairs
from isogc.formulas.pairs import Pair
from isogc.ir import statements as ir
from isogc.ir.numbers import WAY, Byte, Secret, Var, equal
from isogc.ir.program import Procedure
from isogc.ir.trace import summed, trace, wide

from .arithmetic import entry, interpreted, program

CELLS, MOST_TERMS, MOST_WAYS = 3, 700, 4
SEEDS, FLAGS, RESULTS = 2 * CELLS * MOST_WAYS, MOST_WAYS, 400
TABLE = ir.Elements("table", ((0, 0), (1, 0), (2, 0)))

X, R, S, SPARE, I = ir.Cell("x"), ir.Cell("r"), ir.Cell("s"), ir.Cell("spare"), Var("i")  # noqa: E741


def firsts(a: Pair, b: Pair) -> Pair:
    """The first slots."""
    return Pair(a.u, b.u)


def flipped(a: Pair) -> Pair:
    """The slots the other way round."""
    return Pair(a.v, a.u)


def crossed(a: Pair, b: Pair) -> Pair:
    """In place, its second product reads what the first overwrites."""
    return Pair(a.v * b.v, a.u * b.u)


def mixed(a: Pair, b: Pair) -> Pair:
    """A square beside a product, of long sums."""
    return Pair((a.u - a.v - b.u - b.v).square(), (3 * a.u + b.v) * -(a.v + 2 * b.u))


def term(a: Pair, b: Pair) -> Pair:
    """What a sum adds up."""
    return Pair((a.u - a.v) * b.u, a.v.square())


PRODUCT, SQUARES, FIRSTS, FLIPPED = map(trace, (pairs.product, pairs.squares, firsts, flipped))
CROSSED, MIXED, DOUBLE, ADD = map(trace, (crossed, mixed, montgomery.x_double, montgomery.x_add))
RUNG, CODOMAIN = (
    wide(trace(montgomery.x_add_and_double, "total", "doubled")),
    wide(trace(isogenies.codomain_3)),
)
ESCORT, TRIPLE = wide(trace(escorted.escort_for_tripling)), wide(trace(escorted.triple))
TERM = summed(trace(term), MOST_TERMS)


def exercises(ways):
    """The entry `all`, which stores every slot and way of each result."""
    widths = [width for width in (1, 2, 4) if width <= ways]
    outputs = iter(range(0, RESULTS, 2 * ways))

    def shown(*statements, cells=(R,)):
        yield from statements
        for cell in cells:
            yield from (ir.Copy(ir.Cell("shown"), cell), ir.Call("show", (next(outputs),)))

    def body():
        for width in widths:
            yield ir.Call("fill", (width,))
            yield from shown(ir.apply(PRODUCT, R, X[0], X[1], width=width))
            yield from shown(ir.apply(SQUARES, R, X[2], width=width))
            yield from shown(ir.apply(CROSSED, R, R, X[0], width=width))
            yield from shown(ir.apply(MIXED, R, R, X[1], width=width))
            ladder = ir.apply(DOUBLE, S, R, X[1], width=width), ir.apply(ADD, R, S, R, X[2], width=width)
            yield from shown(ir.Loop("i", 0, 5, ladder))
            for terms in (1, 7, MOST_TERMS) if width == ways else (3,):
                yield from shown(ir.Sum("i", 0, terms, ir.apply(TERM, R, X[I % 2], X[2], width=width)))
        flag = Secret("flag")
        chosen = (equal(WAY, way) & Byte("flags", way) for way in range(ways))
        yield ir.Set(flag, sum(chosen))
        yield from shown(ir.Swap(R, X[0], flag), cells=(R, X[0]))
        yield from shown(ir.Copy(R, X[1], flag))
        yield from shown(ir.Copy(R, X[2], flag, (WAY + 1) % ways))
        yield from shown(ir.Copy(R, R, way=ways - 1 - WAY))
        yield from shown(ir.Fetch(R, TABLE, 2, 0), ir.apply(MIXED, R, R, X[1], width=ways))
        yield from shown(ir.Solve("inverse", Secret("found"), R, X[2], 1))
        for cell in (X[0], R):
            yield from shown(ir.Test(Secret("found"), cell, 0), ir.Copy(R, X[1], Secret("found")))
        yield ir.Call("fill", (1,))
        yield from shown(ir.Each("i", 0, CELLS, ir.apply(SQUARES, X[I], X[I])), cells=(X[1], X[2]))
        if ways > 1:
            yield from shown(ir.apply(RUNG, R, S, X[0], X[1], X[2], X[1], width=2), cells=(R, S))
            yield from shown(ir.apply(CODOMAIN, R, X[2], width=2))
            yield ir.apply(ESCORT, S, X[0], X[1], width=2)
            yield from shown(*[ir.apply(TRIPLE, S, S, width=2)] * 2, ir.Copy(R, S, way=0))
            # Ways that are equal, but were reached differently, may differ by a multiple of p.
            yield from (ir.apply(MIXED, R, X[0], X[1]), ir.Fetch(SPARE, TABLE, 1, 1))
            yield from (ir.apply(PRODUCT, S, R, SPARE), ir.Copy(R, S, WAY * 2 // ways))
            for width in widths[:-1]:
                yield from shown(ir.apply(SQUARES, S, R, width=width), cells=(S,))
                yield from shown(ir.apply(PRODUCT, S, R, R, width=width), cells=(S,))

    return program(ways, _fill(ways), _show(ways), entry("all", *body()), x=CELLS)


def _fill(ways):
    """Loads the cells so that their ways repeat after `width`."""
    at = 2 * (I * MOST_WAYS + Var("k") % Var("width"))
    loads = ir.Load(R, ir.Element("seeds", at)), ir.Load(S, ir.Element("seeds", at + 1))
    placed = (
        ir.apply(FIRSTS, R, R, S),
        ir.If(Var("k"), (ir.Copy(X[I], R, equal(WAY, Var("k"))),), (ir.Copy(X[I], R),)),
    )
    body = ir.Loop("i", 0, CELLS, (ir.Loop("k", 0, ways, (*loads, *placed)),))
    return _procedure("fill", "width", body)


def _show(ways):
    at = Var("at") + 2 * I
    stores = (
        ir.Copy(SPARE, ir.Cell("shown"), way=I),
        ir.Store(ir.Element("results", at), SPARE),
        ir.apply(FLIPPED, SPARE, SPARE),
        ir.Store(ir.Element("results", at + 1), SPARE),
    )
    return _procedure("show", "at", ir.Loop("i", 0, ways, stores))


def _procedure(name, parameter, *body):
    return Procedure(name, name, (parameter,), body)


def operands(layout, random, extreme):
    """One instance. Extreme elements are those whose working form has the largest limbs or value."""
    p, bits = layout.p, layout.p.bit_length()
    step_factor = layout.modulus.wrap.denominator * pow(2, -layout.radix * layout.digits, p)
    ones = (1 << bits - 1) - 1
    edges = [0, 1, -1, p // 2, p // 2 + 1, ones, -ones, ones // ((1 << layout.radix) - 1) << layout.radix - 1]

    def part():
        return random.choice(edges) * random.choice((1, step_factor)) % p if extreme else random.randrange(p)

    seeds = [(part(), part() if layout.shape.parts == 2 else 0) for _ in range(SEEDS)]
    return seeds, [random.randrange(2) for _ in range(FLAGS)]


def assert_agrees(compiled, random, rounds=2):
    """Runs the exercises singly and in a batch: full with extreme operands, and then short of an instance."""
    for target in filter(None, (compiled.single, compiled.batch)):
        for turn in range(rounds):
            count = max(target.layout.instances - turn % 2, 1)
            instances = [operands(target.layout, random, turn % 2 == 0) for _ in range(count)]
            got, wanted = (
                compiled.run(target, "all", instances, RESULTS),
                interpreted(target, "all", instances, RESULTS),
            )
            for lane, pair in enumerate(zip(got, wanted, strict=True)):
                wrong = [at for at, (x, y) in enumerate(zip(*pair, strict=True)) if x != y]
                assert not wrong, f"{target.layout.prefix}, instance {lane}: results {wrong}"
