"""Lets a taint checker follow a call that would take it hours.

A call's path depends only on what it declassifies. A fast build records those values, and the checked build
replays them. It then takes the same path though its kernels skip most of their arithmetic.
"""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock

from ..programs import Program
from ..runner import Request, Runner


class Transcripts:
    """Any number of builds may share them. The recording program is compiled only if one is needed."""

    def __init__(self, compile_recorder: Callable[[], Program]) -> None:
        self._compile, self._lock = compile_recorder, Lock()
        self._program: Program | None = None
        self._known: dict[bytes, bytes] = {}

    def replaying(self, request: Request) -> Request:
        """The same call, abridged."""
        with self._lock:
            self._program = self._program or self._compile()
            recording = replace(request, records=True)
            if (key := recording.packed(self._program)) not in self._known:
                with Runner(self._program) as runner:
                    self._known[key] = runner.call(recording).transcript
            return replace(request, transcript=self._known[key])
