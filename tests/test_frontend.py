"""The .isog language: what it accepts, and how it reports what it does not."""

from fractions import Fraction

import pytest

from isogc.frontend import ChainSpec, Costs, SpecError, load_specs, parse_specs, preset_names, preset_text
from isogc.frontend.printer import spec_lines
from isogc.frontend.sources import MAX_SPEC_BYTES

TOY = "chain toy {\n  p = 2^4 * 3^3 - 1\n  ell = 3\n  e = 3\n}\n"
TOY_SPEC = ChainSpec("toy", 431, 3, 3, p_text="2^4 * 3^3 - 1")


def parse_one(text, *overrides, **options):
    (spec,) = parse_specs(text, "toy.isog", overrides, **options)
    return spec


def error_of(text, *overrides):
    with pytest.raises(SpecError) as caught:
        parse_specs(text, "toy.isog", overrides)
    return caught.value


def toy_with(line):
    """The toy spec with one more setting, on line 5."""
    return TOY.replace("}", f"  {line}\n}}")


def test_every_setting():
    spec = parse_one(
        """chain alice {
          p = 2^372 * 3^239 - 1  ell = 4  e = 186  points = 3  field = fp2  cores = 2  vector = 4
          costs { mul = 25.8  eval = [22.8, 30] construct = 0  sync = .5 }
        }"""
    )
    costs = Costs(Fraction(129, 5), (Fraction(114, 5), Fraction(30)), Fraction(0), Fraction(1, 2))
    assert spec == ChainSpec(
        "alice", 2**372 * 3**239 - 1, 4, 186, 3, "fp2", "2^372 * 3^239 - 1", cores=2, vector=4, costs=costs
    )


def test_defaults():
    spec = parse_one(TOY)
    assert (spec.points, spec.field, spec.cores, spec.vector, spec.costs) == (0, "fp2", 1, 8, None)


@pytest.mark.parametrize(
    "text",
    [
        "chain toy{p=2^4*3^3-1 ell=3 e=3}",
        "chain toy { p = 2**4 * 3**3 - 1, ℓ = 3; e = 3; };",
        "CHAIN toy { E = 3 Ell = 3 P = 2^4 * 3^3 - 1 FIELD = Fp2 }",
        "chain\ttoy\n{\n\tp = 2^4 # deux à la puissance quatre */\n\t* 3^3 - 1\n\tell\t=\t3\n\te = 3 }#",
        "chain toy { p\u00a0= 2^4 × 3^3 − 1 ell = 3 e = 3 costs {} }",
    ],
)
def test_spellings_of_one_spec(text):
    assert parse_one(text) == TOY_SPEC


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + TOY.encode(),
        f"# Vélu\n{TOY}".replace("\n", "\r\n").encode(),
        f"# Vélu\n{TOY}".replace("\n", "\r").encode(),
    ],
    ids=["bom", "crlf", "cr"],
)
def test_files_as_editors_save_them(tmp_path, data):
    path = tmp_path / "my spec é.isog"
    path.write_bytes(data)
    assert load_specs(str(path)) == (TOY_SPEC,)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2^3^2", 512),
        ("(2^3)^2", 64),
        ("10 - 3 - 2", 5),
        ("2 + 3 * 4", 14),
        ("-2^2 + 5", 1),
        ("2 * -3 + 7", 1),
        ("0X1f", 31),
        ("0x1e-5", 25),
        ("2.5E3", 2500),
        ("300e-02", 3),
        ("1_000", 1000),
        ("010", 10),
        ("3.0", 3),
        ("1^(9^999)", 1),
        pytest.param("+".join("1" * 2000), 2000, id="long sum"),
    ],
)
def test_expressions(written, value):
    assert parse_one(f"chain a {{ ell = 2 e = {written} }}", need_prime=False).e == value


