"""The rows of a strategy, and the loans by which a follower looks after them."""

from collections import deque
from collections.abc import Iterator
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


@dataclass
class Use:
    """A row is the corner of a triangle on `curve`. It is multiplied to give `child`, or is the leaf."""

    curve: int
    size: int
    child: "Row | None" = None
    times: int = 0
    advanced: bool = False


@dataclass
class Row:
    """One multiple of the kernel point, or a pushed point, on its way from curve to curve."""

    uses: deque[Use] = field(default_factory=deque)
    is_root: bool = False
    slot: int = -1  # on the leader, while it is there
    loan: "Loan | None" = None


@dataclass
class Branch:
    """A use that the follower makes early, on `curve`."""

    curve: int
    due: int
    times: int
    child: "Loan"
    curve_message: int = -1
    done: bool = False


@dataclass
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

    @property
    def deadline(self) -> int:
        return self.branches[0].due if self.branches else self.due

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


def plan_loan(row: Row, follower: int, curve: int, tactics: Tactics) -> Loan | None:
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
    pending = [first := Loan(row, follower, curve)]
    while pending:
        loan = pending.pop()
        loan.row.loan, since = loan, loan.curve
        for use in loan.row.uses:
            loan.due = use.curve - tactics.lead
            if not use.child or not advances(use, since):
                break
            use.advanced, since = True, max(since, loan.due - tactics.advance * column(use) // 16)
            pending.append(Loan(use.child, follower, since))
            loan.branches.append(Branch(since, loan.due, use.times, pending[-1]))
    return first
