"""What the planner knows of a scheme on a backend. All costs are integers, in any one unit."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MOST_KEPT = 4  # twins or lone points; each takes stack, and a deeper strategy gains next to nothing


class Event(NamedTuple):
    """A piece of work that has a price."""

    kind: Literal["fresh", "enter", "descend", "step"]
    unit: int = 0
    kept: int = 0


@dataclass(frozen=True)
class Unit:
    turns: int  # the successful steps that it needs
    odds: int  # one try in so many fails
    enter: int  # what a try adds to its pass, even if it fails
    descend: int  # one multiplication by its prime, within a strategy
    steps: tuple[int, ...]  # its isogeny with 0, 1, 2 ... kept points, as many as may be


@dataclass(frozen=True)
class Prices:
    units: tuple[Unit, ...]
    fresh: int  # drawing a pass's points and clearing their order
    instances: int = 1
    sides: int = 2  # the points that a pass draws

    def of(self, event: Event) -> int:
        unit = self.units[event.unit]
        costs = {"fresh": self.fresh, "enter": unit.enter, "descend": unit.descend}
        return unit.steps[event.kept] if event.kind == "step" else costs[event.kind]
