"""The rows of `isogc bench` as text."""

from collections.abc import Mapping, Sequence
from typing import Any

# Each column: its heading, the field of a row, and that field's format. Text has no format.
_Column = tuple[str, str, str]
_NAMES = (("function", "function", ""), ("backend", "backend", ""))
_MULTIPLIES = (
    ("lane fill", "lane_fill", "{:.0%}"),
    ("multiplier", "multiplier", ""),
    ("multiplies", "multiplies", "{:,.0f}"),
    ("expected", "expected_multiplies", "{:,}"),
)
_COUNTS = (
    ("M", "multiplications", "{:,}"),
    ("S", "squarings", "{:,}"),
    ("gcds", "gcds", "{:,}"),
    *_MULTIPLIES,
    ("madd52", "madd52", "{:,.0f}"),
    ("other arithmetic", "arithmetic", "{:,.0f}"),
    ("permutes", "permutes", "{:,.0f}"),
)
_TIMES = (
    ("instances", "instances", "{}"),
    ("cores", "cores", "{}"),
    ("gain", "gain", "{:.2f}"),
    ("predicted gain", "predicted_gain", "{:.2f}"),
    ("cycles", "cycles", "{:,}"),
    ("predicted", "predicted_cycles", "{:,}"),
    ("error", "error_percent", "{:+.1f}%"),
    ("peer", "peer_cycles", "{:,}"),
    ("speedup", "speedup", "{:.2f}"),
    ("noise", "noise_percent", "{:.1f}%"),
    ("microseconds", "microseconds", "{:,.1f}"),
    *_MULTIPLIES,
    ("limit", "limit_cycles", "{:,}"),
    ("cycles/limit", "times_limit", "{:.2f}"),
)


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    padded = []
    for heading, field, number_format in _columns(rows):
        values = ("-" if row[field] is None else (number_format or "{}").format(row[field]) for row in rows)
        cells = [heading, *values]
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if number_format else cell.ljust(width) for cell in cells])
    notes = (f"note: {row['function']} on {row['backend']}: {row['note']}" for row in rows if row.get("note"))
    return "\n".join((*("  ".join(line) for line in zip(*padded, strict=True)), *notes))


def _columns(rows: Sequence[Mapping[str, Any]]) -> list[_Column]:
    """Without those that say nothing about any of these rows."""
    hidden = set()
    if all(row.get("cores") == 1 for row in rows):
        hidden |= {"cores", "gain", "predicted_gain"}
    if all(row.get("instances") == 1 for row in rows):
        hidden |= {"instances"}
    if not any(row.get("predicted_cycles") for row in rows):
        hidden |= {"predicted_gain", "predicted_cycles", "error_percent"}
    if not any(row["expected_multiplies"] for row in rows):
        hidden |= {"expected_multiplies"}
    columns = (*_NAMES, *(_TIMES if "cycles" in rows[0] else _COUNTS))
    return [column for column in columns if column[1] in rows[0].keys() - hidden]
