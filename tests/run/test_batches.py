"""Inputs of many batches, which use pinned arenas and overlapping calls, on a device with discrete memory."""

from pathlib import Path

import numpy as np
import pytest
from command import EXAMPLES, assert_rejected, run_command

INPUTS = {
    "clue": ("event.csv", "--preset hgcal-silicon --position linear"),
    "pixels": ("pixel_digis.csv", ""),
    "strips": ("strip_digis.csv", f"--conditions '{EXAMPLES}/strip_conditions.csv' --keep-rejected"),
    "pulses": (
        "pulse_queries.csv",
        f"--channels '{EXAMPLES}/pulse_channels.csv' --shapes '{EXAMPLES}/pulse_shapes.csv'",
    ),
}
BATCH_ROWS = 1 << 16
# Rows in no cluster that make an event large enough for a library call of its own.
PADDING = {"pixels": ["65534,0,0,0"] * 17_000, "strips": [f"1,{strip},0" for strip in range(17_000)]}


@pytest.fixture(autouse=True)
def assume_discrete_memory(monkeypatch):
    monkeypatch.setenv("HGCLUE_ASSUME", "discrete")


def write_copies(command, event_count, is_padded):
    """Writes in.csv, in which each event is the command's example. Returns the row count of an event."""
    header, *rows = (EXAMPLES / INPUTS[command][0]).read_text().splitlines()
    rows += PADDING[command] if is_padded else []
    lines = [f"{event},{row}\n" for event in range(event_count) for row in rows]
    Path("in.csv").write_text(f"event,{header}\n" + "".join(lines))
    return len(rows)


@pytest.mark.parametrize(
    ("command", "is_padded"), [*((name, False) for name in INPUTS), *((name, True) for name in PADDING)]
)
def test_batches_every_event_matches_the_single_event(command, is_padded):
    options = INPUTS[command][1]
    tables = ["out.csv", "clusters.csv"] if command in ("clue", "pixels") else ["out.csv"]
    options += " -o out.csv" + " --clusters clusters.csv" * (len(tables) - 1)
    event_count = 5 * BATCH_ROWS // 2 // write_copies(command, 1, is_padded)
    run_command(f"{command} in.csv {options}")
    expected = {table: [line[2:] for line in Path(table).read_text().splitlines()[1:]] for table in tables}
    write_copies(command, event_count, is_padded)
    run_command(f"{command} in.csv {options}")
    for table, rows in expected.items():
        assert rows
        lines = Path(table).read_text().splitlines()[1:]
        is_equal = lines == [f"{event},{row}" for event in range(event_count) for row in rows]
        assert is_equal, table


@pytest.mark.parametrize("event_rows", [4000, 20_000])
def test_batches_first_invalid_row_is_reported(event_rows):
    row_count = 5 * BATCH_ROWS
    rows = np.arange(row_count)
    x = rows % 100
    x[[2 * BATCH_ROWS + 5000, 2 * BATCH_ROWS + 9000, 3 * BATCH_ROWS + 5000]] = 999
    np.savez("in.npz", event=rows // event_rows, module=rows % 4000 // 100, x=x, y=0 * rows, adc=0 * rows + 9000)
    assert_rejected("pixels in.npz -o out.npz", 1, f"in.npz: row {2 * BATCH_ROWS + 5000}: column x")
