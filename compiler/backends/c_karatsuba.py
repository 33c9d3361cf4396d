"""Prints a layout's Karatsuba sums as C. Each sum is filed under the last leaf that it needs."""

from collections import defaultdict

from .c_constants import Constant, Define, Function, Table
from .karatsuba import additions
from .layout import Layout


def karatsuba_constants(layout: Layout) -> list[Constant]:
    plan = additions(layout.collection)
    return [
        Define("BE_SUMS", plan.inputs + len(plan.operations), "values that be_collect works on"),
        Table(
            "be_halves", "int", [list(pair) for pair in layout.splitting.halves], "leaves that sum to a leaf"
        ),
        Table("be_collected", "int", list(plan.outputs), "where be_collect leaves its results"),
    ]


def collect_function(layout: Layout) -> Function:
    plan = additions(layout.collection)
    per_leaf = plan.inputs // layout.splitting.leaves
    ready = [value // per_leaf for value in range(plan.inputs)]
    stages: defaultdict[int, list[str]] = defaultdict(list)
    for value, (a, sign, b) in enumerate(plan.operations, plan.inputs):
        ready.append(max(ready[a], ready[b]))
        stages[ready[-1]].append(f"  v[{value}] = be_{'add' if sign > 0 else 'sub'}(v[{a}], v[{b}]);")
    lines = [line for leaf in sorted(stages) for line in (f"if (leaf == {leaf}) {{", *stages[leaf], "}")]
    comment = "Recombines one column of the leaves, which are the first values, as far as this leaf allows."
    return Function(
        comment, "BE_INLINE void be_collect(be_vec *v, int leaf)", tuple(lines or ["(void)v, (void)leaf;"])
    )
