"""Fits the isogenies of a chain of odd degree to a backend: their plans, and the cores that share them."""

from dataclasses import replace
from typing import Any

from ..algorithms.velu_plan import MOST_CELLS_PLANNED, Machine, Offer, best_offer
from ..backends.costs import LARGE_FORK_COST, velu_weights
from ..backends.layout import Layout
from ..frontend.spec import ChainSpec
from ..schemes.velu_chain import VeluChain

_MOST_BYTES = 1 << 20  # more saves few products, and no longer fits a core's own cache
_TREE_SHARE = 4  # trees may take so many times those rows, and touch only a few of them at a time
_LEAST_ROWS = 192  # in the widest fields, fewer would leave the box too narrow


def velu_chain(spec: ChainSpec, ways: int, layout: Layout | None = None) -> VeluChain:
    """Without a layout it is a first guess, from which to choose one."""
    machine = Machine(ways)
    if layout:
        rows = max(_MOST_BYTES // layout.row_bytes, _LEAST_ROWS)
        machine = Machine(
            ways, rows=rows, tree_rows=_TREE_SHARE * rows * layout.reduces_sums, weights=velu_weights(layout)
        )
    counts = [spec.points] if spec.e == 1 else range(MOST_CELLS_PLANNED + 1)
    typical = spec.points + (spec.e - 1).bit_length() // 2
    order_check = 6 * spec.ell.bit_length() * machine.weights.multiply // ways * (spec.e == 1)

    def time(machine: Machine) -> int:
        outside = 2 * LARGE_FORK_COST if machine.tasks > 1 else order_check
        return offer(machine, typical).cost(typical) + outside

    def offer(machine: Machine, points: int) -> Offer:
        return best_offer((spec.ell,), points, machine)

    # Each task hands in a row for each point, and those keep to the same limit as the tables.
    most = min(spec.cores, max((machine.rows or 0) // (typical + 1), 2)) if layout else 1
    sizes = (tasks for tasks in range(2, most + 1) if tasks <= 8 or tasks == most or tasks.bit_count() == 1)
    machine = min((machine, *(replace(machine, tasks=tasks, aside=order_check) for tasks in sizes)), key=time)
    plans = tuple(offer(machine, points).plan for points in counts)
    # Over Fp2 a lone step fills a vector, and a ladder's second one is not free.
    ladder = spec.e == 1 or (spec.field == "fp" and ways > 1)
    return VeluChain(spec.ell, spec.e, spec.points, ways=ways, machine=machine, plans=plans, ladder=ladder)


def velu_report(chain: VeluChain) -> list[dict[str, Any]]:
    return [
        {
            "points": chain.points if chain.e == 1 else points,
            "method": plan.method,
            "baby_steps": plan.babies * chain.ways,
            "giant_steps": min(plan.giants * chain.ways, chain.ell // (4 * plan.babies * chain.ways or 1)),
            "giants_in_a_polynomial": plan.group,
            "babies_in_a_tree": plan.cluster,
            "plain_multiples": plan.rest,
        }
        for points, plan in enumerate(chain.plans)
    ]
