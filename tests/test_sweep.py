"""The sweep runs in pieces, and ranks all that it has."""

import json

import sweep


def test_a_piece_joins_the_earlier_ones_and_the_worst_comes_first(tmp_path, capsys):
    earlier = {"preset/p434_4": [{"label": "made up", "times_limit": 10**6}]}
    (path := tmp_path / "results.json").write_text(json.dumps(earlier))
    sweep.main([str(path), "preset/p434_4", "prime/64/generic/fp2/short"])
    heading, worst, *others = capsys.readouterr().out.strip().splitlines()
    assert "limit" in heading and worst.endswith("preset/p434_4: made up")
    assert any(line.endswith("prime/64/generic/fp2/short: swept on scalar, 1 core") for line in others)
    assert list(json.loads(path.read_text())) == ["preset/p434_4", "prime/64/generic/fp2/short"]
