"""The strips subcommand."""

import numpy as np
import pytest
from command import assert_rejected, get_result, run_command, select_event, to_bits, to_ints, write_csv

DETID = 4_000_000_001
DIGIS = {9: 7, 10: 8, 11: 40, 12: 11, 13: 30, 20: 50, 22: 35, 40: 12, 50: 11, 51: 11}
DIGIS |= {127: 240, 128: 255, 129: 60, 200: 30}
STRIPS = "strips in.csv --conditions c.csv"


def make_conditions():
    """Returns the rows of an unused module, then those of the module of the digis."""
    strip = np.tile(np.arange(512), 2)
    used = np.arange(1024) >= 512
    return {
        "detid": np.where(used, DETID, 7),
        "strip": strip,
        "raw_noise": np.where(used, 43, 400),
        "gain": np.where(used, np.where(strip < 128, 0.9, 1.2), 2),
        "bad": (used & (strip == 21)).astype(int),
    }


def write_digis(name, digis):
    write_csv(name, detid=[DETID] * len(digis), strip=digis.keys(), adc=digis.values())


@pytest.fixture(autouse=True)
def write_example(enter_empty_directory):
    write_digis("in.csv", DIGIS)
    write_csv("c.csv", **make_conditions())


@pytest.mark.parametrize("order", [np.arange(1024), np.random.default_rng(0).permutation(1024)])
def test_strips_example_gives_the_expected_clusters(order):
    write_csv("c.csv", **{name: column[order] for name, column in make_conditions().items()})
    table = get_result(STRIPS)
    assert to_bits(table.pop("barycenter")) == [0x414343EB, 0x41AA9184, 0x43002294, 0x43488000]
    assert table == {
        "detid": [str(DETID)] * 4,
        "first_strip": ["10", "20", "127", "200"],
        "size": ["4", "3", "3", "1"],
        "charge": ["98", "95", "559", "25"],
        "adcs": ["9 44 12 33", "56 0 39", "254 255 50", "25"],
    }


@pytest.mark.parametrize(
    ("options", "first_strips"),
    [
        ("--channel-threshold 1.5", [9, 20, 127, 200]),
        ("--seed-threshold 10", [20, 127]),
        ("--cluster-threshold 2", [10, 20, 40, 127, 200]),
        ("--min-good-charge 1620", [10, 20, 127]),
        ("--max-sequential-holes 6", [10, 127, 200]),
        ("--max-sequential-bad 0", [10, 20, 22, 127, 200]),
        ("--max-sequential-bad 0 --max-adjacent-bad 1", [10, 20, 21, 127, 200]),
        ("--max-cluster-size 3", [20, 127, 200]),
    ],
)
def test_strips_options_change_the_clusters(options, first_strips):
    assert to_ints(get_result(f"{STRIPS} {options}")["first_strip"]) == first_strips


def test_strips_keep_rejected_lists_the_candidates():
    table = get_result(f"{STRIPS} --keep-rejected")
    assert (to_ints(table["first_strip"]), to_ints(table["true_cluster"])) == ([10, 20, 40, 127, 200], [1, 1, 0, 1, 1])
    assert table["adcs"][3:] == ["254 255 50", "25"]


def test_strips_apv_shot_is_subtracted():
    write_digis("in.csv", dict.fromkeys(range(256, 356), 50) | {300: 110})
    assert get_result(STRIPS)["size"] == ["100"]
    assert get_result(f"{STRIPS} --remove-apv-shots")["adcs"] == ["50"]


def test_strips_thickness_scales_the_charge_cut():
    write_csv("c.csv", **make_conditions(), thickness=[0.029] * 512 + [0.047] * 512)
    assert to_ints(get_result(f"{STRIPS} --min-good-charge 2050")["first_strip"]) == [10, 127]


def test_strips_digis_of_unknown_modules_are_counted():
    write_csv("a.csv", detid=[DETID, 5], strip=[3, 3], adc=[90, 90])
    process = run_command("strips a.csv in.csv --conditions c.csv --repeat 2")
    assert "digis without conditions: 1\n" in process.stderr
    table = get_result("strips a.csv in.csv --conditions c.csv")
    assert select_event(table, 0)["adcs"] == ["100"]
    assert select_event(table, 1) == get_result(STRIPS)


def test_strips_without_any_matching_conditions_are_rejected():
    write_csv("in.csv", detid=[5, 5], strip=[3, 4], adc=[90, 0])
    assert_rejected(f"{STRIPS} -o out.csv", 1, "--conditions c.csv has no row for the detid of any digi", "5")


@pytest.mark.parametrize(
    ("strip", "adc", "cause"), [(3, 9, "strip is repeated"), (512, 9, "strip is"), (4, 256, "adc")]
)
def test_strips_invalid_digi_is_reported(strip, adc, cause):
    write_csv("b.csv", detid=[DETID] * 2, strip=[3, strip], adc=[90, adc])
    assert_rejected("strips in.csv b.csv --conditions c.csv -o out.csv", 1, f"b.csv: line 3: column {cause}")


@pytest.mark.parametrize(
    ("column", "rows", "value", "message"),
    [
        ("raw_noise", 700, 512, "line 702: column raw_noise is 512"),
        ("gain", slice(640, 768), 0, "line 642: column gain is 0"),
        ("gain", 700, 1, "line 702: column gain is 1, but must be the same"),
        ("gain", 700, np.nan, "line 702: column gain is nan"),
        ("thickness", slice(512, None), -1, "line 514: column thickness is -1"),
        ("thickness", 700, 1, "line 702: column thickness is 1, but must be the same"),
        ("strip", 700, 3, "line 702: column strip is 3 again"),
        ("strip", 700, 512, "line 702: column strip is 512, but"),
        ("bad", 700, 2, "line 702: column bad"),
    ],
)
def test_strips_invalid_conditions_are_reported(column, rows, value, message):
    table = make_conditions() | {"thickness": np.full(1024, 0.029)}
    table[column][rows] = value
    write_csv("c.csv", **table)
    assert_rejected(f"{STRIPS} -o out.csv", 1, f"c.csv: {message}")


def test_strips_conditions_of_many_blocks_in_any_order_give_same_result():
    write_csv("in.csv", detid=np.repeat(np.arange(70), 300), strip=np.tile(np.arange(300), 70), adc=[9, 90, 30] * 7000)
    rows = np.arange(70 * 300)
    table = {"detid": rows // 300, "strip": rows % 300, "raw_noise": 20 + rows % 97, "bad": rows % 41 == 0}
    table["gain"] = 1 + table["detid"] / 100 + table["strip"] // 128 / 10
    results = []
    for order in (rows, np.roll(rows, 1000), rows[::-1]):
        np.savez("c.npz", **{name: values[order] for name, values in table.items()})
        results.append(get_result("strips in.csv --conditions c.npz"))
    assert len(results[0]["size"]) > 1000
    assert results[0] == results[1] == results[2]


def test_strips_conditions_with_an_event_column_are_rejected():
    write_csv("c.csv", **make_conditions(), event=[0] * 1024)
    assert_rejected(STRIPS, 1, "c.csv has an event column")
