"""Schedules one strategy on several cores, by playing it out in time.

The leader runs the critical path: the first multiplications, the codomains, and the small triangles. It
lends every other point to one follower, which keeps it, pushes and multiplies it earliest deadline first,
and returns it. A follower is played only when the leader needs something of it, from the times noted.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from ..passes.moves import Box, Codomain, Construct, Move, Multiply, Receive, Send, Walk, append_move, pushes
from ..passes.prices import Prices
from .team_loans import Branch, Loan, Row, Splits, Tactics, Use, plan_loan, strategy_rows

RING = 32  # isogenies that a follower may lag by
_RING_STRIDE = 13  # a core that reads past one entry must not fetch the next one to be written
_CURVE_BOXES = 6
_NEVER = 1 << 200


@dataclass
class _Message:
    box: Box
    arrives: int = _NEVER  # until a signal follows it


class _Core:
    def __init__(self, prices: Prices, messages: list[_Message]) -> None:
        self.prices, self.messages, self.clock = prices, messages, 0
        self.moves: list[Move] = []
        self.unsignalled: list[_Message] = []

    def do(self, move: Move) -> None:
        self.clock += self.prices.of(move)
        append_move(self.moves, move)

    def send(self, box: Box, slot: int = 0, quiet: bool = False) -> int:
        self.messages.append(_Message(box))
        self.unsignalled.append(self.messages[-1])
        self.do(Send(len(self.messages) - 1, box, slot, quiet))
        while not quiet and self.unsignalled:
            self.unsignalled.pop().arrives = self.clock + self.prices.latency
        return len(self.messages) - 1

    def receive(self, message: int, slot: int = 0) -> None:
        self.do(Receive(message, self.messages[message].box, slot))


class _Follower(_Core):
    def __init__(self, leader: "_Leader") -> None:
        super().__init__(leader.prices, leader.messages)
        self.leader = leader
        self.arriving: deque[Loan] = deque()
        self.held: dict[int, Loan] = {}  # by slot
        self.owed = 0  # rows that the leader will take back
        self.current = {"ring": -1, "curve": -1}  # the messages that its isogeny and its curve came in
        self.heard = -1  # the leader's latest message that it has received

    def lags(self, curve: int) -> bool:
        return any(loan.curve <= curve for loan in (*self.held.values(), *self.arriving))

    def work(self) -> None:
        """Does the most urgent thing that is possible now, or idles until one is."""
        while self.arriving and self.messages[self.arriving[0].message].arrives <= self.clock:
            loan = self._hold(self.arriving.popleft())
            self.receive(loan.message, loan.slot)
        times = [(self._possible_at(loan), loan) for loan in self.held.values()]
        ready = [loan for time, loan in times if time <= self.clock]
        if not ready:
            self.clock = min(
                [time for time, _ in times] + [self.messages[x.message].arrives for x in self.arriving]
            )
            assert self.clock < _NEVER, "the leader waits only for what it has signalled"
            return
        ready.sort(key=lambda loan: (min(loan.deadline, loan.curve + RING - 1), -loan.slot))
        if branch := _branch_now(ready[0]):
            self._multiply(ready[0], branch)
        else:
            urgent = (loan for loan in ready[: self.leader.tactics.window] if not _branch_now(loan))
            self._push(min(urgent, key=lambda loan: loan.curve))
        for loan in [x for x in self.held.values() if x.curve == x.due and not x.making and not x.branches]:
            loan.message, loan.returned = self.send(self.leader.mailbox(self.heard), loan.slot), True
            del self.held[loan.slot]

    def _hold(self, loan: Loan) -> Loan:
        loan.slot = next(slot for slot in count() if slot not in self.held)
        self.held[loan.slot] = loan
        return loan

    def _possible_at(self, loan: Loan) -> int:
        branch = _branch_now(loan)
        message = branch.curve_message if branch else self.leader.published.get(loan.curve, -1)
        return self.messages[message].arrives if message >= 0 else _NEVER

    def _adopt(self, message: int) -> None:
        kind = self.messages[message].box.kind
        if self.current[kind] != message:
            self.current[kind], self.heard = message, max(self.heard, message)
            self.receive(message)

    def _multiply(self, loan: Loan, branch: Branch) -> None:
        self._adopt(branch.curve_message)
        if not loan.making:
            self._hold(loan.branches.popleft().child).making = branch
        self.do(Multiply(branch.child.slot, loan.slot, 1, from_root=loan.row.is_root))
        branch.times -= 1
        if not branch.times:
            branch.child.making, branch.done = None, True

    def _push(self, first: Loan) -> None:
        curve, batch = first.curve, [first]
        widest = max(len(self.prices.costs.eval), self.leader.tactics.window)
        for direction in (-1, 1):
            while len(batch) < widest:
                loan = self.held.get(batch[-1 if direction > 0 else 0].slot + direction)
                if not loan or loan.curve != curve or _branch_now(loan):
                    break
                batch.insert(len(batch) if direction > 0 else 0, loan)
        self._adopt(self.leader.published[curve])
        self.do(*pushes(curve, (loan.slot for loan in batch)))
        for loan in batch:
            loan.curve += 1


def _branch_now(loan: Loan) -> Branch | None:
    """The multiplication that must come before the loan's next push."""
    return loan.making or (
        loan.branches[0] if loan.branches and loan.branches[0].curve == loan.curve else None
    )


