"""The pixels subcommand."""

from pathlib import Path

import pytest
from command import assert_rejected, get_result, read_csv, run_command, select_event, to_ints, write_csv

HOLE = 65534
EXAMPLE = {
    "module": [HOLE, 100, 100, HOLE, 100, 100, 100, 100, 100, 3, 3, 3, 3],
    "x": [0, 5, 10, 0, 11, 30, 31, 31, 32, 17, 18, 159, 159],
    "y": [0, 5, 20, 0, 21, 7, 7, 7, 7, 2, 2, 415, 415],
    "adc": [0, 3000, 2500, 0, 1500, 5000, 900, 800, 4500, 1200, 800, 9000, 100],
}
CLUS = [-1, -3, 0, -1, 0, 1, -2, -2, 2, 0, 0, -2, -2]


@pytest.mark.parametrize(
    ("options", "clus"),
    [
        ("", CLUS),
        ("--threshold 3000", [-1, 0, 1, -1, 1, 2, -2, -2, 3, -3, -3, -2, -2]),
        ("--threshold 4600 --layer1-threshold 0", [-1, -3, -3, -1, -3, 0, -2, -2, -3, 0, 0, -2, -2]),
        ("--layer1-modules 101", [-1, 0, 1, -1, 1, 2, -2, -2, 3, 0, 0, -2, -2]),
        ("--thresholds t.csv", [-1, -3, -3, -1, -3, 0, -2, -2, -3, 0, 0, -2, -2]),
        ("--duplicates keep", [-1, -3, 0, -1, 0, 1, 1, 1, 1, 0, 0, 1, 1]),
        ("--preset phase2", [-1, -3, 0, -1, 0, 1, 1, 1, 1, -3, -3, 0, 0]),
        ("--morphing", [-1, -3, 0, -1, 0, 1, -2, -2, 1, 0, 0, -2, -2]),
        ("--morph-modules 0,99-100", [-1, -3, 0, -1, 0, 1, -2, -2, 1, 0, 0, -2, -2]),
        ("--morph-modules 0-99", CLUS),
    ],
)
def test_pixels_options_change_the_labels(options, clus):
    write_csv("in.csv", **EXAMPLE)
    write_csv("t.csv", module=[100], threshold=[5000])
    table = get_result(f"pixels in.csv {options}")
    assert {name: to_ints(column) for name, column in table.items()} == EXAMPLE | {"clus": clus}


def test_pixels_cluster_table_and_summary_match_the_example():
    write_csv("in.csv", **EXAMPLE)
    summary = run_command("pixels in.csv --clusters c.csv").stderr
    assert "digis: 13, clusters: 4, duplicates: 4, below threshold: 1, holes: 2" in summary
    assert Path("c.csv").read_text().splitlines() == [
        "module,clus,size,charge,x,y,min_x,max_x,min_y,max_y",
        "3,0,2,2000,17.4,2,17,18,2,2",
        "100,0,2,4000,10.375,20.375,10,11,20,21",
        "100,1,1,5000,30,7,30,30,7,7",
        "100,2,1,4500,32,7,32,32,7,7",
    ]


def test_pixels_events_have_independent_results():
    write_csv("a.csv", module=[3], x=[17], y=[2], adc=[9000])
    write_csv("empty.csv", module=[], x=[], y=[], adc=[])
    write_csv("b.csv", **EXAMPLE)
    run_command("pixels b.csv --clusters alone.csv")
    assert to_ints(get_result("pixels a.csv empty.csv b.csv --clusters c.csv")["clus"]) == [0, *CLUS]
    assert select_event(read_csv("c.csv"), 2) == read_csv("alone.csv")


def test_pixels_outside_the_detector_name_the_option():
    text = "event,Det,row,col,adc\n0,0,0,0,9000\n1,0,0,0,9000\n1,2000,1353,433,9000\n"
    line = "pixels - -o out.csv --column module=det --column x=row --column y=col"
    assert_rejected(f"{line} --rows 1354 --columns 434", 1, "line 4: column Det", "2000", "--modules", stdin=text)
    assert_rejected(f"{line} --modules 2001 --columns 434", 1, "line 4: column row", "1353", "--rows", stdin=text)
    assert_rejected(f"{line} --modules 2001 --rows 1354", 1, "line 4: column col", "433", "--columns", stdin=text)
    run_command(f"{line} --modules 2001 --rows 1354 --columns 434", stdin=text)
    assert to_ints(read_csv("out.csv")["clus"]) == [0, 0, 0]


@pytest.mark.parametrize(("modules", "cause"), [([1, 1], "is 1 again"), ([1, 1856], "is 1856")])
def test_pixels_invalid_threshold_table_is_rejected(modules, cause):
    write_csv("in.csv", **EXAMPLE)
    write_csv("t.csv", module=modules, threshold=[5, 6])
    assert_rejected("pixels in.csv --thresholds t.csv", 1, f"t.csv: line 3: column module {cause}")


ACTS_HEADER = "event_id,geometry_id,channel0,channel1,value\n"


def test_pixels_acts_ids_are_mapped_in_each_event_and_written_back():
    low, high = 2**60 + 1, 2**64 - 1
    rows = [(5, high, 1, 1, 0.25), (5, low, 1, 1, 0.5), (5, high, 1, 2, 0.125), (5, low, 1, 1, 0.5), (6, high, 9, 9, 1)]
    text = ACTS_HEADER + "".join(",".join(map(str, row)) + "\n" for row in rows)
    output = run_command("pixels - --charge-scale 1000 --clusters c.csv", stdin=text).stdout
    assert output.splitlines() == [
        "event,geometry_id,channel0,channel1,value,clus",
        *(f"{line},0" for line in text.splitlines()[1:]),
    ]
    clusters = read_csv("c.csv")
    assert (to_ints(clusters["geometry_id"]), to_ints(clusters["charge"])) == ([low, high, high], [1000, 375, 1000])


@pytest.mark.parametrize(
    ("row", "options", "status", "parts"),
    [
        ("1,1,0.25", "", 1, ["line 3: column value is 0.25", "--charge-scale"]),
        ("1,1,0.5", "--charge-scale 200000", 1, ["line 3: column value is 0.5", "--charge-scale 200000"]),
        ("1,1,-1", "", 1, ["line 3: column value is -1"]),
        ("335,1,1", "", 1, ["line 3: column channel0", "335", "--rows"]),
        ("1,1,1", "--modules 1", 1, ["2 distinct ids", "--modules is 1"]),
        ("1,1,1", "--layer1-threshold 5", 2, ["--layer1-threshold requires module indices"]),
    ],
)
def test_pixels_acts_invalid_input_names_the_option(row, options, status, parts):
    assert_rejected(f"pixels - -o out.csv {options}", status, *parts, stdin=f"{ACTS_HEADER}0,7,0,0,0\n0,8,{row}\n")


def test_pixels_all_clusters_below_threshold_names_the_options():
    assert "lower --threshold" in run_command("pixels -", stdin="module,x,y,adc\n0,0,0,5\n").stderr
