"""Reads and writes the columns of a file, through tools/io."""

import dataclasses
import itertools
import os
import threading
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from ._convert import Array
from ._io_library import call_io, decode_name, encode_name, ffi, load_io
from ._library import ArgumentError
from ._roles import NoCoordinatesError, RoleOptions, Roles, find_roles

_IO_TYPES = {np.dtype(bool): "IO_BOOL"} | {
    np.dtype(f"{kind}{size}"): f"IO_{kind.upper()}{8 * size}"
    for kind, size in [*itertools.product("iu", (1, 2, 4, 8)), ("f", 4), ("f", 8)]
}
_DTYPES = {name: dtype for dtype, name in _IO_TYPES.items()}
_ROLE_TYPES = {"run": "IO_I64", "lumi": "IO_I64", "event": "IO_I64", "layer": "IO_I32", "detid": "IO_U64"}
_SPELLED_NUMBERS = np.dtypes.StringDType()
_output_lock = threading.Lock()


def _copy_values(column: Any, row_count: int) -> Array:
    dtype = _DTYPES.get(ffi.string(ffi.cast("io_type", column.type)))
    if not row_count:
        return np.empty(0, object if dtype is None else dtype)
    if dtype is not None:
        return np.frombuffer(ffi.buffer(column.data, row_count * dtype.itemsize), dtype).copy()
    offsets = ffi.unpack(column.offsets, row_count + 1)
    data = ffi.buffer(column.data, offsets[-1])[:] if offsets[-1] else b""
    cells = (data[start:end] for start, end in itertools.pairwise(offsets))
    if column.type == load_io().IO_LIST_U8:
        return np.fromiter((np.array(list(cell), np.uint8) for cell in cells), object, row_count)
    return np.fromiter((cell.decode(errors="surrogateescape") for cell in cells), object, row_count)


def _copy_column(column: Any, row_count: int, keeps_spelling: bool) -> Array:
    io, inferred = load_io(), ffi.new("io_column *", column)
    with ffi.gc(ffi.new("io_table *"), io.io_table_free) as storage:
        call_io(io.io_infer_column, inferred, row_count, storage)
        if keeps_spelling and column.type == io.IO_FIELD and inferred.type != io.IO_TEXT:
            return _copy_values(column, row_count).astype(_SPELLED_NUMBERS)
        return _copy_values(inferred, row_count)


def _select_columns(reader: Any, names: list[str], roles: Roles) -> None:
    """Selects every readable column. A role's text is parsed as a number, so that an error names its line."""
    io, requests = load_io(), []
    role_types = dict.fromkeys(roles.coords, "IO_F64")
    role_types |= {name: _ROLE_TYPES.get(role, "IO_F64") for role, name in roles.columns.items()}
    for index, name in enumerate(names):
        if name not in role_types and (reason := io.io_get_unreadable_reason(reader, index)):
            warnings.warn(
                f"{decode_name(io.io_get_reader_name(reader))}: skipped {name}, which {decode_name(reason)}",
                stacklevel=4,
            )
            continue
        is_parsed = name in role_types and io.io_get_column_type(reader, index) in (io.IO_FIELD, io.IO_TEXT)
        requests.append((index, getattr(io, role_types[name]) if is_parsed else io.IO_AS_STORED))
    call_io(io.io_select, reader, requests, len(requests))


def _find_known_roles(names: list[str], is_text: list[bool], options: RoleOptions) -> Roles:
    """An ambiguous weight does not prevent reading: it is an error once the table is clustered."""
    try:
        return find_roles(names, is_text, options)
    except NoCoordinatesError:
        raise
    except ArgumentError:
        if options.weight is not None:
            raise
        return find_roles(names, is_text, dataclasses.replace(options, weight=False))


