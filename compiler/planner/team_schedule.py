"""Schedules one strategy on several cores, by playing it out in time.

The leader runs the critical path: the first multiplications, the codomains, and the small triangles. It
lends every other point to one follower, which keeps it, pushes and multiplies it earliest deadline first,
and returns it. A follower is played only when the leader needs something of it, from the times noted.
"""

from collections import defaultdict, deque
from itertools import count

from ..passes.moves import Box, Codomain, Construct, Walk, runs
from ..passes.prices import Prices
from .team_cores import RING, Core, Follower, Post
from .team_loans import Branch, Row, Splits, Tactics, Use, plan_loan, strategy_rows

_RING_STRIDE = 13  # a core that reads past one entry must not fetch the next one to be written
_RING_BOXES = [Box("ring", curve * _RING_STRIDE % RING) for curve in range(RING)]
_CURVE_BOXES = 6


class Leader(Core):
    def __init__(self, prices: Prices, tactics: Tactics, cores: int, points: int, curves: int) -> None:
        super().__init__(prices, Post(curves))
        self.tactics, self.points = tactics, points
        self.followers = [Follower(prices, self.post, tactics.window) for _ in range(cores - 1)]
        self.home: dict[int, Row] = {}  # by slot
        self.owed = 0  # by all followers
        self.earliest = [0] * len(self.followers)  # no loan of a follower is on an earlier curve
        self.dues: set[int] = set()
        self.branches: defaultdict[int, list[Branch]] = defaultdict(list)  # by the curve that they need
        self.curve_users: deque[Branch] = deque()
        self.curve_boxes = count()

    @property
    def busy_cores(self) -> list[Core]:
        return [core for core in (self, *self.followers) if core.log]

    def walk(self) -> Walk:
        """Unsynchronised."""
        return Walk(tuple(tuple(core.moves()) for core in self.busy_cores))

    def house(self, row: Row, slot: int | None = None) -> int:
        if slot is None:
            slot = self.points
            while slot in self.home:
                slot += 1
        row.slot, self.home[slot] = slot, row
        return slot

    def lend(self, row: Row, curve: int) -> None:
        if loan := plan_loan(row, curve, self.tactics, self._least_loaded):
            loan.message = self.send(self.post.mailbox(len(self.post.boxes)), row.slot, quiet=True)
            del self.home[row.slot]
            self.followers[loan.follower].arriving.append(loan)
            self.dues.add(loan.due)
            branches = list(loan.all_branches())
            for branch in branches:
                self.branches[branch.curve].append(branch)
                self.dues.add(branch.child.due)
            self.followers[loan.follower].owed += 1 + len(branches)
            self.owed += 1 + len(branches)

    def take_back(self, row: Row, curve: int, slot: int | None = None) -> None:
        """Then pushes the row through the isogenies since it was due."""
        if loan := row.loan:
            follower, post = self.followers[loan.follower], self.post
            while not loan.returned:
                follower.work()
            self.clock = max(self.clock, post.arrivals[loan.message])
            self.receive(loan.message, self.house(row, slot))
            post.free_mail.append((len(post.boxes), post.boxes[loan.message]))
            for missed in range(loan.due, curve):
                self.receive(post.isogenies[missed])
                self.push(missed, row.slot, row.slot + 1)
            follower.owed -= 1
            self.owed -= 1
            row.loan = None

    def take_back_early(self, row: Row, curve: int) -> None:
        """If it is back already, so that its last pushes can share batches with the leader's other rows."""
        if (loan := row.loan) and loan.due < curve:
            follower = self.followers[loan.follower]
            while not loan.returned and follower.clock < self.clock:
                follower.work()
            if loan.returned and self.post.arrivals[loan.message] + self.prices.latency <= self.clock:
                self.take_back(row, curve)

    def share_curve(self, curve: int) -> None:
        for branch in self.branches.pop(curve, ()):
            if len(self.curve_users) == _CURVE_BOXES:
                oldest = self.curve_users.popleft()
                while not oldest.done:
                    self._stall_for(self.followers[oldest.child.follower])
            self.curve_users.append(branch)
            branch.curve_message = self.send(Box("curve", next(self.curve_boxes) % _CURVE_BOXES))

    def share_isogeny(self, curve: int, pause_ahead: bool) -> None:
        """It takes the place in the ring of one that no follower may need any more."""
        for number, earliest in enumerate(self.earliest):
            if earliest <= curve - RING:
                follower = self.followers[number]
                while (loan := follower.hindmost()) and loan.curve <= curve - RING:
                    while loan.curve <= curve - RING and not loan.returned:
                        self._stall_for(follower)
                self.earliest[number] = min(loan.curve, curve) if loan else curve
        loud = pause_ahead or curve + 1 in self.dues or len(self.unsignalled) >= self.tactics.burst - 1
        self.post.isogenies[curve] = self.send(_RING_BOXES[curve % RING], 0, not loud)

    def construct(self, curve: int, leaf: Row) -> None:
        self.clock += self.prices.start
        self.log.append((Construct, curve, leaf.slot))
        del self.home[leaf.slot]

    def codomain(self, curve: int) -> None:
        self.clock += self.prices.codomain
        self.log.append((Codomain, curve))

    def _least_loaded(self) -> int:
        bundle = self.tactics.bundle
        owed = [(follower.owed // bundle, -(follower.owed % bundle)) for follower in self.followers]
        return owed.index(min(owed))

    def _stall_for(self, follower: Follower) -> None:
        follower.work()
        self.clock = max(self.clock, follower.clock + self.prices.latency)


def play(left: Splits, points: int, cores: int, prices: Prices, tactics: Tactics) -> Leader:
    """The leader at the end of a strategy.

    It alone runs the first and the last isogeny, which may have formulas of their own.
    """
    leader, last = Leader(prices, tactics, cores, points, len(left)), len(left) - 2
    pushed, stack = [Row(deque([Use(last, 1)])) for _ in range(points)], [strategy_rows(left)]
    for slot, row in enumerate((*pushed, *stack)):
        leader.house(row, slot)
    for curve in range(last + 1):
        if curve == 1:
            for row in (*pushed[tactics.kept_points :], *stack):
                leader.lend(row, curve)
        if curve == last:
            for slot, row in enumerate(pushed):
                leader.take_back(row, curve, slot)
        leader.share_curve(curve)
        while (use := stack[-1].uses.popleft()).child:
            row = stack[-1]
            stack.append(use.child)
            if not use.advanced:
                leader.take_back(row, curve)
                leader.multiply(leader.house(use.child), row.slot, use.times, row.is_root)
                if curve:
                    leader.lend(row, curve)
        leaf = stack.pop()
        leader.take_back(leaf, curve)
        leader.share_curve(curve)
        for row in stack[-tactics.lead :]:
            leader.take_back_early(row, curve)
        leader.construct(curve, leaf)
        size = stack[-1].uses[0].size if stack else 0
        if leader.owed:
            leader.share_isogeny(curve, pause_ahead=size > tactics.burst)
        if size != 1 or not curve or curve + 1 in leader.branches:
            leader.codomain(curve)
        for start, stop in runs(sorted(leader.home)):
            leader.push(curve, start, stop)
    return leader
