"""Judges a run against a baseline, and measures again whatever looks slower."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .baseline import Baseline, Regression
from .bench import Options, time_library
from .errors import ToolError
from .subject import Row, Subject
from .timers import cpu_model
from .toolchain import find_compiler


@dataclass(frozen=True)
class Verdict:
    rows: list[Row]
    regressions: list[Regression]
    compared: int
    notes: list[str]

    def lines(self) -> Iterator[str]:
        yield from (f"note: {note}" for note in self.notes)
        yield from (f"regression: {regression}" for regression in self.regressions)
        yield f"regressions: {len(self.regressions)}; rows compared: {self.compared}"


def judge(baseline: Baseline, rows: Sequence[Row], subjects: Sequence[Subject], options: Options) -> Verdict:
    compared = sum(bool(baseline.matches(row)) for row in rows)
    if not compared:
        hint = "rows match by the names of their library, function and backend"
        raise ToolError("the baseline has no row in common with this run", hint)
    if not any(map(baseline.has_figure_for, rows)):
        raise ToolError("the baseline has no figure in common with this run", "record it again with --json")
    notes = [f"the baseline lacks {r['function']} on {r['backend']}" for r in rows if not baseline.matches(r)]
    regressions = [regression for row in rows for regression in baseline.count_regressions(row)]

    def again(row: Row) -> Row:
        subject = next(subject for subject in subjects if subject.name == row["library"])
        functions = [
            function for function in subject.functions if subject.symbol(function) == row["function"]
        ]
        fresh = time_library(
            subject, functions, find_compiler(), replace(options, backends=[row["backend"]], against=None)
        )
        peer = row.get("peer_cycles")
        measured = row | next(each for each in fresh if each["cores"] == row["cores"])
        return measured | (
            {"speedup": round(peer / measured["cycles"], 2)} if peer and measured["cycles"] else {}
        )

    if not any(map(baseline.timed_match, rows)):
        notes += ["only counts are compared: the baseline has no cycles for these rows"] * (
            "cycles" in rows[0]
        )
    elif baseline.cpu != cpu_model():
        notes.append(f"only counts are compared: the baseline's cycles are from another CPU, {baseline.cpu}")
    else:
        judged = [baseline.cycle_regression(row, again) for row in rows]
        rows, regressions = [row for row, _ in judged], regressions + [slow for _, slow in judged if slow]
    return Verdict(list(rows), regressions, compared, list(dict.fromkeys(notes)))
