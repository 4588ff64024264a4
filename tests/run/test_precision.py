"""--precision, and the values and types of the coordinates in the results."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import CASES, get_result, make_hits, read_csv, run_command, select_event, to_ints, write_csv

CLUE = "clue in.csv --dc 1 --kappa 9"
UNIX_TIME = 1.7e9


def write_events(offsets):
    """Writes the same hits at each x offset. 0.1 makes them inexact in float32."""
    hits = make_hits()
    events = np.repeat(list(offsets), 150)
    x = np.concatenate([hits["x"] + offset + 0.1 for offset in offsets.values()])
    write_csv("in.csv", event=events, x=x, **{name: np.tile(hits[name], len(offsets)) for name in ("y", "weight")})
    return x


def test_precision_auto_gives_each_event_the_result_that_it_has_alone():
    offsets = {0: 0, 1: UNIX_TIME, 2: UNIX_TIME, 3: 0}
    x = write_events(offsets)
    table = get_result(f"{CLUE} --clusters c.csv --report r.json --repeat 2 --device 0 --compare 0")
    clusters = read_csv("c.csv")
    assert [float(value) for value in table["x"]] == x.tolist()
    report = json.loads(Path("r.json").read_text())
    assert (report["parameters"]["precision"], report["counts"]["double_precision_events"]) == ("auto", 2)
    for event, precision in (3, "single"), (1, "double"):
        write_events({event: offsets[event]})
        alone = get_result(f"{CLUE} --clusters c.csv --precision {precision}")
        assert select_event(table, event) == select_event(alone, event)
        assert select_event(clusters, event) == select_event(read_csv("c.csv"), event)


def test_precision_double_at_a_large_offset_gives_the_clusters_at_the_origin():
    hits = make_hits()
    x = np.concatenate([hits["x"], hits["x"] + UNIX_TIME])
    y, weight = np.tile(hits["y"], 2).astype(np.float32), np.tile(hits["weight"], 2)
    np.savez("in.npz", event=np.repeat([0, 1], 150), x=x, y=y, weight=weight)
    assert (
        "double precision in 1 of 2" in run_command("clue in.npz --dc 1 --kappa 9 -o out.npz --clusters c.npz").stderr
    )
    table, clusters = np.load("out.npz"), np.load("c.npz")
    assert (table["x"].tolist(), table["y"].dtype) == (x.tolist(), np.float32)
    for name in "rho", "delta", "clusterId":
        assert np.array_equal(*np.split(table[name], 2))
    at_origin, at_offset = np.split(clusters["x"], 2)
    assert clusters["x"].dtype == np.float64
    assert len(at_origin) > 1
    assert at_offset - UNIX_TIME == pytest.approx(at_origin, abs=1e-5)


def test_precision_single_rounds_the_coordinates_but_writes_them_as_read():
    table = get_result(f"clue '{CASES}/unix_time.csv' --dc 3 --kappa 1 --precision single")
    assert (to_ints(table["clusterId"]), to_ints(table["x"])[-1]) == ([0] * 4, 1700000031)


def test_binary_result_has_float32_coordinates_only_if_they_are_exact():
    write_csv("in.csv", x=[0.5, 3], y=[0.1, 3])
    run_command(f"{CLUE} -o out.npz")
    table = np.load("out.npz")
    assert (table["x"].dtype, table["y"].tolist()) == (np.float32, [0.1, 3])


def test_precision_auto_without_fp64_is_an_error_that_names_the_cause():
    line = f"clue '{CASES}/unix_time.csv' --dc 3 --kappa 1"
    message = run_command(line, 1, env={"HGCLUE_ASSUME": "no-fp64"}).stderr
    assert "cl_khr_fp64" in message
    assert "--precision single" in message
