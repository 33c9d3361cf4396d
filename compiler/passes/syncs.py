"""Adds the signals and waits that make a walk's hand-overs safe, and no wait that others imply."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from .moves import Box, Move, Receive, Send, Signal, Wait, Walk


class _Event(NamedTuple):
    core: int
    at: int  # the index of a move on that core


def synchronise(walk: Walk) -> Walk:
    """Messages must be numbered in the order in which they pass through their box."""
    waits = _without_implied(walk, _orderings(walk))
    awaited = sorted({event for events in waits.values() for event in events})
    counters = [count(1) for _ in walk.cores]
    levels = {event: next(counters[event.core]) for event in awaited}

    def moves(core: int) -> Iterator[Move]:
        for index, move in enumerate(walk.cores[core]):
            here = _Event(core, index)
            yield from (Wait(event.core, levels[event]) for event in waits.get(here, ()))
            yield move
            if here in levels:
                yield Signal(levels[here])

    return Walk(tuple(tuple(moves(core)) for core in range(len(walk.cores))))


def _orderings(walk: Walk) -> dict[_Event, list[_Event]]:
    """A read follows its write, and a write follows the last write to its box and that one's reads."""
    sends: dict[int, tuple[_Event, Box]] = {}
    reads: defaultdict[int, list[_Event]] = defaultdict(list)
    signalled: dict[_Event, _Event] = {}  # the loud message that follows a quiet one
    for core, moves in enumerate(walk.cores):
        loud = None
        for index, move in reversed(list(enumerate(moves))):
            here = _Event(core, index)
            if isinstance(move, Send):
                sends[move.message] = here, move.box
                loud = signalled[here] = loud if move.quiet and loud else here
            elif isinstance(move, Receive):
                reads[move.message].append(here)
    before: dict[_Event, list[_Event]] = {}
    users: dict[Box, list[_Event]] = {}
    for message, (send, box) in sorted(sends.items()):
        before[send], users[box] = users.get(box, []), [send, *reads[message]]
        before.update(
            (read, [signalled[send] if read.core != send.core else send]) for read in reads[message]
        )
    return before


def _without_implied(walk: Walk, before: dict[_Event, list[_Event]]) -> dict[_Event, list[_Event]]:
    """Follows what each core knows of the others' progress, which a wait passes on."""
    known = [[-1] * len(walk.cores) for _ in walk.cores]
    known_after: dict[_Event, list[int]] = {}
    pending = [
        sorted((event for event in before if event.core == core), reverse=True) for core in range(len(known))
    ]
    waits: dict[_Event, list[_Event]] = {}
    while any(pending):
        done = len(known_after)
        for core, events in enumerate(pending):
            while events and all(earlier in known_after for earlier in before[events[-1]]):
                event = events.pop()
                for earlier in sorted(before[event], reverse=True):
                    if known[core][earlier.core] < earlier.at:
                        waits.setdefault(event, []).append(earlier)
                        known[core] = list(map(max, known[core], known_after[earlier]))
                known[core][core] = event.at
                known_after[event] = list(known[core])
        if len(known_after) == done:
            raise ValueError("the hand-overs depend on each other in a circle")
    return waits
