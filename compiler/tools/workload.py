"""The calls that `bench` times, and the checks of what they return."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from random import Random

from .errors import WrongResultError
from .kinds import Case, Function, Outcome, Peer, Signature
from .runner import Request, Runner
from .subject import Subject
from .timers import Sample, Series, audition, calls_per_sample

_COLD_NANOSECONDS = 5e6  # a call shorter than this would notice that other code has had the caches
_FEWEST_KEYS = 15


class Workload:
    """The oracle answers one input. Where a call's time is random, each sample has a fresh key instead,
    and all who are given that key must agree."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._answers: dict[tuple[str, Case], tuple[str, Outcome]] = {}

    def series(
        self,
        function: Function,
        runners: Sequence[Runner],
        backend: str,
        threads: int = 1,
        instances: int = 1,
    ) -> tuple[Series, Runner]:
        """With the copy that it samples."""
        request = Request(
            function, [self._subject.solved(function)[0]] * instances, backend, threads, timed=True
        )
        return self._series(function, runners, request, f"the {backend} backend")

    def peer_series(self, function: Function, runners: Sequence[Runner], peer: Peer) -> Series:
        theirs = next(signature for signature in peer.functions if signature.name == function.name)
        request = Request(theirs, [self._subject.solved(function)[0]], timed=True)
        # A peer draws its own random bytes.
        compares = peer.same_outputs and function.is_deterministic
        return self._series(function, runners, request, peer.name, compares)[0]

    def _series(
        self, function: Function, runners: Sequence[Runner], first: Request, who: str, compares: bool = True
    ) -> tuple[Series, Runner]:
        solved, instances = self._subject.solved(function)[0], len(first.cases)

        def sample(runner: Runner, request: Request, cases: Sequence[Case]) -> Sample | None:
            reply = runner.call(
                replace(request, cases=[_reordered(c, function, request.function) for c in cases])
            )
            if reply.status and not compares:
                raise WrongResultError(f"{request.function.symbol} refuses a valid input")
            for case, outcome in zip(cases, reply.outcomes, strict=True) if compares else ():
                self._compare(function, case, outcome, who)
            return Sample.of(reply, instances)

        runner, typical = audition(runners, lambda runner: sample(runner, first, [solved] * instances))
        # A team's threads are new, and that matters less the longer a call is.
        call = typical.nanoseconds * instances
        warms = call < _COLD_NANOSECONDS * (10 if first.threads > 1 else 1)
        usual, numbers = replace(first, calls=calls_per_sample(call), warm_calls=int(warms)), count(1)

        def take() -> Sample | None:
            number = next(numbers)
            cases = [_varied(function, solved, number, instance) for instance in range(instances)]
            return sample(runner, replace(usual, seed=number), cases)

        return (Series(take, max(5, _FEWEST_KEYS // instances)) if function.vary else Series(take)), runner

    def _compare(self, function: Function, case: Case, outcome: Outcome, who: str) -> None:
        if case == self._subject.solved(function)[0]:
            self._subject.confirm(function, who, [outcome])
            return
        other, answer = self._answers.setdefault((function.single_name, case), (who, outcome))
        if outcome != answer:
            raise WrongResultError(f"{self._subject.symbol(function)}: {who} and {other} disagree")


def _varied(function: Function, case: Case, number: int, instance: int) -> Case:
    if not function.vary:
        return case
    return case._replace(inputs=function.vary(case.inputs, Random(f"{number} {instance}")))


def _reordered(case: Case, ours: Signature, theirs: Signature) -> Case:
    by_name = {parameter.name: value for parameter, value in zip(ours.inputs, case.inputs, strict=True)}
    return case._replace(inputs=tuple(by_name[parameter.name] for parameter in theirs.inputs))
