"""polars and pyarrow tables, flat awkward arrays and DLPack tensors as inputs."""

import awkward as ak
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import assert_same, make_hits

import hgclue
from hgclue._convert import convert_column
from hgclue.sklearn import CLUE

HITS = make_hits(300)
COLUMNS = {"x": HITS["dim"][0], "y": HITS["dim"][1]} | {name: HITS[name] for name in HITS if name != "dim"}
TABLE_FACTORIES = {
    "polars": pl.DataFrame,
    "pyarrow": lambda columns: pa.concat_tables([pa.table(columns)[:1], pa.table(columns)[1:]]),
    "record_batch": pa.record_batch,
    "awkward": ak.Array,
}
for_each_library = pytest.mark.parametrize("make_table", TABLE_FACTORIES.values(), ids=TABLE_FACTORIES)


class Tensor:
    """Has only the DLPack protocol."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class DeviceTensor(Tensor):
    """Fails as a PyTorch tensor on a GPU does."""

    def __array__(self, dtype=None, copy=None):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")


@pytest.fixture(scope="module")
def clue():
    return hgclue.Clue(preset="hgcal-silicon")


def fit_clusterer(data, **options):
    clusterer = hgclue.clusterer(1.3, 2)
    clusterer.read_data(data, **options)
    clusterer.run_clue()
    return clusterer


@for_each_library
def test_clue_table_columns_equal_numpy(clue, make_table):
    table = make_table(COLUMNS)
    dim = make_table({name: COLUMNS[name] for name in "xy"})
    assert_same(clue.run(dim=dim, **{name: table[name] for name in HITS if name != "dim"}), clue.run(**HITS))


@for_each_library
def test_clusterer_table_with_text_and_unused_nulls_equals_pandas(make_table, tmp_path):
    columns = COLUMNS | {"note": ["a", "b", None] * 100, "truth": [1, None, 2] * 100}
    actual, expected = fit_clusterer(make_table(columns)), fit_clusterer(pd.DataFrame(columns))
    assert expected.n_clusters > 1
    assert_same(*({"coords": each.coords, "labels": each.labels} for each in (actual, expected)))
    actual.to_csv(tmp_path, "actual.csv")
    expected.to_csv(tmp_path, "expected.csv")
    assert (tmp_path / "actual.csv").read_text() == (tmp_path / "expected.csv").read_text()


@pytest.mark.parametrize(
    "make_table",
    [*TABLE_FACTORIES.values(), lambda columns: pd.DataFrame(columns | {"truth": pd.array(columns["truth"], "Int64")})],
    ids=[*TABLE_FACTORIES, "pandas"],
)
def test_to_csv_integers_beside_null_keep_every_digit(make_table, tmp_path):
    table = make_table({"x": [0.5, 1.5, 2.5], "y": [0.5, 1.5, 2.5], "truth": [2**62 + 1, None, -3]})
    fit_clusterer(table).to_csv(tmp_path, "result.csv")
    cells = [line.split(",")[-1] for line in (tmp_path / "result.csv").read_text().splitlines()]
    assert cells == ["truth", str(2**62 + 1), "nan", "-3"]


@for_each_library
@pytest.mark.parametrize(("name", "value"), [("weight", 1.5), ("layer", 1), ("detid", 2**62 + 1)])
def test_table_null_names_column_and_row(clue, make_table, name, value):
    table = make_table({"x": [0.0, 1, 2], "y": [0.0, 1, 2], name: [value, value, None]})
    for action in (lambda: clue.run(dim=(table["x"], table["y"]), **{name: table[name]}), lambda: fit_clusterer(table)):
        with pytest.raises(hgclue.InputError, match=f"row 2: {name} is masked or null") as caught:
            action()
        assert (caught.value.row, caught.value.column) == (2, name)


@for_each_library
def test_clue_null_in_dim_table_names_axis_and_row(clue, make_table):
    with pytest.raises(hgclue.InputError, match="row 1: dim2 is masked or null"):
        clue.run(dim=make_table({"x": [0.0, 1], "y": [0.0, None]}))


@pytest.mark.parametrize("wrap_array", [pa.array, pl.Series, ak.Array, Tensor])
def test_column_of_exact_dtype_is_not_copied(wrap_array):
    assert np.shares_memory(convert_column("weight", wrap_array(HITS["weight"]), np.dtype(np.float32)), HITS["weight"])


def test_clue_tensors_equal_numpy(clue):
    assert_same(clue.run(**{name: Tensor(values) for name, values in HITS.items()}), clue.run(**HITS))


def test_clusterer_tensor_equals_numpy():
    points = np.ascontiguousarray(HITS["dim"].T)
    np.testing.assert_array_equal(fit_clusterer(Tensor(points)).labels, fit_clusterer(points).labels)


def test_clue_device_tensor_is_rejected_with_cause(clue):
    with pytest.raises(hgclue.ArgumentError, match=r"weight cannot be converted .* host memory: .* cuda:0"):
        clue.run(**HITS | {"weight": DeviceTensor(HITS["weight"])})


def test_clusterer_series_is_one_coordinate_and_keeps_index():
    series = pd.Series([0, 0.5, 1, 9], list("abcd"), name="energy")
    assert fit_clusterer(series).output_df.cluster_ids.to_dict() == {"a": 0, "b": 0, "c": 0, "d": -1}


def test_clusterer_series_of_columns_is_table():
    row = pd.DataFrame({"x": [[0, 0.5, 1, 9]], "y": [[0, 0, 0, 0]]}).iloc[0]
    assert fit_clusterer(row).output_df.cluster_ids.to_dict() == {0: 0, 1: 0, 2: 0, 3: -1}


def test_estimator_tensors_equal_numpy():
    points, weight = np.ascontiguousarray(HITS["dim"].T), HITS["weight"]
    estimator, expected = CLUE(1, 5).fit(Tensor(points), sample_weight=Tensor(weight)), CLUE(1, 5)
    np.testing.assert_array_equal(estimator.predict(Tensor(points)), expected.fit_predict(points, sample_weight=weight))


def test_clue_list_of_small_and_64_bit_detids_is_exact(clue):
    result = clue.run(dim=[[0, 9], [0, 0]], weight=[20, 20], detid=[2**63 + 1, 3], outputs="clusters")
    assert result.seed_detid.tolist() == [2**63 + 1, 3]
