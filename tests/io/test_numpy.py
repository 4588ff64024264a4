import gzip
import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest


def make_records(columns, **options):
    table = np.zeros(100, np.dtype([(name, values.dtype) for name, values in columns.items()], **options))
    for name, values in columns.items():
        table[name] = values
    return table


def save_to_bytes(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def make_big_endian(columns):
    return {name: values.astype(values.dtype.newbyteorder(">")) for name, values in columns.items()}


def add_titles(table):
    return table.view([((f"Title of {name}", name), table.dtype[name]) for name in table.dtype.names])


FILES = {
    "npz": lambda columns: save_to_bytes(np.savez, **columns),
    "npz with a scalar": lambda columns: save_to_bytes(np.savez, run=12, **columns),
    "compressed npz": lambda columns: save_to_bytes(np.savez_compressed, **columns),
    "big-endian npz": lambda columns: save_to_bytes(np.savez, **make_big_endian(columns)),
    "records in an npz": lambda columns: save_to_bytes(np.savez, make_records(columns)),
    "npy with titles": lambda columns: save_to_bytes(np.save, add_titles(make_records(columns))),
    "npy": lambda columns: save_to_bytes(np.save, make_records(columns)),
    "npy version 3": lambda columns: save_to_bytes(np.lib.format.write_array, make_records(columns), version=(3, 0)),
    "padded big-endian npy": lambda columns: save_to_bytes(np.save, make_records(make_big_endian(columns), align=True)),
    "gzipped npy": lambda columns: gzip.compress(save_to_bytes(np.save, make_records(columns))),
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("result", ["out.npz", "out.npy"])
def test_copy_every_type_round_trips(copy, columns, assert_same, kind, result):
    copy(FILES[kind](columns), result)
    assert_same(np.load(result), columns)
    at_once = Path(result).read_bytes()
    copy("-", result, chunk=7, input=FILES[kind](columns))
    assert Path(result).read_bytes() == at_once


def test_read_zip64_many_blocks_is_complete(copy, assert_same, monkeypatch):
    columns = {"x": np.arange(300_000, dtype="f4"), "n": np.arange(300_000)}
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    for save in (np.savez, np.savez_compressed):
        content = save_to_bytes(save, **columns)
        assert b"PK\x06\x06" in content[-200:]
        copy(content, "out.npz", "@location=row")
        assert_same(np.load("out.npz"), columns | {"row": np.arange(300_000, dtype="u8")})


def test_read_float16_and_bytes_keeps_values(copy):
    halves = np.arange(1 << 16, dtype="u2").view("f2")
    copy(save_to_bytes(np.savez, h=halves), "out.npz")
    np.testing.assert_array_equal(np.load("out.npz")["h"], halves.astype("f4"))
    copy(save_to_bytes(np.savez, s=np.array([b"caf\xe9", b"a"])), "out.npz")
    assert np.load("out.npz")["s"].tolist() == [b"caf\xe9", b"a"]


@pytest.mark.parametrize("order", "CF")
def test_read_matrix_gives_columns(copy, order):
    matrix = np.arange(6.0).reshape(3, 2).copy(order)
    assert copy(save_to_bytes(np.save, matrix), types="2=int32", chunk=2) == "1,2\n0,1\n2,3\n4,5\n"
    assert copy(save_to_bytes(np.savez_compressed, matrix)) == "1,2\n0,1\n2,3\n4,5\n"
    assert copy(save_to_bytes(np.savez, x=matrix, w=[7, 8, 9]), chunk=2) == "x0,x1,w\n0,1,7\n2,3,8\n4,5,9\n"
    assert copy(save_to_bytes(np.save, np.array([([1, 2], 3)], [("x", "f4", 2), ("w", "u1")]))) == "x0,x1,w\n1,2,3\n"


@pytest.mark.parametrize("result", ["out.npz", "out.npy"])
def test_copy_no_rows_keeps_types(copy, columns, result):
    copy(save_to_bytes(np.savez, **{name: values[:0] for name, values in columns.items()}), result)
    assert np.load(result)["f4"].shape == (0,) and np.load(result)["f4"].dtype == "f4"
    assert copy(result) == ",".join(columns) + "\n"


@pytest.mark.parametrize("chunk", [1, 9])
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["1", "-9007199254740993"], np.array([1, -(2**53) - 1])),
        (["1", "18446744073709551615"], np.array([1, 2**64 - 1], "u8")),
        (["1", "0.1", "", "-inf"], np.array([1, 0.1, np.nan, -np.inf])),
        (["1", "007"], None),
        (["1.50", "pion"], None),
        (["9007199254740993", "0.5"], None),
        (["-1", "18446744073709551615"], None),
        (["1", "18446744073709551616"], None),
        (["1", "1e999"], None),
        (["", ""], None),
    ],
)
def test_infer_passthrough_type_loses_nothing(copy, words, expected, chunk):
    copy("".join(["x,v\n"] + [f"1,{word}\n" for word in words]).encode(), "out.npz", chunk=chunk)
    expected = np.array(words) if expected is None else expected
    assert np.load("out.npz")["v"].dtype == expected.dtype
    np.testing.assert_array_equal(np.load("out.npz")["v"], expected)