@pytest.mark.parametrize(
    ("text", "place", "message", "hint"),
    [
        ("# nothing\n", "1:1", "no block", "isogc presets"),
        (TOY.replace("chain", "chian"), "1:1", "unknown kind of block", "'chain'"),
        (TOY.replace("toy ", ""), "1:7", "unexpected '{'", "needs a name"),
        (TOY.replace("}", ""), "4:8", "end of input", "'}'"),
        (TOY + "}", "6:1", "unexpected '}'", "chain NAME {"),
        (TOY.replace("  ell = 3\n", ""), "1:1", "no setting 'ell'", "add ell"),
        (TOY.replace("  p = 2^4 * 3^3 - 1\n", ""), "1:1", "no setting 'p'", "add p"),
        (TOY.replace("- 1", "- 3"), "2:7", "too small", "431"),
        (TOY.replace("- 1", "+ 3"), "2:7", "not prime", "digits"),
        (TOY.replace("- 1", ""), "2:7", "not prime", "'- 1'"),
        (TOY.replace("- 1", "+ 1"), "2:7", "1 mod 4", "3 mod 4"),
        (TOY.replace("2^4 * 3^3", "2^9689"), "2:7", "9689 bits", "9216"),
        (TOY.replace("ell = 3", "ell = 9"), "3:9", "odd prime, not 9", "one step"),
        (TOY.replace("ell = 3", "ell = 1"), "3:9", "odd prime, not 1", "one step"),
        (TOY.replace("ell = 3", "ell = 2^31 - 1"), "3:9", "too large", "2^20"),
        (TOY.replace("ell = 3", "ell = 7"), "3:9", "7^3 divides neither", "ell"),
        (TOY.replace("ell = 3", "ell = 4"), "4:7", "4^3 divides neither", "at most 2"),
        (TOY.replace("e = 3", "e = 0"), "4:7", "out of range", "1 to 4096"),
        (TOY.replace("e = 3", "e = 2.5"), "4:7", "whole number", "fraction"),
        (toy_with("core = 2"), "5:3", "unknown setting 'core'", "'cores'"),
        (toy_with("mul = 2"), "5:3", "unknown setting 'mul'", "'costs.mul'"),
        (toy_with("costs { evl = 2 }"), "5:11", "unknown setting 'costs.evl'", "'costs.eval'"),
        (toy_with("ℓ = 3"), "5:3", "'ell' is set twice", "line 3"),
        (toy_with("cores 2"), "5:9", "unexpected '2'", "KEY = VALUE"),
        (toy_with("cores ="), "6:1", "unexpected '}'", "number"),
        (toy_with("cores = (2"), "6:1", "unexpected '}'", "')'"),
        (toy_with("cores = 4 / 2"), "5:13", "unexpected '/'", "operators"),
        (toy_with("cores = 2x"), "5:11", "not a number", "0x1af"),
        (toy_with("cores = two"), "5:11", "must be a number", "expression"),
        (toy_with("cores = [2]"), "5:11", "not a list", "expression"),
        (toy_with("cores = 2^-1"), "5:13", "exponent", "whole"),
        (toy_with("cores = 257"), "5:11", "out of range", "1 to 256"),
        (toy_with("points = -1"), "5:12", "out of range", "0 to 64"),
        (toy_with("vector = 2"), "5:12", "1, 4 or 8", "avx2"),
        (toy_with("vector = avx2"), "5:12", "must be a number", "4 avx2"),
        (toy_with("field = fp").replace("ell = 3", "ell = 2"), "5:11", "needs an odd ell", "fp2"),
        (toy_with("field = fp").replace("ell = 3", "ell = 7"), "3:9", "7^3 does not divide p + 1", "ell"),
        ("chain c { p = 431 ell = 5 e = 1 field = fp }", "1:41", "does not divide p + 1", "field = fp2"),
        (toy_with("field = 2"), "5:11", "fp2 or fp", "fp2"),
        (toy_with("costs = 3"), "5:3", "group", "costs {"),
        (toy_with("costs { mul = 0 }"), "5:17", "positive", "leave"),
        (toy_with("costs { mul = 25,8 }"), "5:20", "unexpected '8'", "25.8"),
        (toy_with("costs { sync = -1 }"), "5:18", "0 or more", "leave"),
        (toy_with("costs { mul = 10^400 }"), "5:17", "above", "unit"),
        (toy_with("costs { eval = [] }"), "5:18", "empty", "at once"),
        (toy_with("costs { eval = [1, 0] }"), "5:22", "positive", "leave"),
        (toy_with("costs { eval = [1 2] }"), "5:21", "unexpected '2'", "','"),
        (toy_with("cores = 9^9^9^9"), "5:13", "12288 bits", "a^(b^c)"),
        (toy_with("cores = 2^9000 * 2^9000"), "5:11", "12288 bits", "exponents"),
        (toy_with("cores = " + "9" * 5000), "5:11", "12288 bits", "digits"),
        (toy_with("cores = " + "(" * 5000 + "1" + ")" * 5000), "5:4946", "nest", "simplify"),
        (toy_with("cores = " + "1*" * 5000 + "1"), "5:11", "longer than", "one number"),
        (TOY + TOY.replace("toy", "Toy"), "6:7", "repeats 'toy' on line 1", "letter case"),
        (TOY * 65, "321:1", "more than 64 blocks", "split"),
    ],
    ids=lambda value: value if len(value) < 30 else "spec",
)
def test_mistakes(text, place, message, hint):
    headline, hint_line = str(error_of(text)).split("\n")
    assert headline.startswith(f"toy.isog:{place}: error: ")
    assert message in headline
    assert hint_line.startswith("  hint: ")
    assert hint in hint_line


