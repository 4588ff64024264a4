"""The pulses subcommand."""

import numpy as np
import pytest
from command import assert_rejected, get_result, to_bits, write_csv

PULSES = "pulses in.csv --channels c.csv --shapes s.csv"
COUNTS = [8 * (i + 1) if i < 10 else max(90 - i, 1) for i in range(256)]


def make_shapes():
    """Returns a shape of one bin, then a complete shape in reverse order."""
    values = (np.float32(COUNTS) / np.float32(3846)).tolist()
    return {"id": [7] + [105] * 256, "bin": [10, *range(255, -1, -1)], "value": [1, *values[::-1]]}


@pytest.fixture(autouse=True)
def write_example(enter_empty_directory):
    write_csv("in.csv", channel=[1, 1, 0], time=[0, 3.3, 0], note="abc")
    write_csv("c.csv", param1=[7 << 18, 105 << 18, 0], param2=[0, 0, 0])
    write_csv("s.csv", **make_shapes())


def test_pulses_example_gives_the_expected_samples():
    table = get_result(PULSES)
    assert list(table) == ["channel", "time", *(f"s{i}" for i in range(10)), "note"]
    assert to_bits(table["s2"]) == [0, 0, 0]
    assert to_bits(table["s3"]) == [0x3D6E8F82, 0x3C9B107B, 0]
    assert to_bits(table["s4"]) == [0x3EE84DC0, 0x3EE25026, 0x3F800000]
    assert to_bits(table["s5"]) == [0x3E991819, 0x3EA413B4, 0]


def test_pulses_column_choice_does_not_affect_side_tables():
    write_csv("renamed.csv", id=[1, 1, 0], value=[0, 3.3, 0], note="abc")
    assert get_result(
        f"{PULSES.replace('in.csv', 'renamed.csv')} --column channel=id --column time=value"
    ) == get_result(PULSES)


def test_pulses_shift_moves_the_samples():
    assert get_result(f"{PULSES} --shift -2")["s6"] == get_result(PULSES)["s4"]


@pytest.mark.parametrize(
    ("channel", "time", "cause"), [(3, 0, "channel is outside"), (2, 0, "channel has shape id 0"), (0, -93, "T must")]
)
def test_pulses_invalid_query_is_reported(channel, time, cause):
    write_csv("in.csv", channel=[0, channel], T=[0, time])
    assert_rejected(f"{PULSES} --column time=t -o out.csv", 1, f"in.csv: line 3: column {cause}")


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [("id", 0, "is 0"), ("id", 512, "is 512"), ("bin", 255, "is 255 again"), ("bin", 256, ""), ("value", "nan", "is")],
)
def test_pulses_invalid_shape_is_reported(column, value, cause):
    table = make_shapes()
    table[column][20] = value
    write_csv("s.csv", **table)
    assert_rejected(PULSES, 1, f"s.csv: line 22: column {column}", cause)


def test_pulses_invalid_channels_are_reported():
    write_csv("c.csv", param1=[7 << 18, 8 << 18], param2=[0, 0])
    assert_rejected(PULSES, 1, "c.csv: line 3: column param1 names shape id 8")
    write_csv("c.csv", channel=[1, 0], param1=[7 << 18] * 2, param2=[0, 0])
    assert_rejected(PULSES, 1, "c.csv: line 2: column channel is 1 and not 0")
