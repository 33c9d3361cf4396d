"""Starting points for `best`: strategies made from a few numbers, which a search can then vary."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from heapq import heappop, heappush

from ..passes.strategy import triangles
from .canonical import SplitTable, serial_table
from .effort import Generator


@dataclass(frozen=True)
class Recipe:
    """A canonical tree, a rule for when its multiplications run, and the scheduler's settings."""

    ratio: int = 0  # which mul : eval ratio the tree is optimal for
    ties: int = 0  # seeds the choice among tied splits
    head: int = 0  # leading rows that come straight from curve 0
    group: int = 0  # the most leaves under one row from curve 0; 0 for no limit
    taper: int = 0  # percent by which groups shrink towards the first leaf
    trigger: int = 0  # what starts a round of multiplications: one of the three below
    level: int = 0
    bias: int = 0  # the scheduler's reluctance to open a round for multiplications
    eager: int = 0  # 1: it opens one whenever they can fill every core
    mixed: int = 1  # 1: evaluations join such rounds even if they cost more
    lanes: int = 0  # which of the useful batch sizes a core takes


_ENOUGH_READY, _TOO_MANY_ROWS, _STEADY_RATE = range(3)
_EVAL = 256


class Cookbook:
    """Draws, varies and follows recipes for one problem."""

    def __init__(self, leaves: int, mul: int, evaluation: int, slots: int, lane_choices: int) -> None:
        self._leaves, self._slots = leaves, slots
        ratio = max(_EVAL * mul // evaluation, 1)
        self._ratios = [max(min(ratio, _EVAL) * 5 // 8, 1)]
        while self._ratios[-1] < max(ratio, _EVAL) * 5 // 2:
            self._ratios.append(self._ratios[-1] * 8 // 7 + 1)
        self._true_ratio = bisect_left(self._ratios, ratio)
        self._tables: dict[int, SplitTable] = {}
        self._limits = {
            "ratio": len(self._ratios),
            "ties": 64,
            "head": min(slots + 1, leaves),
            "group": min(4 + 4 * leaves // slots, leaves),
            "taper": 100,
            "trigger": 3,
            "level": 2 * slots + 8,
            "bias": 4,
            "eager": 2,
            "mixed": 2,
            "lanes": lane_choices,
        }

    def draw(self, generator: Generator) -> Recipe:
        recipe = Recipe(**{name: generator.below(limit) for name, limit in self._limits.items()})
        return recipe if generator.below(2) else replace(recipe, head=0, group=0)

    def vary(self, recipe: Recipe, generator: Generator) -> Recipe:
        for _ in range(1 + generator.below(3)):
            name, limit = generator.choice(list(self._limits.items()))
            step = (1 + generator.below(1 + limit // 8)) * generator.choice((-1, 1))
            recipe = replace(recipe, **{name: (getattr(recipe, name) + step) % limit})
        return recipe

    def all_evaluations(self) -> Recipe:
        return Recipe(head=self._leaves, trigger=_TOO_MANY_ROWS, level=self._leaves)

    def plain_recipes(self, settings: Recipe) -> list[Recipe]:
        """Ungrouped trees near the true ratio. They start behind, but on few cores they anneal best."""
        tree = replace(settings, head=0, group=0, trigger=_ENOUGH_READY, level=self._slots - 1, eager=1)
        last = len(self._ratios) - 1
        return [replace(tree, ratio=min(self._true_ratio + step, last), bias=step % 2) for step in range(4)]

    def row_starts(self, recipe: Recipe) -> list[int]:
        """Walk back from the last leaf with all rows abreast; a row starts where it meets its parent."""
        parents = self._parents(recipe)
        top = self._leaves - 1
        children = [0] * self._leaves
        for parent in parents:
            children[parent] += 1
        starts = [0] * self._leaves
        arrivals: list[tuple[int, int]] = []  # (round of multiplications, row) for each row on its way
        clock, rows, credit = 0, 1, 0

        def multiply() -> bool:
            if recipe.trigger == _ENOUGH_READY:
                return 2 * len(arrivals) > recipe.level
            return rows > recipe.level if recipe.trigger == _TOO_MANY_ROWS else credit >= 4

        for curve in range(top - 1, 0, -1):
            rows += 1
            credit = recipe.level + (credit if arrivals else 0)
            if not children[curve]:
                heappush(arrivals, (clock + parents[curve] - curve, curve))
            while arrivals and multiply():
                clock += 1
                credit -= 4
                while arrivals and arrivals[0][0] == clock:
                    row = heappop(arrivals)[1]
                    parent = parents[row]
                    starts[row] = curve
                    rows -= 1
                    children[parent] -= 1
                    if not children[parent] and parent < top:
                        heappush(arrivals, (clock + parents[parent] - parent, parent))
        return starts

    def _parents(self, recipe: Recipe) -> list[int]:
        if recipe.ratio not in self._tables:
            self._tables[recipe.ratio] = serial_table(self._leaves, self._ratios[recipe.ratio], _EVAL)
        table = self._tables[recipe.ratio]

        def split(size: int, _: int) -> int:
            tied = table.best_splits(size, 0)
            return tied[recipe.ties * len(tied) // 64]

        parents = [0] * (self._leaves - 1)
        first = 0
        while first < self._leaves:
            size = self._leaves - first
            if first < recipe.head:
                size = 1
            elif recipe.group:
                percent = 100 - recipe.taper * size // self._leaves
                size = min(size, 1 + recipe.group * percent // 100)
            if first:
                parents[first - 1] = first + size - 1
            for corner, leaves, _, left in triangles(size, split):
                parents[first + corner + left - 1] = first + corner + leaves - 1
            first += size
        return parents
