import resource
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

TEXT = "it's µ"


def write_datasets(file, columns, **options):
    for name, values in columns.items():
        file.create_dataset(name, data=values.astype(h5py.string_dtype()) if name == TEXT else values, **options)


def write_records(file, columns):
    types = [(name, h5py.string_dtype() if name == TEXT else values.dtype) for name, values in columns.items()]
    table = np.zeros(100, types)
    for name, values in columns.items():
        table[name] = values
    file["hits"] = table


def write_fixed_big_endian(file, columns):
    for name, values in columns.items():
        file[name] = np.char.encode(values) if name == TEXT else values.astype(values.dtype.newbyteorder(">"))
    file["run"] = 12


LAYOUTS = {
    "datasets": write_datasets,
    "compressed": lambda file, columns: write_datasets(file, columns, chunks=(16,), compression="gzip", shuffle=True),
    "lzf": lambda file, columns: write_datasets(file, columns, compression="lzf"),
    "group": lambda file, columns: write_datasets(file.create_group("run/hits", track_order=True), columns),
    "records": write_records,
    "fixed text and big-endian": write_fixed_big_endian,
}


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_read_h5py_layouts_keeps_values(copy, columns, assert_same, layout, libver):
    with h5py.File("in.h5", "w", track_order=True, libver=libver) as file:
        LAYOUTS[layout](file, columns)
    copy("in.h5", "out.npz")
    assert_same(np.load("out.npz"), columns)
    copy("-", "out.npz", chunk=7, input=Path("in.h5").read_bytes())
    assert_same(np.load("out.npz"), columns)


@pytest.mark.parametrize("chunk", [7, 100])
def test_write_every_type_is_read_by_h5py(copy, columns, assert_same, chunk):
    np.savez("in.npz", **columns)
    copy("in.npz", "out.h5", chunk=chunk)
    with h5py.File("out.h5") as file:
        table = {name: file[name].asstr()[:].astype(str) if name == TEXT else file[name][:] for name in file["/"]}
    assert_same(table, columns)


def test_write_lists_slashes_and_no_rows_round_trips(copy):
    copy(b"dE/dx,adcs\n1.5,AB\n2,\n3,C\n", "out.hdf5", "adcs=lists", 2)
    with h5py.File("out.hdf5") as file:
        assert [row.tolist() for row in file["adcs"]] == [[65, 66], [], [67]]
        assert file["dE/dx"][:].tolist() == [1.5, 2, 3]
    copy(b"x,dE/dx\n", "out.h5", "x=float32")
    assert copy("out.h5") == "x,dE/dx\n"


def test_read_matrix_gives_checked_columns(copy):
    with h5py.File("in.h5", "w") as file:
        file["x"] = [[0, 1], [2, 300]]
    assert copy("in.h5") == "1,2\n0,1\n2,300\n"
    with h5py.File("in.h5", "a") as file:
        file["w"] = [7, 8]
    assert copy("in.h5", chunk=1) == "w,x0,x1\n7,0,1\n8,2,300\n"
    assert copy.get_error("in.h5", types="x1=uint8") == 'in.h5: row 1: column x1: "300" is outside the range 0 to 255'


def test_read_array_member_gives_numbered_columns(copy):
    with h5py.File("in.h5", "w") as file:
        file["hits"] = np.array(
            [([1, 2], 3, ["a", "bc"]), ([4, 5], 6, ["", "d"])], [("x", ">f4", 2), ("w", "u1"), ("s", "S2", 2)]
        )
    assert copy("in.h5", types="x1=int32") == "x0,x1,w,s0,s1\n1,2,3,a,bc\n4,5,6,,d\n"


FRAME = pd.DataFrame({"y": [0.5, 1.5], "layer": [3, 4], "x": [7.25, 8.5], "ok": [True, False]})
FRAME_TEXT = "y,layer,x,ok\n0.5,3,7.25,1\n1.5,4,8.5,0\n"


@pytest.mark.parametrize("options", [{}, {"complevel": 5}, {"format": "table", "data_columns": True}])
def test_read_pandas_frame_keeps_columns_in_order(copy, options):
    FRAME.to_hdf("in.h5", key="run/hits", **options)
    assert copy("in.h5", chunk=1) == FRAME_TEXT


def test_read_pandas_named_index_and_empty_frame(copy):
    FRAME.set_index("y").to_hdf("named.h5", key="hits")
    assert copy("named.h5") == FRAME_TEXT
    FRAME[:0].to_hdf("empty.h5", key="hits")
    assert copy("empty.h5") == "y,layer,x,ok\n"
    FRAME.set_index("y")[:0].to_hdf("both.h5", key="hits")
    assert copy("both.h5") == "y,layer,x,ok\n"


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (FRAME, {"format": "table"}, "data_columns=True"),
        (FRAME.set_index("layer"), {"format": "table", "data_columns": True}, "reset_index()"),
        (FRAME.astype({"layer": "category"}), {"format": "table", "data_columns": True}, "categorical"),
        (FRAME.set_index(["layer", "y"]), {}, "MultiIndex"),
        (FRAME.assign(note="a"), {}, "column note holds pickled Python objects"),
        (pd.DataFrame([[1.0, 2.0]]), {}, "names are not strings"),
    ],
)
def test_read_pandas_pickled_part_names_fix(copy, frame, options, cause):
    frame.to_hdf("in.h5", key="hits", **options)
    assert cause in copy.get_error("in.h5")


INVALID_FILES = {
    "column y has 1 rows, but column x has 2": lambda file: file.create_dataset("y", data=[1]),
    "declares more data than the file holds": lambda file: file.create_dataset("a", (1 << 39,), "f4", chunks=(8,)),
    "stored in other files": lambda file: file.create_dataset("y", (2,), "u1", external="other"),
    "neither a real number nor text": lambda file: file.create_dataset("y", (2,), h5py.vlen_dtype("f4")),
    "more than two dimensions": lambda file: file.create_dataset("y", data=np.zeros((2, 2, 2))),
    "a filter that the installed HDF5 library lacks": lambda file: file.create_dataset(
        "y", (2,), "u1", compression=32099, allow_unknown_filter=True
    ),
    "column weight is a soft or external link": lambda file: file.update(weight=h5py.SoftLink("/x")),
    "groups that contain each other": lambda file: file.update(loop=file["/"]),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_read_invalid_file_names_cause(copy, cause):
    with h5py.File("in.h5", "w") as file:
        file["x"] = [1, 2]
        INVALID_FILES[cause](file)
    assert cause in copy.get_error("in.h5")


def test_read_truncated_file_is_rejected(copy):
    copy(b"x,y\n1,2\n", "complete.h5")
    assert "truncated" in copy.get_error(Path("complete.h5").read_bytes()[:-10])


@pytest.mark.parametrize("limit", [50, 3000, 100_000, 400_000])
def test_write_full_disk_leaves_no_file(copy, limit, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # libhdf5 loses a block of its own when a write fails
    np.savez("in.npz", x=np.arange(20_000), t=np.arange(20_000).astype(str))
    message = copy.get_error(
        "in.npz", "out.h5", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, [limit] * 2)
    )
    assert message == "out.h5: cannot write: File too large"
    assert [path.name for path in copy.directory.iterdir()] == ["in.npz"]
