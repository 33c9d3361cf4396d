"""The inner loops of `best`: a list scheduler that runs backwards in time, and annealing around it.

Row t is the path into leaf t. It begins on curve start[t], where it branches off its parent, the nearest
later row that has begun by then. Any starts with 0 <= start[t] <= t that end in 0 make a strategy.

Backwards, a row is a token that leaves its leaf, undoes t - start evaluations and parent - t multiplications,
and ends on its parent. Leaf t sets out once no token is beyond curve t. A token waits wherever a child has
yet to join it. After its last child it is flexible: it takes its steps in any order, so that its
multiplications can share rounds with others.

The tokens are saved at every leaf, so a change is replayed only until the schedule falls back into step.
The loops share a file because numba's cache notices changes only in an entry point's own file.
"""

from typing import Any, TypeAlias

import numpy as np

from .jit import compiled, helper

Records: TypeAlias = Any  # NumPy record arrays, whose fields have no static types


def _record(fields: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in fields.split()])


ROW = _record(
    "start parent lag"  # lag: how far its earliest possible times trail an unhindered line of evaluations
    " last_branch"  # the lowest curve on which a child begins
    " linked_start linked_parent accepted_start"
    " leaf_lag"  # the lag expected of this leaf, which sets priorities
    " tweak"
    " side"  # which of the two saved states at this leaf is current
    " curve muls alive"  # its token; alive holds the number of the replay
)
SEGMENT = _record("time work tokens")  # what was spent between the next leaf and this one
STATE = _record("mul eval sync cores lanes points bias eager mixed random replay steps time")

MULS, FLEXIBLE, EVALS = range(3)
NO_HORIZON = 1 << 20
_NO_LIMIT = 1 << 50
WORK_DISCOUNT = 10  # work counts a little beside time, since idle cores leave room to improve

_ROW_BITS = 16
_ROW_MASK = (1 << _ROW_BITS) - 1
NEVER = -(1 << 60)
_FIRST = 1 << 56
# A row's tweak is an offset to its priority, then these two bits.
_OTHER_MIX = 1  # at this leaf, go against state.mixed
_RIGID = 2  # the row is never flexible


@helper
def _random(state: Records, limit: int) -> int:
    """Xorshift64. Numba treats signed overflow as undefined, which rules out a congruential generator."""
    bits = state.random ^ state.random << 13
    bits ^= bits >> 7 & (1 << 57) - 1
    state.random = bits = bits ^ bits << 17
    value: int = (bits >> 32 & 0x7FFFFFFF) % limit
    return value


