"""The rows of a strategy, and the loans by which a follower looks after them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

# By a triangle's leaves: the leaves of its left part.
Splits = tuple[int, ...]


@dataclass(frozen=True)
class Tactics:
    lead: int  # a follower stops this many isogenies short of a point's use, to hide the hand-over
    shortest_loan: int  # in isogenies
    smallest_advance: int  # followers multiply ahead of time in triangles of at least this many leaves
    advance: int  # how far ahead, in sixteenths of an isogeny for each multiplication
    burst: int  # the most isogenies that the leader shares under one signal
    window: int  # urgent points that a follower keeps level, so that they share a batch
    bundle: int  # points that one follower gets before the next gets any
    kept_points: int  # pushed points that stay with the leader


@dataclass(slots=True)
class Use:
    """A row is the corner of a triangle on `curve`. It is multiplied to give `child`, or is the leaf."""

    curve: int
    size: int
    child: "Row | None" = None
    times: int = 0
    advanced: bool = False


@dataclass(slots=True)
class Row:
    """One multiple of the kernel point, or a pushed point, on its way from curve to curve."""

    uses: deque[Use] = field(default_factory=deque)
    is_root: bool = False
    slot: int = -1  # on the leader, while it is there
    loan: "Loan | None" = None


@dataclass(slots=True)
class Branch:
    """A use that the follower makes early, on `curve`."""

    curve: int
    due: int
    times: int
    child: "Loan"
    curve_message: int = -1
    done: bool = False


@dataclass(slots=True)
class Loan:
    row: Row
    follower: int
    curve: int  # where the point is
    due: int = 0  # the curve on which it goes back
    branches: deque[Branch] = field(default_factory=deque)
    making: Branch | None = None  # the branch whose multiplications it still has to undergo
    message: int = -1  # the last one that carried it
    returned: bool = False
    slot: int = -1  # on the follower
    now: Branch | None = None  # the multiplication that must come before its next push
    deadline: int = 0

    def look_ahead(self) -> None:
        """Sets `now` and `deadline`."""
        branch = self.branches[0] if self.branches else None
        self.now = self.making or (branch if branch and branch.curve == self.curve else None)
        self.deadline = branch.due if branch else self.due

    def all_branches(self) -> Iterator[Branch]:
        """Every branch that stems from this loan, each after its parent."""
        pending = [self]
        while pending:
            loan = pending.pop()
            yield from loan.branches
            pending += (branch.child for branch in loan.branches)


def strategy_rows(left: Splits) -> Row:
    """The kernel point's row, from which all the others branch."""
    root = Row(is_root=True)
    pending = [(root, 0, len(left) - 1)]
    while pending:
        row, curve, size = pending.pop()
        while size > 1:
            part, child = left[size], Row()
            row.uses.append(Use(curve, size, child, size - part))
            pending.append((child, curve, part))
            curve, size = curve + part, size - part
        row.uses.append(Use(curve, 1))
    return root


def plan_loan(row: Row, curve: int, tactics: Tactics, choose_follower: Callable[[], int]) -> Loan | None:
    """Marks the row's next uses that a follower will make, and those of their children. None if it stays."""

    def advances(use: Use, since: int) -> bool:
        return use.size >= tactics.smallest_advance and use.curve - tactics.lead >= since

    def column(use: Use) -> int:
        """The follower's multiplications from this use down."""
        total = 0
        while use.child and use.size >= tactics.smallest_advance:
            total, use = total + use.times, use.child.uses[0]
        return total

    if not advances(row.uses[0], curve) and row.uses[0].curve - tactics.lead - curve < tactics.shortest_loan:
        return None
    pending = [first := Loan(row, choose_follower(), curve)]
    while pending:
        loan = pending.pop()
        loan.row.loan, since = loan, loan.curve
        for use in loan.row.uses:
            loan.due = use.curve - tactics.lead
            if not use.child or not advances(use, since):
                break
            use.advanced, since = True, max(since, loan.due - tactics.advance * column(use) // 16)
            pending.append(Loan(use.child, loan.follower, since))
            loan.branches.append(Branch(since, loan.due, use.times, pending[-1]))
    return first
