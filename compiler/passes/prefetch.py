"""Asks for a box's cache lines ahead of their use, so that they cross between cores behind other work."""

from collections import defaultdict

from .moves import Move, Prefetch, Receive, Send, Wait, Walk
from .prices import Prices


def add_prefetches(walk: Walk, prices: Prices) -> Walk:
    return Walk(
        tuple(_with_prefetches(moves, prices, leads=not core) for core, moves in enumerate(walk.cores))
    )


def _with_prefetches(moves: tuple[Move, ...], prices: Prices, leads: bool) -> tuple[Move, ...]:
    before: defaultdict[int, list[Move]] = defaultdict(list)
    cached: set[int] = set()
    for index, move in enumerate(moves):
        if not isinstance(move, Send | Receive) or move.message in cached:
            continue
        cached.add(move.message)
        start, ahead = index, 0
        # A follower is often early, and would take lines away from the leader before it writes them.
        while start and ahead < prices.latency and (leads or not isinstance(moves[start - 1], Wait)):
            start -= 1
            ahead += prices.of(moves[start])
        if ahead >= prices.latency // 2:
            before[start].append(Prefetch(move.box, writing=isinstance(move, Send)))
    return tuple(each for index, move in enumerate(moves) for each in (*before[index], move))
