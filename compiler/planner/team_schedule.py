"""Schedules one strategy on several cores, by playing it out in time.

The leader runs the critical path: multiplications, codomains, and the points that it needs soon. It lends
every other point to one follower, which keeps it, lags behind when it is busy, and returns it just in time.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from ..passes.moves import Box, Codomain, Construct, Move, Multiply, Receive, Send, Walk, pushes
from ..passes.prices import Prices

RING = 24  # isogenies that a follower may lag by


@dataclass(frozen=True)
class Tactics:
    lead: int  # isogenies before its use at which a point comes back, to hide the hand-over
    shortest_loan: int  # in isogenies
    window: int  # urgent points that a follower keeps level, so that they share a batch
    bundle: int  # points that one follower gets before the next gets any
    kept_points: int  # pushed points that stay with the leader


@dataclass
class _Loan:
    follower: "_Follower"
    mailbox: Box
    curve: int  # where the point is
    due: int  # the curve on which it goes back
    message: int  # the last one in its mailbox
    time: int  # when that can be received
    slot: int = -1


class _Core:
    def __init__(self, prices: Prices) -> None:
        self.prices, self.clock = prices, 0
        self.moves: list[Move] = []

    def do(self, move: Move) -> int:
        """Returns when the other cores can see its effect."""
        self.moves.append(move)
        self.clock += self.prices.of(move)
        return self.clock + self.prices.latency


class _Follower(_Core):
    def __init__(self, leader: "_Leader") -> None:
        super().__init__(leader.prices)
        self.leader = leader
        self.arriving: deque[_Loan] = deque()
        self.held: dict[int, _Loan] = {}  # by slot
        self.owed = 0  # loans that the leader has not taken back
        self.isogeny = -1
        self.last_read: dict[int, int] = {}  # of each isogeny

    def needs(self, curve: int) -> bool:
        return any(loan.curve <= curve for loan in (*self.held.values(), *self.arriving))

    def work(self) -> None:
        """Does the most urgent thing that is possible now, or idles until one is."""
        published = self.leader.published
        while self.arriving and self.arriving[0].time <= self.clock:
            loan = self.arriving.popleft()
            loan.slot = next(slot for slot in count() if slot not in self.held)
            self.held[loan.slot] = loan
            self.do(Receive(loan.message, loan.mailbox, loan.slot))
        waiting = [loan for loan in self.held.values() if loan.curve in published]
        ready = [loan for loan in waiting if published[loan.curve][1] <= self.clock]
        if not ready:
            times = [published[loan.curve][1] for loan in waiting] + [loan.time for loan in self.arriving]
            self.clock = max(self.clock, min(times))
            return
        ready.sort(key=lambda loan: (min(loan.due, loan.curve + RING), -loan.slot))
        self._push(min(ready[: self.leader.tactics.window], key=lambda loan: loan.curve))

    def _push(self, first: _Loan) -> None:
        curve, batch = first.curve, [first]
        widest = max(len(self.prices.costs.eval), self.leader.tactics.window)
        for direction in (-1, 1):
            slot = first.slot + direction
            while len(batch) < widest and slot in self.held and self.held[slot].curve == curve:
                batch.append(self.held[slot])
                slot += direction
        if self.isogeny != curve:
            self.isogeny = curve
            self.last_read[curve] = self.do(Receive(self.leader.published[curve][0], _ring_box(curve)))
        self.do(*pushes(curve, sorted(loan.slot for loan in batch)))
        for loan in batch:
            loan.curve += 1
            if loan.curve == loan.due:
                loan.message = next(self.leader.messages)
                loan.time = self.do(Send(loan.message, loan.mailbox, loan.slot))
                del self.held[loan.slot]


class _Leader(_Core):
    def __init__(self, prices: Prices, tactics: Tactics, cores: int) -> None:
        super().__init__(prices)
        self.tactics, self.messages = tactics, count()
        self.followers = [_Follower(self) for _ in range(cores - 1)]
        self.published: dict[int, tuple[int, int]] = {}  # each isogeny's message, and when it arrives
        self.loans: dict[int, _Loan] = {}  # by slot

    def lend(self, slot: int, curve: int, needed: int) -> None:
        due = needed - self.tactics.lead
        if due - curve < self.tactics.shortest_loan:
            return
        bundle = self.tactics.bundle
        follower = min(self.followers, key=lambda f: (f.owed // bundle, -(f.owed % bundle)))
        message, mailbox = next(self.messages), Box("mail", slot)
        self.loans[slot] = _Loan(follower, mailbox, curve, due, message, self.do(Send(message, mailbox, slot)))
        follower.arriving.append(self.loans[slot])
        follower.owed += 1

    def take_back(self, curve: int) -> None:
        for slot in [slot for slot, loan in self.loans.items() if loan.due == curve]:
            loan = self.loans.pop(slot)
            while loan.curve < curve:
                loan.follower.work()
            self.clock = max(self.clock, loan.time)
            self.do(Receive(loan.message, loan.mailbox, slot))
            loan.follower.owed -= 1

    def publish(self, curve: int) -> None:
        for follower in self.followers:
            while follower.needs(curve - RING):
                follower.work()
            self.clock = max(self.clock, follower.last_read.get(curve - RING, 0))
        message = next(self.messages)
        self.published[curve] = message, self.do(Send(message, _ring_box(curve)))


def _ring_box(curve: int) -> Box:
    return Box("ring", curve % RING)


def play(left: Sequence[int], points: int, cores: int, prices: Prices, tactics: Tactics) -> tuple[int, Walk]:
    """The time and the unsynchronised walk of the strategy that splits n leaves into left[n] and the rest.

    The leader alone runs the first and the last isogeny, which may have formulas of their own.
    """
    leader, leaves = _Leader(prices, tactics, cores), len(left) - 1
    needed = [leaves] * points  # for each slot, the curve on which its point is used next
    size = leaves

    def lendable() -> Iterator[int]:
        return iter(range(tactics.kept_points, len(needed)))

    for curve in range(leaves):
        if curve == 1:
            for slot in lendable():
                leader.lend(slot, curve, needed[slot])
        while size > 1:
            slot = len(needed)
            leader.do(Multiply(slot + 1, slot, size - left[size], from_root=slot == points))
            size = left[size]
            needed.append(curve + size)
            if curve:
                leader.lend(slot, curve, needed[slot])
        leader.do(Construct(curve, len(needed)))
        if any(loan.due > curve for loan in leader.loans.values()):
            leader.publish(curve)
        # The next triangle ends where the point above its own is needed.
        size = (needed[-2] if len(needed) > points + 1 else leaves) - curve - 1
        if size != 1:
            leader.do(Codomain(curve))
        leader.take_back(curve)
        for push in pushes(curve, (slot for slot in range(len(needed)) if slot not in leader.loans)):
            leader.do(push)
        del needed[max(len(needed) - 1, points) :]
    busy = [core for core in (leader, *leader.followers) if core.moves]
    return leader.clock, Walk(tuple(tuple(core.moves) for core in busy))
