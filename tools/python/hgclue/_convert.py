"""Converts the caller's values to arrays of the library's types."""

import functools
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._adapters import adapt_array
from ._library import ArgumentError, InputError

Array = NDArray[Any]
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


@functools.cache
def get_dtype(ctype: Any) -> np.dtype[Any]:
    """Returns the dtype of a C number type, an array of one, or a struct with one such member."""
    if ctype.kind == "struct":
        ((_, field),) = ctype.fields
        return get_dtype(field.type)
    if ctype.kind == "array":
        return np.dtype((get_dtype(ctype.item), ctype.length))
    names = {"float": "float32", "double": "float64", "_Bool": "bool"}
    return np.dtype(names.get(ctype.cname) or ctype.cname.removesuffix("_t"))


def is_number(value: Any) -> bool:
    """Returns whether `value` is a real number or its text."""
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _find_changed(source: Array, converted: Array) -> Array:
    if source.dtype.kind == "f" and converted.dtype.kind == "f":
        return np.asarray(np.isinf(converted) & np.isfinite(source))
    is_changed = (converted.astype(source.dtype) if converted.dtype.kind == "f" else converted) != source
    if source.dtype.kind == "f":
        # From this magnitude on the float type skips integers, so the value may have been rounded already.
        is_changed |= np.abs(source) >= 2.0 ** (np.finfo(source.dtype).nmant + 1)
    return np.asarray(is_changed)


def convert_array(name: str, values: Any, dtype: np.dtype[Any]) -> Array:
    """Copies only for another dtype or layout. Wider floats are rounded; any other change of value is an error."""
    if hasattr(values, "base_data"):
        raise ArgumentError(f"{name} is a pyopencl array: pass those to enqueue")
    values = adapt_array(name, values)
    if isinstance(values, np.ma.MaskedArray) and np.any(mask := np.ma.getmaskarray(values)):
        row = int(np.argmax(mask))
        raise InputError(f"row {row}: {name} is masked or null", row, name)
    try:
        source = np.asarray(values)
    except ValueError as cause:
        raise ArgumentError(f"{name} is not an array of numbers: {cause}") from cause
    # numpy converts a list to floats if only some of its integers are 2^63 or more.
    is_float_list = isinstance(values, list | tuple) and source.dtype == FLOAT64
    if is_float_list and dtype == np.uint64 and all(isinstance(value, int) and value >= 0 for value in values):
        source = np.array(values, dtype)
    if source.size and source.dtype.kind not in "biuf":
        value = next((value for value in source.flat if not is_number(str(value))), source.flat[0])
        raise ArgumentError(
            f"{name} must hold real numbers, not {source.dtype.name} such as {reprlib.repr(str(value))}"
        )
    with np.errstate(all="ignore"):
        converted: Array = np.require(source, dtype, ["C", "A", "E"])
        # numpy calls the cast from 64-bit integers to float64 safe.
        is_lossy = dtype.kind == "f" and source.dtype.kind in "iu" and source.itemsize == 8
        if not source.size or (np.can_cast(source.dtype, dtype) and not is_lossy):
            return converted
        is_changed = _find_changed(source, converted)
    if not is_changed.any():
        return converted
    row = int(np.argmax(is_changed))
    message = f"{name} is {source.dtype.name} {source.flat[row]}, which cannot be converted exactly to {dtype.name}"
    if source.dtype.kind == "f" and dtype.kind != "f" and converted.flat[row] == source.flat[row]:
        message += ": it may have been rounded already"
    raise InputError(f"row {row}: {message}", row, name) if source.ndim else ArgumentError(message)


def convert_column(name: str, values: Any, dtype: np.dtype[Any]) -> Array:
    """convert_array for one dimension."""
    if type(values) is np.ndarray and values.dtype is dtype and values.ndim == 1 and values.flags.carray:
        return values
    array = convert_array(name, values, dtype)
    if array.ndim != 1:
        raise ArgumentError(f"{name} must be one-dimensional, and has shape {array.shape}")
    return array
