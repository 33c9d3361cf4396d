"""The regression gate: compares a run's rows with those that an earlier `bench --json` printed."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .errors import ToolError
from .subject import Row

FORMAT = 1

_COUNT_TOLERANCE = 0.01
# A squaring is the cheaper product, so one that replaces a multiplication is no regression.
_COUNTS = {
    "multiplications": ("multiplications",),
    "multiplications + squarings": ("multiplications", "squarings"),
    **{field: (field,) for field in ("gcds", "steps", "multiplies", "expected_multiplies")},
    **{field: (field,) for field in ("madd52", "arithmetic", "permutes")},
}
_DEVIATIONS = 4
_CONFIRMATIONS = 4
_MOST_BYTES = 64 << 20
_NAMES = ("library", "function", "backend")
_FIGURES = {"cycles", *(field for fields in _COUNTS.values() for field in fields)}
_NUMBERS = {"cores", "noise_percent", "cycles_per_multiply", *_FIGURES}
_HINT = "record one with: isogc bench SPEC --json > FILE"


class Regression(NamedTuple):
    row: Row
    measure: str
    before: float
    after: float
    tolerance: float

    def __str__(self) -> str:
        cores = f" on {self.row['cores']} cores" if self.measure == "cycles" and self.row["cores"] > 1 else ""
        growth = f"{self.after / self.before - 1:+.1%}" if self.before else "from none"
        change = f"{self.before:,} -> {self.after:,} ({growth}; {self.tolerance:.1%} allowed)"
        return f"{self.row['function']} on {self.row['backend']}{cores}: {self.measure} {change}"

    def to_json(self) -> dict[str, Any]:
        names = {key: self.row[key] for key in (*_NAMES, "cores") if key in self.row}
        return {**names, "measure": self.measure, "before": self.before, "after": self.after}


@dataclass(frozen=True)
class Baseline:
    cpu: str | None
    rows: Sequence[Row]
    least_tolerance: float = 0.02  # what runs' cycles differ by, however well each agrees with itself

    @staticmethod
    def read(path: Path, least_tolerance: float) -> "Baseline":
        try:
            with open(path, "rb") as file:
                stored = json.loads(file.read(_MOST_BYTES))
        except OSError as error:
            raise ToolError(f"cannot read the baseline {path}: {error.strerror}", _HINT) from None
        except (ValueError, RecursionError) as error:
            raise ToolError(f"the baseline {path} is not JSON: {error}", _HINT) from None
        if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
            raise ToolError(f"the baseline {path} is not in format {FORMAT}, which this isogc reads", _HINT)
        rows = stored.get("rows") if isinstance(stored, dict) else None
        if not isinstance(rows, list) or not all(map(_is_row, rows)):
            raise ToolError(f"{path} does not hold the rows of a bench", _HINT)
        return Baseline(stored.get("cpu"), rows, least_tolerance)

    def matches(self, row: Row) -> list[Row]:
        return [old for old in self.rows if all(old[key] == row[key] for key in _NAMES)]

    def has_figure_for(self, row: Row) -> bool:
        figures = [key for key in _FIGURES if row.get(key) is not None]
        return any(old.get(key) is not None for old in self.matches(row) for key in figures)

    def count_regressions(self, row: Row) -> Iterator[Regression]:
        """Counts are the same in the rows for one core and for a team."""
        for old in self.matches(row)[: row.get("cores", 1) == 1]:
            for measure, fields in _COUNTS.items():
                if all(each.get(field) is not None for each in (old, row) for field in fields):
                    before, after = (sum(each[field] for field in fields) for each in (old, row))
                    if after > before * (1 + _COUNT_TOLERANCE):
                        yield Regression(row, measure, before, after, _COUNT_TOLERANCE)

    def timed_match(self, row: Row) -> Row | None:
        """If both rows have cycles, on as many cores."""
        timed = (old for old in self.matches(row) if old.get("cycles") and row.get("cycles"))
        return next((old for old in timed if old.get("cores", 1) == row["cores"]), None)

    def cycle_regression(self, row: Row, again: Callable[[Row], Row]) -> tuple[Row, Regression | None]:
        """A slow row is measured again on fresh copies, and only one that stays slow is a regression.

        Returns the row that stands: the first that passed, or else the fastest.
        """
        found: list[Regression] = []
        while regression := self._slower(row):
            found.append(regression)
            if len(found) > _CONFIRMATIONS or not (row := again(row))["cycles"]:
                least = min(found, key=lambda each: each.after)
                return least.row, least
        return row, None

    def _slower(self, row: Row) -> Regression | None:
        if not (old := self.timed_match(row)):
            return None
        noise = math.hypot(*(each.get("noise_percent") or 0 for each in (old, row))) / 100
        # A busy neighbour on the same core slows the bare multiplier too, which no change to the code can.
        before, after = (each.get("cycles_per_multiply") for each in (old, row))
        contention = max(0, after / before - 1) if before and after else 0
        tolerance = max(self.least_tolerance, _DEVIATIONS * noise) + contention
        slower = row["cycles"] > old["cycles"] * (1 + tolerance)
        return Regression(row, "cycles", old["cycles"], row["cycles"], tolerance) if slower else None


def _is_row(row: object) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(row.get(key), str) for key in _NAMES)
        and all(
            row.get(key) is None or (type(row[key]) in (int, float) and 0 <= row[key] < 1e30)
            for key in _NUMBERS
        )
    )
