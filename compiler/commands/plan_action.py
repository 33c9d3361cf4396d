"""isogc plan, for a class-group action: its rounds, and the work that it is expected to do."""

import argparse
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ..frontend import SpecError
from ..frontend.action import ActionSpec
from .common import CommandError

# Spelled out because importing the planner would load NumPy for every command.
BATCH_METHODS = ("combined", "extra-dummy", "extra-infinity")


def check_options(spec: ActionSpec, arguments: argparse.Namespace) -> None:
    if not spec.settings()["bounds"]:
        hint = "add them, or let `isogc tune SPEC --keyspace BITS` choose"
        raise SpecError(spec.position, f"'{spec.name}' has no bounds", hint)
    if arguments.svg or arguments.emit or arguments.seed or arguments.effort != 1:
        message = f"--svg, --emit, --effort and --seed are for chains, and {spec.name} is a {spec.kind} block"
        raise CommandError(message, "--json lists the rounds")
    if arguments.method not in (None, "best", *BATCH_METHODS):
        hint = f"a batch takes best, {', '.join(BATCH_METHODS)}"
        raise CommandError(f"--method {arguments.method} is for chains", hint)
    if arguments.method in BATCH_METHODS and spec.vector == 1:
        raise CommandError("with vector = 1 there are no lanes to batch in", "leave out --method")


def action_report(spec: ActionSpec, method: str | None) -> dict[str, Any]:
    driver = import_module(f"..driver.{spec.kind}_codes", __package__)
    methods = (method,) if method in BATCH_METHODS else BATCH_METHODS
    return {"name": spec.name, "kind": spec.kind, **driver.plan_report(spec, methods)}


def action_summary(report: dict[str, Any]) -> str:
    lines = [f"{report['name']}: one action on the {report['backend']} backend", *_totals(report)]
    if batch := report.get("batch"):
        lines += [f"A batch of {batch['instances']}, by the {batch['method']} method", *_totals(batch)]
    lines.append("One action's rounds. Each prime is followed by the points kept through its step.")
    for number, passes in enumerate(report["rounds"], 1):
        lines += _passes(f"round {number}", passes)
    return "\n".join([*lines, *_passes("sweep", report["sweep"])])


def _totals(report: dict[str, Any]) -> list[str]:
    weighted = report["M"] + report["S"] * 4 // 5
    totals = {
        "rounds": f"{len(report['rounds'])}, then the sweep; {report['passes']} passes are expected",
        "expected": f"{report['M']} M and {report['S']} S; M + 0.8 S = {weighted}",
        "cost": report["cost"],
    }
    return [f"  {label:<13}{text}" for label, text in totals.items()]


def _passes(label: str, passes: list[dict[str, Any]]) -> Iterator[str]:
    for each in passes:
        names = (f"{unit[0]}..{unit[-1]}" if isinstance(unit, list) else unit for unit in each["primes"])
        text = " ".join(f"{name}:{kept}" for name, kept in zip(names, each["kept"], strict=True))
        yield textwrap.fill(text, 110, initial_indent=f"  {label:<11}- ", subsequent_indent=" " * 15)
        label = ""
