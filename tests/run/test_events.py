"""Event keys and ranges. An event has the same result alone and in any batch."""

import contextlib
import os
import pty
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from command import (
    PROGRAM,
    assert_rejected,
    drop_columns,
    get_result,
    make_hits,
    read_csv,
    run_command,
    select_event,
    to_ints,
    write_csv,
)

PARAMETERS = "--dc 1 --kappa 9 --clusters c.npz"


def join_events(events):
    ids = np.concatenate([np.full(len(hits["x"]), number) for number, hits in events.items()])
    return {"event": ids} | {name: np.concatenate([e[name] for e in events.values()]) for name in ("x", "y", "weight")}


def cluster_alone(hits):
    write_csv("alone.csv", **join_events({0: hits}))
    table = get_result("clue alone.csv --dc 1 --kappa 9 --clusters alone_clusters.csv")
    return select_event(table, 0), select_event(read_csv("alone_clusters.csv"), 0)


def test_event_column_gives_each_event_its_own_result():
    events = {9000000000: make_hits(seed=1), -3: make_hits(1), 4: make_hits(seed=2)}
    write_csv("in.csv", **join_events(events))
    table = get_result("clue in.csv --dc 1 --kappa 9 --clusters c.csv")
    for number, hits in events.items():
        assert (select_event(table, number), select_event(read_csv("c.csv"), number)) == cluster_alone(hits)


def test_files_without_an_event_column_are_one_event_each():
    first, last = make_hits(seed=1), make_hits(seed=2)
    write_csv("a.csv", **first, note=[0.5] * 150)
    write_csv("empty.csv", x=[], y=[], weight=[], note=[])
    np.savez("b.npz", note=np.arange(150), **last)
    files = "a.csv empty.csv b.npz --dc 1 --kappa 9 --clusters c.csv"
    table = get_result(f"clue {files}")
    assert table["note"] == ["0.5"] * 150 + [str(i) for i in range(150)]
    for number, hits in (0, first), (2, last):
        assert (
            drop_columns(select_event(table, number), "note"),
            select_event(read_csv("c.csv"), number),
        ) == cluster_alone(hits)
    assert get_result(f"clue {files} --events 1:2")["event"] == ["2"] * 150
    assert get_result(f"clue {files} --events 0:1")["event"] == ["0"] * 150


def test_raw_files_with_equal_ids_require_renumbering():
    with open("raw.bin", "wb") as file:
        for count in 2, 1:
            file.write(np.uint32(count).tobytes() + np.ones((count, 4), np.float32).tobytes())
    assert_rejected(
        f"clue raw.bin raw.bin {PARAMETERS} -o out.csv", 1, "event 0 has already ended", "--renumber-events"
    )
    assert to_ints(get_result(f"clue raw.bin raw.bin {PARAMETERS} --renumber-events")["event"]) == [0, 0, 1, 2, 2, 3]


def test_event_id_repeated_after_another_is_rejected():
    write_csv("in.csv", Run=[5, 6, 7, 1, 6], x=[0] * 5, y=[0] * 5, weight=[1] * 5)
    assert_rejected(f"clue in.csv {PARAMETERS} --column event=run -o out.csv", 1, "line 6: Run 6 has already ended")


def test_event_key_with_run_and_lumi_is_written_to_every_table():
    write_csv("in.csv", evt=[7, 7, 7, 8], run=[1, 1, 2, 2], lumi=[3, 4, 4, 4], x=[0] * 4, y=[0] * 4)
    table = get_result("clue in.csv --dc 1 --kappa 1 --clusters c.csv")
    for written in table, read_csv("c.csv"):
        assert [",".join(written[name]) for name in ("event", "lumi", "run")] == ["7,7,7,8", "3,4,4,4", "1,1,2,2"]
        assert written["clusterId"] == ["0"] * 4
    write_csv("in.csv", event=[7, 7, 7], run=[1, 2, 1], x=[0] * 3, y=[0] * 3)
    assert_rejected(f"clue in.csv {PARAMETERS}", 1, "line 4: run 1, event 7 has already ended")


def test_event_key_of_only_a_run_also_separates_files():
    write_csv("in.csv", run=[1, 2], x=[0, 0], y=[0, 0])
    table = get_result(f"clue in.csv in.csv {PARAMETERS}")
    assert (to_ints(table["event"]), to_ints(table["run"]), table["index"]) == ([0, 0, 1, 1], [1, 2, 1, 2], ["0"] * 4)


def test_event_id_repeated_in_the_next_file_is_rejected():
    write_csv("in.csv", event=[5], x=[0], y=[0], weight=[1])
    assert_rejected(f"clue in.csv in.csv {PARAMETERS} -o out.csv", 1, "event 5 has already ended")


