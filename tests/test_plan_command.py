"""`isogc plan` as a user meets it."""

import json
import os
import pty
import re
import subprocess
import sys
import termios
from pathlib import Path
from xml.etree import ElementTree

import pytest

from isogc.cli import main
from isogc.commands.plan import METHOD_NAMES
from isogc.passes.schedule import CostModel
from isogc.planner import METHODS, plan_chain

SPEC = "chain demo { ell = 4  e = 12  cores = 3  vector = 1  costs { mul = 2.5  eval = 1.7 } }\n"
BRIEFLY = ("--effort", "0.05")


@pytest.fixture(autouse=True)
def in_a_directory_with_the_spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("demo.isog").write_text(SPEC)


@pytest.fixture
def plan(capsys):
    def run(*arguments, spec="demo.isog"):
        assert main(["plan", spec, *BRIEFLY, *arguments]) == 0
        output = capsys.readouterr()
        assert output.err == ""
        return json.loads(output.out) if "--json" in arguments else output.out

    return run


def replayed_cost(rounds, e, cores, costs):
    made = {(0, 0)}
    for tasks in rounds:
        assert len(tasks) <= cores
        for kind, i, j in tasks:
            assert made >= ({(i, j - 1)} if kind == "mul" else {(i - 1, j), (i - 1, e - i)})
        made |= {(i, j) for _, i, j in tasks}
    assert made >= {(i, e - 1 - i) for i in range(e)}
    return sum(max(costs[kind] for kind, _, _ in tasks) for tasks in rounds)


def test_the_help_lists_every_method():
    assert tuple(METHODS) == METHOD_NAMES


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_json_replays_in_the_thesis_model(plan, method):
    report = plan("--json", "--method", method, "--set", "points=2")
    assert report["method"] == method
    assert report["cost"] == pytest.approx(replayed_cost(report["rounds"], 12, 3, {"mul": 2.5, "eval": 1.7}))
    assert 11 * 4.2 < report["lower_bound"] <= report["cost"]


def test_the_summary(plan):
    text, report = plan(), plan("--json")
    assert text.startswith("demo: 12 isogenies on 3 cores, by best\n")
    assert re.search(rf"cost +{report['cost']}\n +lower bound +{report['lower_bound']} ", text)
    assert "this plan is optimal" in plan("--set", "cores=1")


@pytest.mark.parametrize("vector", [1, 8])
def test_real_costs_are_the_ones_that_build_uses(plan, capsys, vector):
    settings = ("--set", f"vector={vector}", "--set", "points=3")
    report = plan("--json", *settings, spec="sqisign248")
    assert main(["build", "sqisign248", "--json", *settings]) == 0
    widest = next(iter(json.loads(capsys.readouterr().out)["libraries"][0]["backends"].values()))
    assert 0 < widest["costs"].pop("codomain") < widest["costs"]["construct"]
    assert (report["leaves"], report["costs"]) == (124, widest["costs"])
    costs = CostModel(**widest["costs"] | {"eval": tuple(widest["costs"]["eval"])})
    assert report["cost"] == plan_chain(124, costs, points=3).cost


def test_costs_come_back_in_the_unit_of_the_spec(plan):
    built_in, scaled = plan("--json", spec="p434_3"), plan("--json", "--set", "costs.mul=0.5", spec="p434_3")
    assert scaled["costs"]["mul"] == 0.5
    assert scaled["cost"] == pytest.approx(built_in["cost"] * 0.5 / built_in["costs"]["mul"])


def test_an_n_way_list_needs_no_prime(plan):
    report = plan("--json", "--set", "costs.eval=[1.7, 1.7, 1.7]", "--set", "cores=1")
    assert report["cost"] == plan("--json", "--method", "pcp")["cost"]


def test_several_blocks(plan):
    Path("two.isog").write_text(SPEC + SPEC.replace("demo", "other").replace("12", "1"))
    reports = plan("--json", "--svg", "two.svg", spec="two.isog")
    assert [(report["name"], report["leaves"]) for report in reports] == [("demo", 12), ("other", 1)]
    assert "other: 1 isogeny" in Path("two.svg").read_text()


@pytest.mark.parametrize("e", [2, 12, 186])
def test_the_c_table_drives_sikes_loop_at_the_serial_cost(plan, e):
    declared = re.fullmatch(
        r"const unsigned int demo_strategy\[(\d+)\] = \{([\d,\s]+)\};\n",
        plan("--emit", "c", "--set", f"e={e}"),
    )
    table = [int(entry) for entry in declared[2].split(",")]
    assert int(declared[1]) == len(table) == e - 1
    assert plan("--emit", "c", "--set", f"e={e}", "--json")["strategy"] == table
    stack, height, cost = [], 0, 0
    for row in range(1, e):
        while height < e - row:
            stack.append(height)
            cost += 2.5 * table[0]
            height += table.pop(0)
        assert height == e - row
        cost += 1.7 * len(stack)
        height = stack.pop()
    assert not table
    assert cost == pytest.approx(plan("--json", "--method", "serial", "--set", f"e={e}")["cost"])


def test_the_picture_is_svg_and_repeatable(plan):
    for name in ("a.svg", "b.svg"):
        plan("--svg", name)
    texts = {element.text for element in ElementTree.parse("a.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert {"Strategy", "Schedule", "core"} <= texts
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("demo.isog --method fastest", "invalid choice"),
        ("demo.isog --effort 0", "above 0"),
        ("demo.isog --effort nan", "above 0"),
        ("demo.isog --effort 1e999999999", "at most 1000"),
        ("demo.isog --svg demo.isog", "does not end in .svg"),
        ("demo.isog --svg missing/plan.svg", "is not a directory"),
        ("demo.isog --svg folder.svg --method serial", "cannot write folder.svg"),
        ("demo.isog --emit c --method hu", "serial strategy only"),
        ("demo.isog --emit c --set e=1", "needs no strategy table"),
        ("demo.isog --method q-learning --set e=513 --svg plan.svg", "at most 512"),
        ("bare.isog", "bare.isog:1:"),
    ],
)
def test_bad_input(capsys, arguments, complaint):
    Path("bare.isog").write_text("chain bare { ell = 3  e = 5  costs { mul = 1 } }")
    Path("folder.svg").mkdir()
    try:
        status = main(["plan", *arguments.split()])
    except SystemExit as stop:
        status = stop.code
    output = capsys.readouterr()
    assert (status, output.out) == (2, "")
    assert complaint in output.err
    assert sorted(os.listdir()) == ["bare.isog", "demo.isog", "folder.svg"]


def test_a_terminal_sees_progress_and_standard_output_does_not():
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    program = "import isogc.commands.plan_chain as p, isogc.cli as c; p._QUIET_SECONDS = 0; c.main()"
    command = [sys.executable, "-c", program, "plan", "demo.isog", "--json", "--method", "ccp"]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, check=True)
    assert json.loads(result.stdout)["method"] == "ccp"
    os.write(terminal, b"end")
    assert b"demo: ccp" in os.read(reader, 4096)
    os.close(terminal)
    os.close(reader)
