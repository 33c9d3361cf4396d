"""A core's clock and moves while a strategy is played out, and how a follower chooses its work."""

from collections import deque
from collections.abc import Iterator
from itertools import count
from operator import attrgetter
from typing import Any

from ..passes.moves import Box, Move, Multiply, Push, Receive, Send
from ..passes.prices import Prices
from .team_loans import Branch, Loan

RING = 32  # isogenies that a follower may lag by
UNSENT = -1  # in place of a message
_NEVER = 1 << 200


class Post:
    """The messages of all cores, by their numbers."""

    def __init__(self, curves: int) -> None:
        self.boxes: list[Box] = []
        self.arrivals = {UNSENT: _NEVER}  # never, too, until a signal follows
        self.isogenies = [UNSENT] * curves  # the message of the one that leaves each curve
        self.free_mail: deque[tuple[int, Box]] = deque()  # with the first message after it came free
        self.new_mail = count()

    def mailbox(self, heard: int) -> Box:
        """One that a core which has heard that message knows to be free."""
        if self.free_mail and self.free_mail[0][0] <= heard:
            return self.free_mail.popleft()[1]
        return Box("mail", next(self.new_mail))


class Core:
    """A search plays millions of moves and keeps few, so `log` has only each one's type and fields."""

    def __init__(self, prices: Prices, post: Post) -> None:
        self.prices, self.post, self.clock = prices, post, 0
        self.log: list[tuple[Any, ...]] = []
        self.unsignalled: list[int] = []

    def moves(self) -> Iterator[Move]:
        return (kind(*fields) for kind, *fields in self.log)

    def multiply(self, target: int, source: int, times: int, from_root: bool) -> None:
        """One that goes on in place joins the one before it."""
        self.clock += times * self.prices.costs.mul
        if target == source and self.log[-1][:2] == (Multiply, target):
            _, _, source, earlier, from_root = self.log.pop()
            times += earlier
        self.log.append((Multiply, target, source, times, from_root))

    def push(self, curve: int, start: int, stop: int) -> None:
        self.clock += self.prices.push(stop - start)
        self.log.append((Push, curve, start, stop))

    def send(self, box: Box, slot: int = 0, quiet: bool = False) -> int:
        post, message = self.post, len(self.post.boxes)
        post.boxes.append(box)
        self.clock += self.prices.sends[quiet]
        self.log.append((Send, message, box, slot, quiet))
        self.unsignalled.append(message)
        if quiet:
            post.arrivals[message] = _NEVER
        else:
            while self.unsignalled:
                post.arrivals[self.unsignalled.pop()] = self.clock + self.prices.latency
        return message

    def receive(self, message: int, slot: int = 0) -> None:
        self.clock += self.prices.receive
        self.log.append((Receive, message, self.post.boxes[message], slot))


class Follower(Core):
    def __init__(self, prices: Prices, post: Post, window: int) -> None:
        super().__init__(prices, post)
        self.window, self.widest = window, max(len(prices.costs.eval), window)
        self.arriving: deque[Loan] = deque()
        self.held: dict[int, Loan] = {}  # by slot
        self.owed = 0  # rows that the leader will take back
        self.current = {"ring": UNSENT, "curve": UNSENT}  # the messages that its isogeny and curve came in
        self.heard = UNSENT  # the leader's latest message that it has received

    def hindmost(self) -> Loan | None:
        return min((*self.held.values(), *self.arriving), key=attrgetter("curve"), default=None)

    def work(self) -> None:
        """Does the most urgent thing that is possible now, or idles until one is."""
        arrivals, isogenies = self.post.arrivals, self.post.isogenies
        while self.arriving and arrivals[self.arriving[0].message] <= self.clock:
            loan = self._hold(self.arriving.popleft())
            self.receive(loan.message, loan.slot)
        ready, clock, soonest = [], self.clock, _NEVER
        for slot, loan in self.held.items():
            time = arrivals[loan.now.curve_message if loan.now else isogenies[loan.curve]]
            if time <= clock:
                deadline, last_chance = loan.deadline, loan.curve + RING - 1
                ready.append((deadline if deadline < last_chance else last_chance, -slot, loan))
            elif time < soonest:
                soonest = time
        if not ready:
            self.clock = min([soonest] + [arrivals[loan.message] for loan in self.arriving])
            assert self.clock < _NEVER, "the leader waits only for what it has signalled"
            return
        ready.sort()
        first = ready[0][2]
        if first.now:
            self._multiply(first, first.now)
            return
        for _, _, loan in ready[1 : self.window]:
            if loan.curve < first.curve and not loan.now:
                first = loan
        self._push(first)

    def _hold(self, loan: Loan) -> Loan:
        loan.slot = 0
        while loan.slot in self.held:
            loan.slot += 1
        self.held[loan.slot] = loan
        loan.look_ahead()
        return loan

    def _adopt(self, message: int, kind: str) -> None:
        if self.current[kind] != message:
            self.current[kind] = message
            if message > self.heard:
                self.heard = message
            self.receive(message)

    def _multiply(self, loan: Loan, branch: Branch) -> None:
        self._adopt(branch.curve_message, "curve")
        child, is_first = branch.child, not loan.making
        if is_first:
            loan.branches.popleft()
            loan.look_ahead()
            child.making = branch
            self._hold(child)
        self.multiply(child.slot, loan.slot, 1, loan.row.is_root)
        branch.times -= 1
        if not branch.times:
            child.making, branch.done = None, True
            child.look_ahead()
        if is_first or branch.done:
            self._return_finished()

    def _push(self, first: Loan) -> None:
        """With the neighbours that wait for the same isogeny."""
        curve, held, start, stop = first.curve, self.held, first.slot, first.slot + 1
        while stop - start < self.widest and (x := held.get(start - 1)) and x.curve == curve and not x.now:
            start -= 1
        while stop - start < self.widest and (x := held.get(stop)) and x.curve == curve and not x.now:
            stop += 1
        self._adopt(self.post.isogenies[curve], "ring")
        self.push(curve, start, stop)
        curve, any_due = curve + 1, False
        for slot in range(start, stop):
            loan = held[slot]
            loan.curve = curve
            if loan.branches:
                loan.look_ahead()
            elif curve == loan.due:
                any_due = True
        if any_due:
            self._return_finished()

    def _return_finished(self) -> None:
        for loan in [x for x in self.held.values() if x.curve == x.due and not x.making and not x.branches]:
            loan.message, loan.returned = self.send(self.post.mailbox(self.heard), loan.slot), True
            del self.held[loan.slot]