@pytest.mark.parametrize(
    "name",
    [
        *["int", "class", "main", "linux", "_toy", "2toy", "my-chain", "vélu", "../up", "a*/b", "x" * 65],
        *["memcpy", "exp", "expf64", "y0", "select", "index", "stdint", "omp_get_thread_num"],
        *["uint8_t", "size_t", "NULL", "UINT64_C", "SIZE_MAX", "isogc", "IsoGC_fp", "rt", "rt_add"],
    ],
)
def test_names_that_c_cannot_take(name):
    assert str(error_of(TOY.replace("toy", name)).position) == "toy.isog:1:7"


@pytest.mark.parametrize(
    "name", ["a", "p", "chain", "Main", "vdf128", "signature_chain", "sqisign_t", "x" * 64]
)
def test_ordinary_names(name):
    assert parse_one(TOY.replace("toy", name)).name == name


def test_torsion_on_the_twist():
    assert parse_one("chain twist { p = 431 ell = 43 e = 1 }").ell == 43


def test_the_prime_is_optional_for_planning_but_checked_when_given():
    assert parse_one("chain a { ell = 4 e = 186 }", need_prime=False).p is None
    with pytest.raises(SpecError, match="not prime"):
        parse_one("chain a { p = 435 ell = 2 e = 1 }", need_prime=False)


def test_overrides_reach_every_block_and_the_last_wins():
    text = toy_with("costs { mul = 1 eval = 2 }") + TOY.replace("toy", "other")
    first, second = parse_specs(text, "toy.isog", ["e=1", "E = 2", "costs.MUL=3"])
    assert (first.e, first.costs) == (2, Costs(mul=3, eval=(2,)))
    assert (second.e, second.costs) == (2, Costs(mul=3))


@pytest.mark.parametrize(
    ("override", "place"),
    [("", "1:1"), ("cores", "1:6"), ("core=2", "1:1"), ("cores=0", "1:7"), ("cores=2 e=1", "1:9")],
)
def test_mistakes_in_overrides_point_at_the_option(override, place):
    assert str(error_of(TOY, override).position) == f"--set:{place}"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"\xef\xbb\xbf\n# V\xe9lu\n" + TOY.encode(), ":2:4: error: the spec is not UTF-8"),
        (TOY.encode("utf-16"), ":1:1: error: the spec is not UTF-8"),
        (b"#" * (MAX_SPEC_BYTES + 1), ":1:1: error: the spec is larger than"),
    ],
    ids=["latin-1", "utf-16", "huge"],
)
def test_files_that_are_not_specs(tmp_path, data, expected):
    path = tmp_path / "bad.isog"
    path.write_bytes(data)
    with pytest.raises(SpecError, match=expected):
        load_specs(str(path))


def test_a_directory_is_not_a_spec(tmp_path):
    with pytest.raises(SpecError, match="cannot read"):
        load_specs(str(tmp_path))


def test_a_misspelt_preset_gets_a_suggestion():
    with pytest.raises(SpecError, match="did you mean 'sqisign248'"):
        load_specs("sqsign248")


@pytest.mark.parametrize("name", [name for name in preset_names() if "\nchain " in preset_text(name)])
def test_presets_use_all_their_torsion(name):
    (spec,) = load_specs(name.upper())
    assert (spec.name, spec.points) == (name, int(name.startswith("velu")))
    assert (spec.p + 1) % spec.ell**spec.e == 0 != (spec.p + 1) % spec.ell ** (spec.e + 1)
    assert parse_one(preset_text(name)) == spec


@pytest.mark.parametrize("name", preset_names())
def test_presets_survive_printing_and_any_way_of_saving(tmp_path, name):
    (spec,) = load_specs(name)
    assert parse_one("\n".join(spec_lines(spec))) == spec
    path = tmp_path / "my spec é.isog"
    shouted = preset_text(name).upper().replace(name.upper(), name).replace("  ", "\t").replace("^", " ** ")
    path.write_text(f"# Vélu’s ℓ\n{shouted}", encoding="utf-8-sig", newline="\r\n")
    assert [spec_lines(each) for each in load_specs(str(path))] == [spec_lines(spec)]


def test_limits_are_checked_in_every_block_before_any_prime():
    text = TOY.replace("- 1", "+ 3") + toy_with("cores = 10^9").replace("toy", "other")
    assert "cores = 10^9 is out of range" in str(error_of(text))
