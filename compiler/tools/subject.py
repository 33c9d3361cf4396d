"""A block as `bench` needs it. Its slow parts are cached, so that a second run does little but measure."""

import json
from ast import literal_eval
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from ..driver import Library, compile_library
from ..frontend.spec import Spec
from . import cache
from .counts import cores_of, with_expectation
from .errors import WrongResultError
from .kinds import Case, Function, Outcome, describe
from .programs import with_plain_internals

Row = dict[str, Any]

_ORACLES = ("isogc.tools", "isogc.frontend")


class Subject:
    def __init__(self, spec: Spec, chosen: Sequence[str]) -> None:
        self.name, self.spec = spec.name, with_plain_internals(spec)
        self.functions = describe(self.spec).functions
        self.chosen = [function for function in self.functions if function.name in chosen]
        self._solved: dict[str, tuple[Case, Outcome | None]] = {}

    @cached_property
    def library(self) -> Library:
        return compile_library(self.spec)

    @cached_property
    def files(self) -> dict[str, str]:
        return cache.generated(self.spec, lambda _: self.library)

    @property
    def backends(self) -> list[str]:
        """Those in the file, widest first."""
        return list(self._facts)

    def row(self, function: Function, backend: str) -> Row:
        """What the compiler says about one call."""
        names = {"library": self.name, "function": self.symbol(function), "backend": backend}
        return names | dict(self._facts[backend][function.name]["work"])

    def symbol(self, function: Function) -> str:
        return self.name + function.symbol.removeprefix(self.spec.name)

    def cores(self, function: Function, backend: str) -> int:
        return int(self._facts[backend][function.name]["cores"])

    def lanes(self, function: Function, backend: str) -> int:
        """The instances that run side by side on one core."""
        return int(self._facts[backend][function.name]["lanes"])

    def solved(self, function: Function) -> tuple[Case, Outcome | None]:
        """An input, the same in every run, and the oracle's answer."""

        def fill(directory: Path) -> None:
            case, expected = function.solved_case(Random(0), light=True)
            (directory / "case").write_text(repr((tuple(case), expected)))

        if function.single_name not in self._solved:
            entry = cache.derived(self.spec, function.single_name, fill, _ORACLES)
            case, expected = literal_eval((entry / "case").read_text())
            self._solved[function.single_name] = Case(*case), expected
        return self._solved[function.single_name]

    def confirm(self, function: Function, who: str, outcomes: Sequence[Outcome]) -> None:
        """That these are the oracle's answer to the solved case."""
        if not all(function.is_right(outcome, self.solved(function)[1]) for outcome in outcomes):
            raise WrongResultError(f"{self.symbol(function)} on {who} disagrees with big-integer arithmetic")

    @cached_property
    def _facts(self) -> dict[str, dict[str, Row]]:
        def fill(directory: Path) -> None:
            facts = {
                code.single.layout.name: {
                    function.name: {
                        "work": asdict(with_expectation(function, code, self.library)),
                        "cores": cores_of(function, code, self.library),
                        "lanes": code.batch.layout.instances if function.batch and code.batch else 1,
                    }
                    for function in self.functions
                }
                for code in self.library.assembly.codes
            }
            (directory / "facts.json").write_text(json.dumps(facts))
            cache.generated(self.spec, lambda _: self.library)  # spares a later run the build

        return dict(json.loads((cache.derived(self.spec, "facts", fill) / "facts.json").read_text()))