def read_columns(
    path: str | os.PathLike[str], options: RoleOptions, keeps_spelling: bool = False
) -> tuple[dict[str, Array], RoleOptions, Roles]:
    """Returns the columns, `options` with the file's layout, and the roles, which are empty without coordinates.

    If `keeps_spelling`, the numbers of a text file's passthrough columns stay strings, which write_csv does not quote.
    """
    io, path = load_io(), os.fsdecode(path)
    if path != "-" and not os.access(path, os.R_OK):
        open(path).close()  # raises the OSError
    with ExitStack() as stack:
        reader = stack.enter_context(ffi.gc(call_io(io.io_open, os.fsencode(path)), io.io_close))
        table = stack.enter_context(ffi.gc(ffi.new("io_table *"), io.io_table_free))
        indices, title = range(io.io_get_column_count(reader)), io.io_get_title(reader)
        names = [decode_name(io.io_get_column_name(reader, index)) for index in indices]
        is_text = [
            io.io_is_text_column(reader, index) or bool(io.io_get_unreadable_reason(reader, index)) for index in indices
        ]
        options = dataclasses.replace(
            options, is_headerless=not io.io_has_header(reader), title=decode_name(title) if title else None
        )
        try:
            roles = _find_known_roles(names, is_text, options)
        except NoCoordinatesError:
            roles = Roles()
        except ArgumentError as error:
            raise ArgumentError(f"{path}: {error}") from None
        _select_columns(reader, names, roles)
        call_io(io.io_read, reader, table, ffi.cast("size_t", -1))
        columns = [table.columns[index] for index in range(table.column_count)]
        arrays = {decode_name(column.name): _copy_column(column, table.row_count, keeps_spelling) for column in columns}
    return arrays, options, roles


def copy_with_nulls(values: Any) -> Any:
    """Returns a copy of `values` for write_csv, in which masked entries are NaN among numbers and otherwise None."""
    if not np.ma.is_masked(values):
        return np.array(values)
    if values.dtype.kind in "iu":  # as text, because floats would round 64-bit integers
        return np.where(values.mask, "nan", values.data.astype(_SPELLED_NUMBERS))
    null: Any = np.nan if values.dtype.kind == "f" else None
    return np.where(values.mask, null, values.data)


def _describe_column(name: str, values: Array) -> dict[str, Any]:
    """Returns the members of an io_column, which keep its memory alive. A missing object is an empty cell."""
    io, dtype = load_io(), values.dtype.newbyteorder("=") if values.dtype.kind in "biuf" else None
    if dtype in _IO_TYPES:
        data = ffi.from_buffer(np.ascontiguousarray(values, dtype))
        return {"name": encode_name(name), "type": getattr(io, _IO_TYPES[dtype]), "data": data}
    import pandas as pd

    cells = [
        b"" if is_missing else value if isinstance(value, bytes) else str(value).encode(errors="surrogateescape")
        for value, is_missing in zip(values, pd.isna(values), strict=True)
    ]
    return {
        "name": encode_name(name),
        "type": io.IO_FIELD if values.dtype == _SPELLED_NUMBERS else io.IO_TEXT,
        "data": ffi.from_buffer(b"".join(cells)),
        "offsets": ffi.new("uint64_t[]", [0, *itertools.accumulate(map(len, cells))]),
    }


def write_csv(path: str | os.PathLike[str], columns: Mapping[str, Array], row_count: int) -> None:
    """Replaces `path` atomically. Raises OSError on failure."""
    io, members = load_io(), [_describe_column(name, values) for name, values in columns.items()]
    os.stat(os.path.dirname(path) or ".")  # raises FileNotFoundError
    with _output_lock, ExitStack() as stack:
        output = call_io(io.io_output_open, os.fsencode(path), error_type=OSError)
        stack.callback(io.io_output_close, output)
        writer = call_io(io.io_writer_open, output, error_type=OSError)
        stack.callback(io.io_writer_close, writer)
        call_io(io.io_write, writer, members, len(members), row_count, True, error_type=OSError)
        call_io(io.io_commit, [output], 1, error_type=OSError)