@helper
def _margin(state: Records) -> int:
    """How far a change may fall behind before it is given up."""
    margin: int = (state.mul + state.eval) * (1 + 4 // state.cores)
    return margin


@helper
def _enqueue(state: Records, rows: Records, children: Records, queues: Records, t: int, leaf: int) -> None:
    """Queue token t by the earliest time its next task could finish, unless it must wait for a child."""
    row = rows[t]
    child = children[t, row.curve]
    if child >= 0 and (child < leaf or rows[child].alive == state.replay):
        return
    lag = row.lag - (row.parent - t - row.muls) * state.mul
    if row.curve > row.start:
        lag = max(lag, rows[row.curve - 1].leaf_lag)
        # Curve 0 is multiplied all the way down in any case, so nothing is gained by stepping early.
        free = row.muls and row.start and row.curve <= row.last_branch
        queue = FLEXIBLE if free and not row.tweak & _RIGID else EVALS
    elif row.muls:
        queue = MULS
    else:
        return
    key = (lag + row.curve * state.eval + (row.tweak >> 2)) << _ROW_BITS | t
    # A queue is its top index, NEVER, then keys in ascending order.
    at = queues[queue, 0]
    queues[queue, 0] = at + 1
    while queues[queue, at] > key:
        queues[queue, at + 1] = queues[queue, at]
        at -= 1
    queues[queue, at + 1] = key


@helper
def _choose_round(
    state: Records, rows: Records, queues: Records, chosen: Records, leaf: int
) -> tuple[int, int]:
    """Move a round's tokens into `chosen`, as 2 t + (1 if it multiplies); returns (tokens, cores left)."""
    muls, flexible, evals = queues[MULS, 0], queues[FLEXIBLE, 0], queues[EVALS, 0]
    bias = state.bias + (2 * state.eval if flexible + evals - 2 < state.cores else 0)
    top_eval = max(queues[FLEXIBLE, flexible], queues[EVALS, evals])
    multiply = (muls > 1 and queues[MULS, muls] + (bias << _ROW_BITS) >= top_eval) or (
        muls + flexible - 2 >= state.eager
    )
    if multiply:
        mixed = state.mul >= state.eval or state.mixed != rows[leaf].tweak & _OTHER_MIX
        mul_bonus, flexible_bonus, eval_bonus = 2 * _FIRST, _FIRST, 0 if mixed else NEVER
    else:
        mul_bonus, flexible_bonus, eval_bonus = 0 if state.mul <= state.eval else NEVER, 0, 0
    count, cores, open_curve, open_lanes = 0, state.cores, -1, 0
    while cores or open_lanes:
        mul_key = queues[MULS, muls] + mul_bonus
        flexible_key = queues[FLEXIBLE, flexible] + flexible_bonus
        key = max(mul_key, flexible_key, queues[EVALS, evals] + eval_bonus)
        if key < NEVER // 2:
            break
        t = key & _ROW_MASK
        is_mul = (key == mul_key) | (multiply & (key == flexible_key))
        if open_lanes and not is_mul and rows[t].curve == open_curve:
            open_lanes -= 1
        elif cores:
            cores -= 1
            if state.lanes > 1 and not is_mul:
                open_curve, open_lanes = rows[t].curve, state.lanes - 1
        else:
            break
        muls -= key == mul_key
        flexible -= key == flexible_key
        evals -= (key != mul_key) & (key != flexible_key)
        chosen[count] = 2 * t + is_mul
        count += 1
    queues[MULS, 0], queues[FLEXIBLE, 0], queues[EVALS, 0] = muls, flexible, evals
    return count, cores


@helper
def _replay(
    state: Records, arrays: Records, high: int, low: int, extra_work: int, limit: int, horizon: int
) -> bool:
    """Reschedule from leaf `high` down after a change to rows `low` to `high`, and keep it if within `limit`.

    The change is judged, by time spent and work left, `horizon` leaves below `low`: further on, it merely
    reshuffles rounds, and that noise would hide its merit.
    """
    rows, children, queues, chosen, saved, segments, batch_costs, log = arrays
    state.replay += 1
    for queue in range(3):
        queues[queue, 0] = 1
    leaf, side = high, rows[high].side
    tokens = segments[side, leaf].tokens
    for index in range(tokens):
        token = saved[side, leaf, index]
        row = rows[token & _ROW_MASK]
        row.curve, row.muls, row.alive = token >> 16 & _ROW_MASK, token >> 32, state.replay
    for index in range(tokens - 1, -1, -1):
        _enqueue(state, rows, children, queues, saved[side, leaf, index] & _ROW_MASK, leaf + 1)

    extra_time = logged = 0
    while leaf > 0:
        row = rows[leaf]
        row.curve, row.muls, row.alive = leaf, row.parent - leaf, state.replay
        _enqueue(state, rows, children, queues, leaf, leaf)
        saved[side, leaf, tokens] = leaf
        due = time = work = 0
        for index in range(tokens + 1):
            row = rows[saved[side, leaf, index] & _ROW_MASK]
            due += (row.curve == leaf) & (row.start < leaf)
        while due:
            count, idle_cores = _choose_round(state, rows, queues, chosen, leaf)
            muls, due_before, round_name = 0, due, logged
            for index in range(
                count - 1, -1, -1
            ):  # least urgent first, so that the queues need little sorting
                t, is_mul = chosen[index] >> 1, chosen[index] & 1
                row = rows[t]
                if log.shape[0]:
                    log[logged, 0], log[logged, 1] = round_name, is_mul
                    log[logged, 2], log[logged, 3] = row.curve, len(rows) - 1 - row.parent + row.muls
                    logged += 1
                due -= (row.curve == leaf) & (is_mul == 0)
                row.curve -= 1 - is_mul
                row.muls -= is_mul
                muls += is_mul
                if row.muls == 0 and row.curve == row.start and row.parent > t:
                    row.alive, t = 0, row.parent
                    if rows[t].curve != row.start:
                        continue
                _enqueue(state, rows, children, queues, t, leaf)
            cost = max(state.mul if muls else 0, state.eval if count > muls else 0)
            if state.points and not due:
                cores = idle_cores + (due_before + state.lanes - 1) // state.lanes
                cost = max(cost, batch_costs[(due_before + state.points + cores - 1) // cores])
            time += cost + (state.sync if idle_cores < state.cores - 1 else 0)
            work += muls * state.mul * state.lanes + (count - muls) * state.eval
            state.steps += count + 2

        leaf -= 1
        old_side = rows[leaf].side
        old, new = segments[old_side, leaf], segments[1 - old_side, leaf]
        kept = differences = 0
        for index in range(tokens + 1):
            t = saved[side, leaf + 1, index] & _ROW_MASK
            row = rows[t]
            token = row.muls << 32 | row.curve << 16 | t
            alive = row.alive == state.replay
            saved[1 - old_side, leaf, kept] = token
            differences += alive & (token != saved[old_side, leaf, kept])
            kept += alive
        side, tokens = 1 - old_side, kept
        new.time, new.work, new.tokens = time, work, tokens
        extra_time += time - old.time
        extra_work -= work - old.work

        settled = leaf == 0 or (leaf < low and not differences and tokens == old.tokens)
        outlook = extra_time + extra_work * 9 // (10 * state.cores * state.lanes)
        if settled or leaf < low - horizon:
            if outlook > limit:
                return False
            if settled:
                break
            limit = _NO_LIMIT
        elif outlook > limit + _margin(state) // (3 if leaf < low else 1):
            return False
    for t in range(leaf, high):
        rows[t].side ^= 1
    state.time += extra_time
    return True


@helper
def _relink(state: Records, rows: Records, children: Records, low: int, high: int) -> tuple[int, int]:
    """Follow changed starts in rows `low` to `high`; returns (the highest row affected, the extra work)."""
    highest, extra_work = high, 0
    for t in range(high, low - 1, -1):
        row = rows[t]
        parent = t + 1
        while rows[parent].start > row.start:
            parent = rows[parent].parent
        row.parent = parent
        row.lag = max(rows[parent].lag, rows[max(row.start - 1, 0)].leaf_lag if row.start else 0)
        row.lag += (parent - t) * state.mul
        old_parent, old_start = row.linked_parent, row.linked_start
        if old_parent != parent or old_start != row.start:
            if children[old_parent, old_start] == t:
                children[old_parent, old_start] = -1
            former = rows[old_parent]
            while former.last_branch < old_parent and children[old_parent, former.last_branch] < 0:
                former.last_branch += 1
            children[parent, row.start] = t
            rows[parent].last_branch = min(rows[parent].last_branch, row.start)
            row.linked_parent, row.linked_start = parent, row.start
            highest = max(highest, parent, old_parent)
            extra_work += (old_start - row.start) * state.eval
            extra_work += (parent - old_parent) * state.mul * state.lanes
    state.steps += high - low
    return highest, extra_work


@helper
def _propose(state: Records, rows: Records) -> tuple[int, int]:
    """Change some starts at random, perhaps out of range; returns the first and last row touched."""
    last_movable = len(rows) - 2
    first = last = t = 1 + _random(state, last_movable)
    move, sign, start = _random(state, 10), 2 * _random(state, 2) - 1, rows[t].start
    near = min(max(t + sign * (1 + _random(state, 1 + _random(state, 8))), 1), last_movable)
    if move < 2:
        rows[t].start += sign * (1 + (0 if _random(state, 3) else _random(state, 2 + (t - start) // 4)))
    elif move == 2:
        rows[t].start = rows[near].start
    elif move == 3:
        rows[t].start = rows[rows[t].parent].start if sign < 0 else start + _random(state, t - start + 1)
    elif move == 4:
        last = min(t + 1, last_movable)
        rows[t].start, rows[last].start = rows[last].start, start
    elif move < 8 and start:
        # Shift the row's subtree, or the part of a chain of multiplications below it, or the whole chain.
        while move == 7 and rows[rows[last].parent].start == start:
            last = rows[last].parent
        first = last + 1
        while rows[first - 1].start >= start:
            first -= 1
            rows[first].start += sign if move == 5 or rows[first].start == start else 0
    elif near != t:
        # Take the row out and put one in nearby; curves in between move along with the rows.
        first, last = min(t, near), max(t, near)
        for other in range(t, near, sign):
            moved = rows[other + sign].start
            rows[other].start = moved - sign * (moved > t if sign > 0 else moved >= near)
        edge = last
        for other in range(edge + 1, min(edge + 30, last_movable + 1)):
            if first < rows[other].start <= edge:
                rows[other].start -= sign
                last = other
        neighbour = _random(state, 3) - 1
        rows[near].start = rows[near + neighbour].start if neighbour else near - (t - start)
    return first, last


@helper
def _new_tweak(state: Records, tweak: int) -> int:
    """Often none at all, so that tweaks that earn nothing do not pile up."""
    kind = _random(state, 6)
    if kind < 2:
        return tweak ^ (_OTHER_MIX if kind and state.mul < state.eval else _RIGID)
    reach = state.mul + state.eval
    return tweak + 4 * (_random(state, 2 * reach) - reach) if kind < 4 else 0


@compiled
def anneal(states: Records, arrays: Records, steps: int, temperature: int, horizon: int) -> None:
    """Schedule the rows afresh, then anneal them for `steps`. state.time follows the schedule."""
    state, rows, children = states[0], arrays[0], arrays[1]
    end, reload = state.steps + steps, True
    while reload or state.steps < end:
        state.steps += 10
        tweaked = 1 + _random(state, len(rows) - 2)
        old_tweak = rows[tweaked].tweak
        if reload:
            first, last, low = 0, len(rows) - 2, 0
        elif not _random(state, 25):
            rows[tweaked].tweak = _new_tweak(state, old_tweak)
            first, last, low = tweaked, tweaked, rows[tweaked].start
        else:
            first, last = _propose(state, rows)
            low = len(rows)
        for t in range(first, last + 1):
            row = rows[t]
            row.start = min(max(row.start, 0), t)
            if row.start != row.accepted_start:
                low = min(low, row.start, row.accepted_start)
        if low > last:
            continue
        high, extra_work = _relink(state, rows, children, low, last)
        if reload:
            high, low = len(rows) - 1, -1
        # Integer arithmetic only: about -log2 of a uniform draw, in 256ths.
        luck = _random(state, 256)
        while _random(state, 2):
            luck += 256
        shared_work = extra_work // (state.cores * state.lanes)
        limit = _NO_LIMIT if reload else (temperature * luck >> 8) - shared_work // WORK_DISCOUNT
        hopeless = shared_work > limit + _margin(state)
        accepted = not hopeless and _replay(state, arrays, high, low, extra_work, limit, horizon)
        for t in range(first, last + 1):
            row = rows[t]
            row.start = row.accepted_start = row.start if accepted else row.accepted_start
        if not accepted:
            rows[tweaked].tweak = old_tweak
            _relink(state, rows, children, low, last)
        reload = False
