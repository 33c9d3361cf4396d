"""isogc vectors: what it prints is what the generated code takes and gives."""

import json

import pytest
from support.toys import TOYS, run_command

import isogc


def python_value(value):
    if isinstance(value, list):
        return tuple(map(python_value, value))
    if isinstance(value, str):
        return int(value, 16) if value.startswith("0x") else bytes.fromhex(value)
    return value


@pytest.mark.parametrize("kind", TOYS)
def test_the_library_agrees_with_its_vectors(tmp_path, kind):
    status, output, errors = run_command(tmp_path, "vectors", TOYS[kind], "--count", 2)
    library, printed = isogc.load(TOYS[kind]), json.loads(output)
    assert (status, errors, int(printed["p"], 16)) == (0, "", library.p)
    assert printed["vectors"][0] != printed["vectors"][1]
    for vector in printed["vectors"]:
        name = vector["function"].removeprefix("toy").removeprefix("_") or "chain"
        inputs = {key: python_value(value) for key, value in vector["inputs"].items()}
        raw = {key: bytes.fromhex(value) for key, value in vector["input_bytes"].items()}
        if "randomness" in vector:
            if name.startswith("secret"):
                continue
            name, inputs["coins"], raw["coins"] = f"{name}_from", *[bytes.fromhex(vector["randomness"])] * 2
        outputs = python_value(list(vector["outputs"].values()))
        expected = outputs if len(outputs) > 1 else outputs[0] if outputs else True
        assert getattr(library, name)(**inputs) == getattr(library, name)(**raw) == expected


def test_output_bytes_are_the_buffers_of_the_c_function(tmp_path):
    (vector,) = json.loads(run_command(tmp_path, "vectors", TOYS["chain"]).output)["vectors"]
    re, im = python_value(vector["outputs"]["a_out"])
    assert vector["output_bytes"]["a_out"] == (re.to_bytes(2, "little") + im.to_bytes(2, "little")).hex()


def test_the_seed_alone_decides_and_no_compiler_is_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")

    def vectors(*arguments):
        return json.loads(run_command(tmp_path, "vectors", TOYS["csidh"], *arguments).output)["vectors"]

    everything = vectors("--seed", 5)
    assert [vector["function"] for vector in everything] == [
        "toy_validate",
        "toy_action",
        "toy_action_validated",
    ]
    assert vectors("--seed", 5, "--function", "action", "--count", 3)[0] == everything[1]
    assert vectors("--seed", 6) != everything


def test_several_blocks_give_a_list(tmp_path):
    text = TOYS["chain"] + TOYS["ctidh"].replace("toy", "other")
    printed = json.loads(run_command(tmp_path, "vectors", text, "--json").output)
    assert [(each["name"], each["kind"]) for each in printed] == [("toy", "chain"), ("other", "ctidh")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--function", "acton"), "did you mean 'action'"),
        (("--count", 0), "from 1 to"),
        (("--seed", "x"), "invalid"),
    ],
)
def test_bad_options_are_refused(tmp_path, arguments, message):
    status, output, errors = run_command(tmp_path, "vectors", TOYS["csidh"], *arguments)
    assert (status, output) == (2, "") and message in errors
