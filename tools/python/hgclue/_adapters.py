"""Converts the arrays and tables of other libraries to numpy, through their protocols and without importing them."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ._library import ArgumentError


def is_awkward(values: Any) -> bool:
    return isinstance(values, getattr(sys.modules.get("awkward"), "Array", ()))


def _mask_nulls(array: Any, is_null: Any, fill_nulls: Callable[[int], Any]) -> Any:
    """`array` is the column as numpy converts it: with a null, to floats, which round 64-bit integers."""
    if array.ndim != 1 or not (mask := np.asarray(is_null)).any():
        return array
    return np.ma.masked_array(np.asarray(fill_nulls(0)) if array.dtype.kind == "f" else array, mask)


def adapt_array(name: str, values: Any) -> Any:
    """Returns an Arrow column, pandas integers, an awkward array or a DLPack tensor as a numpy array.

    Masks nulls, and shares memory where the library allows it. Returns any other `values` unchanged.
    """
    kind = type(values)
    if isinstance(values, np.ndarray | list | tuple):
        return values
    try:
        if is_awkward(values):
            return values.to_numpy()
        if hasattr(kind, "is_null") and hasattr(kind, "__array__"):
            return _mask_nulls(np.asarray(values), values.is_null(), values.fill_null)
        if hasattr(kind, "hasnans") and values.dtype.kind in "iu":
            return _mask_nulls(np.asarray(values), values.isna(), values.fillna)
        if hasattr(kind, "__dlpack__"):
            return np.asarray(values) if hasattr(kind, "__array__") else np.from_dlpack(values)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        if is_awkward(values) and values.ndim > 1:
            raise ArgumentError(
                f"{name} is jagged, of type {values.type}. Only a worker's run accepts jagged columns, and its dim is "
                "then a sequence of them"
            ) from cause
        raise ArgumentError(f"{name} cannot be converted to a numpy array in host memory: {cause}") from cause
    return values


def list_named_columns(table: Any) -> list[tuple[str, Any]] | None:
    """Returns the names and columns of a pandas, polars or pyarrow table, or of awkward records. Otherwise None."""
    kind = type(table)
    if is_awkward(table):
        return [(name, table[name]) for name in table.fields] or None
    if hasattr(kind, "column_names"):
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(kind, "__len__") and hasattr(table, "columns"):
        return [(name, table[name]) for name in table.columns]
    return None