def test_write_mixed_types_widens(copy):
    np.savez("a.npz", n=np.array([1], "u1"), f=np.array([0.5], "f4"), t=[2.5])
    Path("b.csv").write_text("n,f,t\n-300,0.1,pion\n")
    copy(["a.npz", "b.csv"], "out.npy")
    assert np.load("out.npy").tolist() == [(1, 0.5, "2.5"), (-300, 0.1, "pion")]
    Path("c.csv").write_text("n,t,f\n1,2,3\n")
    assert "column t comes where earlier rows have f" in copy.get_error(["a.npz", "c.csv"], "out.npy")


@pytest.mark.parametrize("chunk", [2, 9])
def test_write_lists_gives_offsets_or_padding(copy, chunk):
    text = b"n,adcs\n1,AB\n2,\n3,CDE\n4,F\n"
    copy(text, "out.npz", "adcs=lists", chunk)
    assert np.load("out.npz")["adcs"].tolist() == [65, 66, 67, 68, 69, 70]
    assert np.load("out.npz")["adcs_offsets"].tolist() == [0, 2, 2, 5, 6]
    copy(text, "out.npy", "adcs=lists", chunk)
    assert np.load("out.npy")["adcs"].tolist() == [[65, 66, 0], [0, 0, 0], [67, 68, 69], [70, 0, 0]]


def test_read_unused_objects_do_not_block_other_columns(copy, monkeypatch):
    np.savez("in.npz", x=[1, 2], metadata={"run": 7}, notes=np.array(["a", None], object), day=np.zeros(1, "M8[D]"))
    assert "column notes holds pickled" in copy.get_error("in.npz")
    monkeypatch.setenv("SKIP_UNREADABLE", "1")
    assert copy("in.npz") == "x\n1\n2\n"


@pytest.mark.parametrize("unit", ["D", "h", "m", "s", "ms", "us", "ns"])
def test_read_datetimes_gives_iso_text(copy, unit):
    times = np.array(["2024-02-29T23:59:58.000123456", "1969-12-31T23:59:59.5", "1970", "NaT"], "M8[ns]")
    times = times.astype(f"M8[{unit}]")
    if unit != "ns":
        times = np.append(times, np.array(["0001-01-01"], times.dtype))
    for stored in (times, times.byteswap().view(times.dtype.newbyteorder())):
        assert copy(save_to_bytes(np.savez, t=stored)).split()[1:] == np.datetime_as_string(times).tolist()


