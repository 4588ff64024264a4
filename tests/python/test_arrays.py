"""Conversions, copies and the memory of results."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from samples import assert_same, make_hits

import hgclue


@pytest.fixture(scope="module")
def clue():
    return hgclue.Clue(dc=1.25, kappa=9)


def test_run_data_frame_as_dim_gives_axes(clue):
    hits = make_hits(200)
    frame = pd.DataFrame({"y": hits["dim"][0], "x": hits["dim"][1]})
    assert_same(clue.run(**hits | {"dim": frame}), clue.run(**hits))


def make_unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        pd.Series,
        make_unaligned,
        np.ma.masked_array,
        lambda values: values.astype(np.float64),
        lambda values: values.astype(values.dtype.newbyteorder()),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: values[::-1].copy()[::-1],
        lambda values: np.frombuffer(values.tobytes(), values.dtype),
    ],
)
def test_run_any_array_form_gives_same_bits(clue, form):
    hits = make_hits(200)
    converted = {name: [*map(form, values)] if name == "dim" else form(values) for name, values in hits.items()}
    assert_same(clue.run(**converted), clue.run(**hits))


@pytest.mark.parametrize(
    ("column", "value", "dtype"),
    [
        ("detid", 0.5, np.float64),
        ("detid", 2**24, np.float32),
        ("detid", 0x8F000001, np.float32),
        ("detid", np.nan, np.float64),
        ("detid", 2**53, np.float64),
        ("detid", -(2**40), np.int64),
        ("detid", -1, np.int32),
        ("layer", 2**31, np.uint32),
        ("layer", 2**32 + 1, np.int64),
        ("weight", 1e39, np.float64),
        ("weight", 2**24 + 1, np.int64),
        ("weight", 2**62 + 1, np.int64),
    ],
)
def test_run_inexact_conversion_is_rejected(clue, column, value, dtype):
    values = np.ones(10, dtype)
    values[3] = value
    with pytest.raises(hgclue.InputError, match=f"row 3: {column}") as caught:
        clue.run(**make_hits(10) | {column: values})
    assert (caught.value.row, caught.value.column) == (3, column)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weight": np.ones(19)}, "weight has 19 rows, and dim1 has 20"),
        ({"dim": (np.ones(20), np.ones(21))}, "dim2 has 21 rows"),
        ({"dim": np.ones((20, 2))}, "transpose"),
        ({"dim_sigma": np.ones((3, 20))}, "dim_sigma has 3 arrays, and dimensions is 2"),
        ({"dim": 1}, "one for each axis"),
        ({"weight": 1}, "weight must be one-dimensional"),
        ({"weight": np.ones((20, 1))}, "weight must be one-dimensional"),
        ({"weight": np.ones(20, complex)}, "weight must hold real numbers"),
        ({"weight": ["1"] * 20}, "weight must hold real numbers"),
        ({"weight": [[1], [1, 2]]}, "weight is not an array"),
        ({"weight": np.ma.masked_equal(np.arange(20), 4)}, "row 4: weight is masked"),
        ({"dim": None}, "dim must be a sequence"),
        ({"dim": ([2**53 + 1] * 20, [0] * 20)}, "dim1 is int64 9007199254740993"),
        ({"energy": np.ones(20)}, "no column 'energy'"),
        ({"event_offsets": []}, "event_offsets"),
        ({"out": {"rho": np.empty(19, np.float32)}}, "rho requires a capacity of 20 rows"),
        ({"out": {"rho": np.empty(20)}}, "rho must be float32"),
        ({"out": {"rho": np.empty(40, np.float32)[::2]}}, "rho must be contiguous"),
        ({"out": {"rho": np.frombuffer(bytes(80), np.float32)}}, "rho must be writeable"),
        ({"out": {"rho": [0.0] * 20}}, "rho must be a numpy array"),
        ({"out": {"labels": np.empty(20)}}, "labels is a table"),
        ({"out": {"position": np.empty((1, 20), np.float32)}}, "position requires 2 arrays"),
    ],
)
def test_run_invalid_array_is_named(clue, change, message):
    with pytest.raises(ValueError, match=message):
        clue.run(**make_hits(20) | change)


def test_run_out_is_written_within_bounds(clue):
    hits, buffer = make_hits(100), np.full(103, -7, np.int32)
    result = clue.run(**hits, out={"cluster_index": buffer[1:]})
    assert list(result) == ["cluster_index"] and np.shares_memory(result.cluster_index, buffer)
    assert buffer.tolist() == [-7, *clue.run(**hits).cluster_index, -7, -7]


def test_run_overlapping_outputs_are_rejected(clue):
    hits, buffer = make_hits(100), np.empty(200, np.float32)
    with pytest.raises(hgclue.ArgumentError, match="rho overlaps weight"):
        clue.run(**hits, out={"rho": hits["weight"]})
    with pytest.raises(hgclue.ArgumentError, match="delta overlaps rho"):
        clue.run(**hits, out={"rho": buffer, "delta": buffer[99:]})
    clue.run(**hits, out={"rho": buffer, "delta": buffer[100:]})


def test_run_warm_call_allocates_no_column(clue):
    hits = make_hits(100_000)
    for _ in range(2):
        result = clue.run(**hits)
    tracemalloc.start()
    for _ in range(3):
        result = clue.run(**hits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.is_seed.nbytes / 2


@pytest.mark.parametrize("hold", [lambda array: array, lambda array: array[5:].view(np.uint8), memoryview, pd.Series])
def test_result_referenced_memory_is_not_reused(clue, hold):
    held = hold(clue.run(**make_hits(40_000)).rho)
    before = np.array(held)
    for seed in range(1, 4):
        clue.run(**make_hits(40_000, seed))
    np.testing.assert_array_equal(held, before)


def test_result_deleted_worker_stays_valid():
    hits = make_hits(40_000)
    result = hgclue.Clue(dc=1.25, kappa=9).run(**hits)
    assert_same(result, hgclue.Clue(dc=1.25, kappa=9).run(**hits))
    assert all(array.flags.carray for array in result.values())
