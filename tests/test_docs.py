"""The manual's specs, command lines, C programs and links agree with the product."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.workshop import STRICT, installed

from isogc.cli import _parser, main
from isogc.frontend import load_specs, parse_specs
from isogc.frontend.checker import KINDS

ROOT = Path(__file__).resolve().parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
FENCE = re.compile(r"^```\w*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SPEC = rf"(?ms)^(?:{'|'.join(KINDS)}) \w+ \{{.*?\}}$"
COMMAND = r"(?m)(?:^|\$ |bin/|/\* )isogc ([a-z]+ (?![A-Z[-]).+)"  # not synopses, nor `isogc build --dump`
SYNOPSIS = r"(?m)^isogc (\w+) (?:SPEC|\[)(.*(?:\n +\[.*)*)"
PROGRAM = r'(?ms)^(#include "(\w+)\.h".*?^\}$)'
TOYS = {"csidh": "primes = [3, 5, 7]  bounds = 1", "ctidh": "primes = [3, 5, 7]  batches = [3]  bounds = 1"}


def code(page):
    """Its fenced blocks, then its inline spans, one to a line."""
    spans = re.findall(r"`([^`]+)`", FENCE.sub("", PAGES[page]))
    return "\n".join([*FENCE.findall(PAGES[page]), *spans])


def each(pattern):
    found = [(page.name, match) for page in sorted(PAGES) for match in re.findall(pattern, code(page))]
    assert found, f"nothing in the manual matches {pattern}"
    return [pytest.param(match, id=name) for name, match in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", PAGES[page]))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("text", each(SPEC))
def test_a_spec_is_valid(text):
    (spec,) = parse_specs(text, need_prime="costs" not in text)  # `plan` takes costs in place of p
    assert spec.name == text.split()[1]


@pytest.mark.parametrize("line", each(COMMAND))
def test_a_command_line_is_accepted(line):
    arguments = _parser().parse_args(shlex.split(re.split(r"[>&|#]", line)[0]))
    sources = getattr(arguments, "spec", None) or getattr(arguments, "name", [])
    for source in [sources] if isinstance(sources, str) else sources:
        assert source.endswith(".isog") or load_specs(source, getattr(arguments, "overrides", ()))


@pytest.mark.parametrize("synopsis", each(SYNOPSIS))
def test_a_synopsis_has_only_real_options(synopsis, capsys):
    command, options = synopsis
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert set(re.findall(r"--[\w-]+", options)) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


@pytest.mark.parametrize("program", each(PROGRAM))
def test_a_c_program_compiles(program, tmp_path):
    """Against a toy with the preset's name, whose header differs only in its numbers."""
    text, name = program
    kind = load_specs(name)[0].kind
    (tmp_path / "toy.isog").write_text(f"{kind} {name} {{ {TOYS[kind]}  vector = 1 }}")
    assert main(["build", str(tmp_path / "toy.isog"), "-o", str(tmp_path)]) == 0
    command = [installed("cc", "gcc", "clang"), *STRICT, "-fsyntax-only", "-I", tmp_path, "-xc", "-"]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", PAGES[page])):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[ROOT / "README.md"])
    assert set(listed) == {page.name for page in PAGES} - {"README.md"}
