"""From samples to figures, on made-up samples."""

import pytest

from isogc.tools.summary import comparison, timing
from isogc.tools.timers import Budget, Sample, Series, audition, noise, take_turns

ROW = {"cores": 1, "multiplies": 4000, "expected_multiplies": None}


def test_a_row_has_medians_and_compares_with_the_multiplier_and_the_peer():
    calls = [Sample(1000, 3000), Sample(90000, 270000), Sample(990, 2970)]
    row = timing(ROW, calls, calls, [Sample(0.2, 0.5), Sample(0.2, 0.5), Sample(9, 27)])
    assert (row["cycles"], row["microseconds"], row["limit_cycles"], row["times_limit"]) == (
        3000,
        1,
        2000,
        1.5,
    )
    assert timing(ROW, calls, calls, [])["times_limit"] is None
    assert comparison(row, [Sample(2500, 7500)]) == {"peer_cycles": 7500, "speedup": 2.5}


def test_a_fallback_to_one_core_is_not_the_teams_time():
    team, alone = ROW | {"cores": 2}, [Sample(1000, 3000)] * 2
    row = timing(team, [*alone, Sample(700, 2000, cores=2)], alone, [Sample(0.2, 0.5)])
    assert (row["cycles"], row["gain"], row["limit_cycles"]) == (2000, 1.5, 1000)
    assert (row["samples"], row["fallbacks"], row["note"]) == (1, 2, "2 of 3 samples fell back to one core")
    nothing = timing(team, alone, alone, [])
    assert (nothing["cycles"], nothing["gain"]) == (None, None)


def test_noise_shrinks_with_the_samples_and_ignores_outliers():
    samples = [Sample(1, cycles) for cycles in (98, 99, 100, 101, 102)]
    assert noise(samples * 16) == pytest.approx(noise(samples * 4) / 2)
    assert noise([*samples * 4, Sample(1, 1), Sample(1, 10**6)]) < 2 * noise(samples * 4)
    assert noise(samples[:2]) is None


def test_the_fastest_copy_is_chosen_even_if_it_starts_cold():
    cycles = {"slow": [120] * 5, "cold": [500, 100, 101, 100, 100], "broken": [None] * 5}

    def measure(copy):
        return (each := cycles[copy].pop(0)) and Sample(each, each)

    assert audition(list(cycles), measure) == ("cold", Sample(100, 100))


@pytest.mark.parametrize(("budget", "turns"), [(Budget(0), "ababb"), (Budget(0, samples=1), "ab")])
def test_series_take_turns_until_each_has_enough(budget, turns):
    taken = []
    take_turns(
        [Series(lambda: taken.append("a"), fewest=2), Series(lambda: taken.append("b"), fewest=3)], budget
    )
    assert "".join(taken) == turns
