"""The committed counts of the presets. `make counts` gates all of them, and `make baseline` records them."""

from pathlib import Path

from isogc.cli import main
from isogc.frontend import load_specs, preset_names
from isogc.tools.baseline import Baseline
from isogc.tools.binding import BACKENDS
from isogc.tools.kinds import describe

COUNTS = Path(__file__).with_name("counts.json")


def test_every_function_of_every_preset_is_recorded():
    specs = [spec for name in preset_names() for spec in load_specs(name)]
    functions = [function for spec in specs for function in describe(spec).functions if not function.minor]
    recorded = {(row["function"], row["backend"]) for row in Baseline.read(COUNTS, 0).rows}
    assert recorded == {(function.symbol, backend) for function in functions for backend in BACKENDS}


def test_the_quickest_presets_keep_their_counts(capsys):
    status = main(["bench", "p434_4", "sqisign248", "--static", "--baseline", str(COUNTS)])
    assert (status, capsys.readouterr().err) == (0, "regressions: 0; rows compared: 6\n")
