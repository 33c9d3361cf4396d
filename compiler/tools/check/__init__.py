"""isogc check: evidence that a library is right and constant time, with this machine's compilers."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

from ...driver import Library
from ..toolchain import find_compiler
from .builds import Build, recorder
from .gaps import gaps
from .programs import compile_build
from .session import Examination, Result, run_build
from .transcripts import Transcripts
from .trials import Trial, make_trials


@dataclass(frozen=True)
class Report:
    results: list[Result]
    unchecked: list[str]


@dataclass(frozen=True)
class Options:
    seed: int = 0
    seconds: float = 30  # for each build to run, and for the oracle
    jobs: int = 1


def check_library(
    library: Library,
    functions: Sequence[str],
    builds: Sequence[Build],
    options: Options,
    on_result: Callable[[Result], object] = lambda _: None,
) -> Report:
    """Builds compile while the oracle works."""
    trials: Future[list[Trial]] = Future()
    stop, results = Event(), []
    transcripts = Transcripts(lambda: compile_build(recorder(find_compiler()), library))
    examination = Examination(library, trials.result, transcripts, options.seconds, stop)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        running = [pool.submit(run_build, build, examination) for build in builds]
        rehearses = not all(build.follows_secrets for build in builds)
        made, unsolved = make_trials(library, functions, options.seed, options.seconds, rehearses)
        trials.set_result(made)
        for future in running:
            results.append(future.result())
            on_result(results[-1])
    finally:
        stop.set()
        trials.cancel()
        pool.shutdown(cancel_futures=True)
    unchecked = [f"some extreme inputs of {', '.join(unsolved)}: the oracle ran out of time"] * bool(unsolved)
    return Report(results, [*gaps(library, builds, results), *unchecked])