def test_files_with_different_columns_are_rejected():
    write_csv("a.csv", x=[0], y=[0], weight=[1])
    write_csv("b.csv", x=[0], y=[0], weight=[1], layer=[1])
    assert_rejected(f"clue a.csv b.csv {PARAMETERS} -o out.csv", 1, "b.csv has a column layer")
    assert_rejected(f"clue b.csv a.csv {PARAMETERS} -o out.csv", 1, "a.csv has no column layer")
    assert_rejected(f"clue a.csv nowhere.csv {PARAMETERS} -o out.csv", 1, "nowhere.csv")


SIZES = [700] * 100 + [140_000, 3, 65_536, 1] + [900] * 80


def make_many_batches():
    """Returns events that begin at, end at and cross the boundaries between reads."""
    rng = np.random.default_rng(3)
    side = np.repeat(np.sqrt(SIZES), SIZES)
    columns = {axis: (rng.random(sum(SIZES)) * side).astype(np.float32) for axis in "xy"}
    return columns | {"weight": rng.integers(1, 9, sum(SIZES)), "event": np.repeat(range(10, 10 + len(SIZES)), SIZES)}


def test_event_ranges_concatenate_to_the_full_result():
    columns = make_many_batches()
    np.savez("in.npz", **columns, row=np.arange(sum(SIZES)))
    run_command("clue in.npz --dc 1 --kappa 9 -o all.npz --clusters all_c.npz")
    ranges = ["0:97", "97:3", "100:1", "101:1", "102:30", "132:", "184:5"]
    for i, events in enumerate(ranges):
        run_command(f"clue in.npz --dc 1 --kappa 9 --events {events} -o {i}.npz --clusters {i}_c.npz")
    for suffix in ".npz", "_c.npz":
        parts = [np.load(f"{i}{suffix}") for i in range(len(ranges))]
        for name, column in np.load(f"all{suffix}").items():
            assert np.array_equal(column, np.concatenate([part[name] for part in parts]))
    combined = np.load("all.npz")
    assert np.array_equal(combined["row"], np.arange(sum(SIZES)))
    assert np.array_equal(combined["event"], columns["event"])
    assert np.array_equal(combined["index"], np.concatenate([np.arange(size) for size in SIZES]))


def test_invalid_value_in_a_later_batch_is_reported_with_file_and_line():
    columns = make_many_batches()
    columns["x"][250_000] = np.nan
    write_csv("a.csv", event=[0], x=[0], y=[0], weight=[1])
    write_csv("b.csv", **columns)
    assert_rejected(f"clue a.csv b.csv {PARAMETERS} -o out.csv", 1, "b.csv: line 250002: column x")
    assert_rejected(f"clue a.csv b.csv {PARAMETERS} -o out.csv --events 102:", 1, "b.csv: line 250002: column x")


def make_long_text(rows=400_000):
    return b"event,x,y,weight\n" + b"".join(b"%d,%d,0,1\n" % divmod(row, 100) for row in range(rows))


def start_command(options, **streams):
    return subprocess.Popen(
        [PROGRAM, "clue", "-", *f"{PARAMETERS} {options}".split()], stdin=subprocess.PIPE, **streams
    )


def test_results_are_written_before_the_input_ends():
    with start_command("", stdout=subprocess.PIPE) as process:
        feeder = threading.Thread(target=process.stdin.write, args=[make_long_text()])
        feeder.start()
        assert process.stdout.readline().startswith(b"event,index")
        closer = threading.Thread(target=lambda: (feeder.join(), process.stdin.close()))
        closer.start()
        assert process.stdout.read().count(b"\n") == 400_000
        closer.join()
    assert process.returncode == 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_while_reading_keeps_the_earlier_output(signal_number):
    Path("out.csv").write_text("old")
    with start_command("-o out.csv", preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL)) as process:
        # The pipe's buffer is small, so most of the input has been read when this returns.
        process.stdin.write(make_long_text())
        process.stdin.flush()
        process.send_signal(signal_number)
        assert process.wait() == -signal_number
    assert os.listdir() == ["out.csv"]
    assert Path("out.csv").read_text() == "old"


def test_progress_bar_is_drawn_only_on_a_terminal():
    Path("in.csv").write_bytes(make_long_text(200_000))
    line = f"clue in.csv {PARAMETERS} -o out.npz"
    assert "%" not in run_command(line).stderr
    master, terminal = pty.openpty()
    output = b""
    with subprocess.Popen([PROGRAM, *line.split()], stderr=terminal), contextlib.suppress(OSError):
        os.close(terminal)
        while chunk := os.read(master, 4096):
            output += chunk
    os.close(master)
    assert b"\r[#" in output
    assert b"\r\x1b[Khits: 200000, events: 2000" in output