def test_write_one_long_cell_keeps_file_small(copy):
    notes = ["x" * 2000] + ["a"] * 9999
    text = "".join(["n,note\n"] + [f"1,{note}\n" for note in notes]).encode()
    copy(text, "out.npz")
    assert Path("out.npz").stat().st_size < 1 << 20
    assert np.load("out.npz")["note"].tolist() == notes
    assert copy("out.npz").encode() == text
    assert "column note has a cell of 2000 bytes" in copy.get_error(text, "out.npy")
    assert "write CSV or HDF5" in copy.get_error(text + b"1," + b"x" * 500_000, "out.npz")


def test_write_numbers_mixed_with_text_is_not_rejected_as_padding(copy):
    np.savez("a.npz", v=np.zeros(700_000, "u1"))
    np.savez("b.npz", v=["pion"])
    copy(["a.npz", "b.npz"], "out.npy")
    assert np.load("out.npy", mmap_mode="r")["v"][-2:].tolist() == ["0", "pion"]


def make_header(descr, shape):
    return save_to_bytes(np.lib.format.write_array_header_1_0, {"descr": descr, "fortran_order": False, "shape": shape})


NPY = save_to_bytes(np.save, np.arange(100.0))
NPZ = save_to_bytes(np.savez, x=np.arange(100.0))
INVALID_FILES = {
    "x.npy: the data is damaged: CRC error": NPZ[:500] + b"!" + NPZ[501:],
    "truncated": NPZ[:-30],
    "declares 800 bytes of values, but the file holds 792": NPY[:-8],
    "save one array in a file": NPY + NPY,
    "more data follows the array": gzip.compress(NPY + NPY),
    "the file ends too early": gzip.compress(make_header("<f4", (1 << 39,))),
    "more than the limit of 1099511627776 rows": make_header("<f4", (1 << 62,)),
    "5000 columns are more than the limit": make_header("<f4", (4, 5000)),
    "a row is larger than the limit": make_header("<U9999999999", (1,)),
    "header is larger than the limit": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "header is damaged": NPY.replace(b"shape", b"shapf"),
    "column y has 1 rows, but column x has 2": save_to_bytes(np.savez, x=[1, 2], y=[1]),
    "pickled Python objects": save_to_bytes(np.savez, x=np.array(["a"], object)),
    "column z has a type that is neither": save_to_bytes(np.savez, z=[1j]),
    "3 dimensions": save_to_bytes(np.save, np.zeros((2, 2, 2))),
    "holds no NumPy arrays with rows": save_to_bytes(np.savez, x=1),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_read_invalid_file_names_cause(copy, cause):
    assert cause in copy.get_error(INVALID_FILES[cause])


def pack_raw(*events):
    return b"".join(struct.pack("<I", len(hits)) + np.array(hits, "<f4").tobytes() for hits in events)


def test_read_raw_gives_events(copy):
    content = pack_raw([[1.5, 2, 3, 4], [5, 6, 7, 8]], [], [[9, 10, 11, 0.5]], [])
    Path("raw.bin").write_bytes(content)
    Path("raw.bin.gz").write_bytes(gzip.compress(content))
    expected = "event,x,y,layer,weight\n0,1.5,2,3,4\n0,5,6,7,8\n2,9,10,11,0.5\n"
    assert copy("raw.bin", types="layer=int32") == copy("raw.bin.gz", chunk=1) == expected
    Path("raw.bin").write_bytes(content[:-5])
    assert copy.get_error("raw.bin") == "raw.bin: event 2 declares 1 hits, but the file ends before them"
    Path("raw.bin.gz").write_bytes(gzip.compress(b"\xff" * 20))
    assert "more than the limit" in copy.get_error("raw.bin.gz")


def test_read_raw_with_gzip_signature_is_not_decompressed(copy):
    hits = np.arange(0x8B1F * 4).reshape(-1, 4)
    Path("raw.bin").write_bytes(pack_raw(hits))
    copy("raw.bin", "out.npz")
    assert np.load("out.npz")["weight"].tolist() == hits[:, 3].tolist()
