"""From samples to the fields of a row. A field is None where nothing was measured."""

from collections.abc import Sequence
from statistics import median

from ..driver.chain import Build
from .meter import Meter, costs_json, walk_cycles
from .subject import Row
from .timers import Sample, median_cycles, noise

_PREDICTED = ("costs", "overhead_cycles", "predicted_cycles", "predicted_gain", "error_percent")


def timing(
    row: Row, calls: Sequence[Sample], one_core: Sequence[Sample], multiplies: Sequence[Sample]
) -> Row:
    """Medians of a call and of one multiply instruction. Samples that fell back to one core do not count."""
    cores = row["cores"]
    kept = [sample for sample in calls if (sample.cores > 1) == (cores > 1)]
    cycles, spread = median_cycles(kept) if kept else None, noise(kept)
    multiply = median_cycles(multiplies) if multiplies else None
    limit = multiply * (row["expected_multiplies"] or row["multiplies"]) / cores if multiply else None
    fallbacks = len(calls) - len(kept)
    note = f"{'' if kept else 'not measured: '}{fallbacks} of {len(calls)} samples fell back to one core"
    return {
        "cycles": round(cycles) if cycles else None,
        "noise_percent": None if spread is None else round(100 * spread, 2),
        "microseconds": round(median(sample.nanoseconds for sample in kept) / 1000, 2) if kept else None,
        "gain": round(median_cycles(one_core) / cycles, 2) if cycles and cores > 1 else None,
        "samples": len(kept),
        "fallbacks": fallbacks,
        "cycles_per_multiply": round(multiply, 3) if multiply else None,
        "limit_cycles": round(limit) if limit else None,
        "times_limit": round(cycles / limit, 2) if cycles and limit else None,
        "note": note if fallbacks else None,
    }


def prediction(row: Row, build: Build | None, meter: Meter | None) -> Row:
    """A chain's call, from the costs measured in this run and the overhead around the walk."""
    if not (build and meter):
        return dict.fromkeys(_PREDICTED)
    costs, overhead, on_team, cycles = meter.costs(), meter.overhead(), row["cores"] > 1, row["cycles"]
    alone, predicted = (walk_cycles(build, costs, team) + overhead for team in (False, on_team))
    gain = round(alone / predicted, 2) if on_team else None
    error = round(100 * (predicted - cycles) / cycles, 1) if cycles else None
    return dict(zip(_PREDICTED, (costs_json(costs), overhead, predicted, gain, error), strict=True))


def comparison(row: Row, theirs: Sequence[Sample]) -> Row:
    cycles = median_cycles(theirs) if theirs else None
    speedup = round(cycles / row["cycles"], 2) if cycles and row["cycles"] else None
    return {"peer_cycles": round(cycles) if cycles else None, "speedup": speedup}
