"""Draws img/speed.svg from the first table of performance.md: `python docs/chart.py`."""

from itertools import dropwhile, takewhile
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).parent
BARS = (("ifma, against the fastest peer", 4, -0.2), ("avx2, against the assembly peer", 6, 0.2))


def main() -> None:
    lines = (DOCS / "performance.md").read_text(encoding="utf-8").splitlines()
    table = takewhile(
        lambda line: line.startswith("|"), dropwhile(lambda line: not line.startswith("|"), lines)
    )
    rows = [[cell.strip(" `*") for cell in line.strip("|").split("|")] for line in table][2:]
    rcParams.update({"svg.hashsalt": "isogc", "svg.fonttype": "none", "font.size": 9})
    figure = Figure(figsize=(7.5, 0.32 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    for label, column, shift in BARS:
        gains = [float(row[column].partition("×")[0]) for row in rows]
        places = [place + shift for place in range(len(rows))]
        bars = axes.barh(places, [gain - 1 for gain in gains], 0.38, left=1, label=label)
        axes.bar_label(bars, [f"{gain:g}×" for gain in gains], padding=2, fontsize=7)
    axes.axvline(2, color="grey", linestyle=":", linewidth=1)
    axes.set(xscale="log", xlim=(1, 48), ylim=(len(rows) - 0.4, -0.6), xlabel="times as fast, on one core")
    axes.set_xticks((1, 2, 4, 8, 16, 32), ("1", "2", "4", "8", "16", "32"))
    axes.set_yticks(range(len(rows)), [row[0].replace("`", "") for row in rows])
    axes.minorticks_off()
    axes.legend(loc="upper right")
    figure.savefig(DOCS / "img" / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
