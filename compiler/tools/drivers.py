"""Programs that make a function's call on their own, for hyperfine, perf and the like."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .bench import Options, bench_program, instances_for, runnable
from .errors import ToolError
from .kinds import Function
from .runner import Request, Runner
from .subject import Subject
from .toolchain import Compiler


def write_drivers(subject: Subject, compiler: Compiler, options: Options, directory: Path) -> list[list[str]]:
    """NAME.driver, and a .call file for each function and backend. Returns their commands."""
    program, driver = bench_program(subject, compiler, {}), directory / f"{subject.name}.driver"
    with Runner(program) as runner:
        calls = {
            directory / f"{subject.symbol(function)}.{request.backend}.call": request.packed(program)
            for function in subject.chosen
            for request in _checked_requests(subject, function, runner, options)
        }
    try:
        directory.mkdir(parents=True, exist_ok=True)
        driver.unlink(missing_ok=True)
        shutil.copy(program.path, driver)
        for path, request in calls.items():
            path.write_bytes(request)
    except OSError as error:
        hint = "give --drivers a directory that you can write to"
        raise ToolError(f"cannot write to {directory}: {error.strerror}", hint) from None
    return [[str(driver) if directory.parts else f"./{driver}", str(path)] for path in calls]


def _checked_requests(
    subject: Subject, function: Function, runner: Runner, options: Options
) -> Iterator[Request]:
    for backend in runnable(subject, runner, options.backends):
        cores = subject.cores(function, backend)
        cases = [subject.solved(function)[0]] * instances_for(subject, function, backend, cores, options)
        request = Request(function, cases, backend, cores)
        subject.confirm(function, f"the {backend} backend", runner.call(request).outcomes)
        yield request
