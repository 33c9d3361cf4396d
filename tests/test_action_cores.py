"""A group action takes more cores only where they pay, and keeps code for calls without threads."""

import pytest
from support.actions import SMALL, preset

from isogc.backends.ifma import Ifma
from isogc.driver.action_codes import forked_plan, priced
from isogc.schemes.csidh import Csidh


@pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
def test_forked_code_stands_beside_the_one_core_code(workshop, spec):
    library = workshop.library(spec)
    *_, scalar = codes = library.assembly.codes
    assert all(code.single.program.cores == 1 for code in codes)
    assert scalar.forked.program.cores == library.report["backends"]["scalar"]["cores"] == 2


def test_a_gain_in_one_small_part_takes_no_core():
    """On IFMA, parting the fresh twins saves a sixth of their time, but only 4% of the call."""
    assert forked_plan(priced(Csidh, preset("csidh512_two_point", "cores=2"), Ifma).planned()) is None
