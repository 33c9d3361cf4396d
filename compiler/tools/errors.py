"""What a call of generated code, or of its oracle, can raise."""

from collections.abc import Sequence
from typing import Any

from ..ir.statements import Failure

_MEANINGS = {
    Failure.ENCODING: "an element is not in the range 0 to p - 1",
    Failure.SINGULAR: "the curve is singular",
    Failure.ORDER: "the kernel point does not have order ell^e",
    Failure.POINT: "a pushed point is in the kernel",
    Failure.BACKEND: "this CPU or this library lacks that backend",
    Failure.SELFTEST: "the arithmetic gave a wrong result",
    Failure.RANDOM: "no random bytes could be had",
    Failure.KEY: "the key is outside the key space",
    Failure.ORDINARY: "the curve is not supersingular",
    Failure.ORBIT: "the curve is supersingular, but in another orbit",
    Failure.SEED: "the public key's seed does not give points of full order",
}


class CallError(ValueError):
    """A function returned an error. `status` is the value of its NAME_ERROR_ macro."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = Failure(status)

    def __str__(self) -> str:
        return f"{self.status.name}: {_MEANINGS[self.status]}"


class BatchError(CallError):
    """Some instances failed. `results` has a CallError for each of those, and the others' outputs."""

    def __init__(self, results: Sequence[Any]) -> None:
        self.failed = [index for index, result in enumerate(results) if isinstance(result, CallError)]
        super().__init__(results[self.failed[0]].status)
        self.results = list(results)
        self.args = (self.results,)  # what a copy in another process is made from

    def __str__(self) -> str:
        count = f"{len(self.failed)} of {len(self.results)} instances failed"
        return f"{count}, first number {self.failed[0]} with {super().__str__()}"


class ToolError(Exception):
    """Bad input that has no place in a spec, such as an unwritable directory. The exit status is 2."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}\n  hint: {hint}" if hint else message)


class NoInputError(ToolError):
    def __init__(self, name: str) -> None:
        super().__init__(f"found no valid input for {name}", "its field may be too small to have one")
        self.name = name

    def __reduce__(self) -> tuple[type["NoInputError"], tuple[str]]:
        return type(self), (self.name,)


class WrongResultError(Exception):
    """Compiled code gave a wrong answer or crashed, so its speed means nothing."""
