"""The command line, `build` and `presets`, as a user meets them."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from isogc import __version__
from isogc.cli import main
from isogc.frontend import preset_names

GENERATED = Path(__file__).parent.parent / "generated"

TOY = "chain toy {\n  p = 2^4 * 3^3 - 1\n  ell = 3\n  e = 3\n  vector = 1\n}\n"
TOY_FILES = ["toy.c", "toy.h", "toy.json"]


@pytest.fixture(autouse=True)
def in_a_directory_with_the_toy_spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.isog").write_text(TOY)


def run_isogc(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    command = [sys.executable, "-m", "isogc", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


def contents(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def test_version():
    assert run_isogc("--version").stdout == f"isogc {__version__}\n"


def test_no_command_shows_the_usage():
    result = run_isogc()
    assert (result.returncode, result.stdout) == (2, "")
    assert "usage: isogc" in result.stderr


def test_start_up_imports_nothing_heavy():
    program = "import sys, isogc.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"lark", "jinja2", "numpy", "ortools", "matplotlib"} & set(modules)


def test_a_closed_pipe_is_not_an_error_message():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = run_isogc("presets", stdout=write_end)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, "")


def test_presets_are_listed(capsys):
    assert main(["presets"]) == 0
    assert tuple(line.split()[0] for line in capsys.readouterr().out.splitlines()) == preset_names()
    assert main(["presets", "--json"]) == 0
    assert tuple(preset["name"] for preset in json.loads(capsys.readouterr().out)) == preset_names()


def test_a_preset_is_printed(capsys):
    assert main(["presets", "P751_4"]) == 0
    assert "chain p751_4 {" in capsys.readouterr().out


def test_an_unknown_preset_is_bad_input(capsys):
    assert main(["presets", "p751"]) == 2
    assert "did you mean 'p751_" in capsys.readouterr().err


def test_build_writes_ordinary_files():
    result = run_isogc("build", "toy.isog", "-o", "new/out dir", umask=0o022)
    assert result.returncode == 0, result.stderr
    files = contents("new/out dir")
    assert sorted(files) == TOY_FILES
    assert not any(b"\r" in data for data in files.values())
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("new/out dir").iterdir()} == {0o644}


def test_build_needs_no_compiler_and_gives_the_same_bytes():
    for seed in "12":
        environment = {**os.environ, "PATH": "", "PYTHONHASHSEED": seed}
        assert (
            run_isogc("build", "toy.isog", "--set", "vector=8", "-o", seed, env=environment).returncode == 0
        )
    assert contents("1") == contents("2")


def test_the_way_a_spec_is_saved_does_not_change_the_output():
    restyled = "# Vélu */\n" + TOY.replace("chain", "CHAIN").replace("ell", "ℓ").replace("  ", "\t")
    Path("odd *").mkdir()
    Path("odd */é.isog").write_text(restyled.replace("^", " ** "), encoding="utf-8-sig", newline="\r\n")
    assert main(["build", "toy.isog", "-o", "plain"]) == 0
    assert main(["build", "odd */é.isog", "-o", "restyled"]) == 0
    assert contents("plain") == contents("restyled")


def test_each_block_becomes_a_library(capsys):
    Path("two.isog").write_text(TOY + TOY.replace("toy", "other"))
    assert main(["build", "two.isog", "-o", "out", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert sorted(printed["files"]) == sorted(str(path) for path in Path("out").iterdir())
    assert printed["libraries"] == [json.loads(contents("out")[name]) for name in ("toy.json", "other.json")]


def test_dump_is_text_or_part_of_the_json(capsys):
    assert main(["build", "toy.isog", "--dump"]) == 0
    text = capsys.readouterr().out
    assert main(["build", "toy.isog", "--dump", "--json"]) == 0
    (dump,) = json.loads(capsys.readouterr().out)["dump"]
    assert dump.strip() == text.strip() != ""


def test_build_replaces_its_own_output():
    assert main(["build", "toy.isog", "-o", "out"]) == 0
    assert main(["build", "toy.isog", "-o", "out", "--set", "points=2"]) == 0
    replaced = contents("out")
    assert main(["build", "toy.isog", "-o", "fresh", "--set", "points=2"]) == 0
    assert replaced == contents("fresh")


@pytest.mark.parametrize(
    ("name", "data"),
    [("toy.c", b"int mine;"), ("toy.h", b"\xff"), ("toy.json", b'{"generator": "me"}'), ("toy.json", b"[")],
)
def test_build_keeps_files_that_it_did_not_generate(capsys, name, data):
    Path("out").mkdir()
    Path("out", name).write_bytes(data)
    assert main(["build", "toy.isog", "-o", "out"]) == 2
    assert f"{name} exists" in capsys.readouterr().err
    assert contents("out") == {name: data}


def test_a_mistake_in_a_later_block_writes_nothing():
    Path("two.isog").write_text(TOY + "chain other {\n  core = 2\n}\n")
    result = run_isogc("build", "two.isog", "-o", "out", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == "two.isog:8:3: error: unknown setting 'core'\n  hint: did you mean 'cores'?\n"
    assert not Path("out").exists()


def test_the_output_directory_may_not_be_a_file(capsys):
    assert main(["build", "toy.isog", "-o", "toy.isog"]) == 2
    assert "cannot write to toy.isog" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "No space left on device"), 2)]
)
def test_a_failed_write_leaves_earlier_output_whole(monkeypatch, failure, status):
    assert main(["build", "toy.isog", "-o", "out"]) == 0
    before = contents("out")
    write_text = Path.write_text

    def fail_within_the_header(path, text, **options):
        if "#ifndef TOY_H" in text:
            write_text(path, text[:10])
            raise failure
        return write_text(path, text, **options)

    monkeypatch.setattr(Path, "write_text", fail_within_the_header)
    assert main(["build", "toy.isog", "-o", "out", "--set", "points=2"]) == status
    assert contents("out") == before


@pytest.mark.parametrize("preset", ["p751_4", "p434_3", "sqisign248"])
def test_the_committed_output_is_fresh(preset):
    assert main(["build", preset, "-o", "out"]) == 0
    committed = contents(GENERATED)
    stale = [name for name, data in contents("out").items() if committed.get(name) != data]
    assert not stale, "run `make generated`"