class _Leader(_Core):
    def __init__(self, prices: Prices, tactics: Tactics, cores: int, points: int) -> None:
        super().__init__(prices, [])
        self.tactics, self.points = tactics, points
        self.followers = [_Follower(self) for _ in range(cores - 1)]
        self.home: dict[int, Row] = {}  # by slot
        self.published: dict[int, int] = {}  # each isogeny's message
        self.dues: set[int] = set()
        self.branches: defaultdict[int, list[Branch]] = defaultdict(list)  # by the curve that they need
        self.curve_users: deque[Branch] = deque()
        self.curve_boxes = count()
        self.free_mail: deque[tuple[int, Box]] = deque()  # with the first message after it came free
        self.new_mail = count()

    def mailbox(self, heard: int) -> Box:
        """One that a core which has heard that message knows to be free."""
        if self.free_mail and self.free_mail[0][0] <= heard:
            return self.free_mail.popleft()[1]
        return Box("mail", next(self.new_mail))

    def house(self, row: Row, slot: int | None = None) -> int:
        row.slot = (
            next(free for free in count(self.points) if free not in self.home) if slot is None else slot
        )
        self.home[row.slot] = row
        return row.slot

    def lend(self, row: Row, curve: int) -> None:
        bundle = self.tactics.bundle
        owed = [(follower.owed // bundle, -(follower.owed % bundle)) for follower in self.followers]
        if loan := plan_loan(row, owed.index(min(owed)), curve, self.tactics):
            loan.message = self.send(self.mailbox(len(self.messages)), row.slot, quiet=True)
            del self.home[row.slot]
            self.followers[loan.follower].arriving.append(loan)
            branches = list(loan.all_branches())
            for branch in branches:
                self.branches[branch.curve].append(branch)
            self.dues.update(member.due for member in (loan, *(branch.child for branch in branches)))
            self.followers[loan.follower].owed += 1 + len(branches)

    def take_back(self, row: Row, curve: int, slot: int | None = None) -> None:
        """Then pushes the row through the isogenies since it was due."""
        if loan := row.loan:
            self._wait(self.followers[loan.follower], lambda: loan.returned)
            self.clock = max(self.clock, self.messages[loan.message].arrives)
            self.receive(loan.message, self.house(row, slot))
            self.free_mail.append((len(self.messages), self.messages[loan.message].box))
            for missed in range(loan.due, curve):
                self.receive(self.published[missed])
                self.do(*pushes(missed, [row.slot]))
            self.followers[loan.follower].owed -= 1
            row.loan = None

    def take_back_early(self, row: Row, curve: int) -> None:
        """If it is back already, so that its last pushes can share batches with the leader's other rows."""
        if (loan := row.loan) and loan.due < curve:
            follower = self.followers[loan.follower]
            self._wait(follower, lambda: loan.returned or follower.clock >= self.clock)
            if loan.returned and self.messages[loan.message].arrives + self.prices.latency <= self.clock:
                self.take_back(row, curve)

    def share_curve(self, curve: int) -> None:
        for branch in self.branches.pop(curve, ()):
            if len(self.curve_users) == _CURVE_BOXES:
                self._finish(self.curve_users.popleft())
            self.curve_users.append(branch)
            branch.curve_message = self.send(Box("curve", next(self.curve_boxes) % _CURVE_BOXES))

    def share_isogeny(self, curve: int, pause_ahead: bool) -> None:
        for follower in self.followers:
            self._catch_up(follower, curve - RING)
        loud = pause_ahead or curve + 1 in self.dues or len(self.unsignalled) >= self.tactics.burst - 1
        self.published[curve] = self.send(Box("ring", curve * _RING_STRIDE % RING), quiet=not loud)

    def _finish(self, branch: Branch) -> None:
        self._wait(self.followers[branch.child.follower], lambda: branch.done, stalls=True)

    def _catch_up(self, follower: _Follower, curve: int) -> None:
        self._wait(follower, lambda: not follower.lags(curve), stalls=True)

    def _wait(self, follower: _Follower, condition: Callable[[], bool], stalls: bool = False) -> None:
        while not condition():
            follower.work()
            if stalls:
                self.clock = max(self.clock, follower.clock + self.prices.latency)


def play(left: Splits, points: int, cores: int, prices: Prices, tactics: Tactics) -> tuple[int, Walk]:
    """The time and the unsynchronised walk of a strategy.

    The leader alone runs the first and the last isogeny, which may have formulas of their own.
    """
    leader, last = _Leader(prices, tactics, cores, points), len(left) - 2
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
                leader.do(Multiply(leader.house(use.child), row.slot, use.times, row.is_root))
                if curve:
                    leader.lend(row, curve)
        leaf = stack.pop()
        leader.take_back(leaf, curve)
        leader.share_curve(curve)
        for row in stack[-tactics.lead :]:
            leader.take_back_early(row, curve)
        leader.do(Construct(curve, leaf.slot))
        del leader.home[leaf.slot]
        size = stack[-1].uses[0].size if stack else 0
        if any(follower.owed for follower in leader.followers):
            leader.share_isogeny(curve, pause_ahead=size > tactics.burst)
        if size != 1 or not curve or curve + 1 in leader.branches:
            leader.do(Codomain(curve))
        for push in pushes(curve, sorted(leader.home)):
            leader.do(push)
    busy = [core for core in (leader, *leader.followers) if core.moves]
    return leader.clock, Walk(tuple(tuple(core.moves) for core in busy))
