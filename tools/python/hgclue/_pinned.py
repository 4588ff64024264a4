"""numpy arrays in pinned memory, which the library transfers with no staging copy."""

import math
import operator
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import DeviceChoice, get_context
from ._convert import Array
from ._library import ArgumentError, Error, call_library, ffi, lib

MAX_RESULT_BYTES = 256 << 20
"""The limit on the process's live pinned results."""


class _Block:
    """The base object of an array and its views. The library keeps the context alive until the block is freed."""

    def __init__(self, context: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.context = context
        self.byte_count = math.prod(shape) * dtype.itemsize
        if self.byte_count >= 1 << 63:
            raise ArgumentError(f"shape {shape} is too large")
        pointer = ffi.new("void **")
        call_library(lib.hgclue_pinned_allocate, context, self.byte_count, pointer)
        self._memory = ffi.gc(pointer[0], lib.hgclue_pinned_free)
        address = int(ffi.cast("uintptr_t", self._memory))
        self.__array_interface__ = {"get_version": 3, "shape": shape, "typestr": dtype.str, "data": (address, False)}


def empty_pinned(shape: int | Iterable[int], dtype: DTypeLike = np.float32, *, device: DeviceChoice = None) -> Array:
    """Returns an uninitialised C-contiguous array that workers on `device` transfer with no staging copy.

    A call with such an input also returns its results in pinned memory. A forked child must access neither.
    The caller owns the array. Thread-safe. Raises ArgumentError for an invalid `shape` or `dtype`, and Error if the
    memory cannot be pinned.
    """
    lengths = tuple(map(operator.index, shape if isinstance(shape, Iterable) else (shape,)))
    if min(lengths, default=0) < 0:
        raise ArgumentError(f"shape {lengths} has a negative length")
    if (element_type := np.dtype(dtype)).kind not in "biuf":
        raise ArgumentError(f"dtype must be a boolean, integer or floating-point type, not {element_type}")
    return np.asarray(_Block(get_context(device), lengths, element_type))


def is_pinned(array: object, context: Any) -> bool:
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, _Block) and array.context is context


# The size of each live result block. A dict needs no lock, which a finalizer or a forked child could find held.
_result_bytes: dict[weakref.ref[_Block], int] = {}


def allocate_pinned_result(context: Any, row_count: int, dtype: np.dtype[Any]) -> Array | None:
    """Returns None if the array would exceed MAX_RESULT_BYTES, or if the memory cannot be pinned."""
    if sum(_result_bytes.copy().values()) + row_count * dtype.itemsize > MAX_RESULT_BYTES:
        return None
    try:
        block = _Block(context, (row_count, *dtype.shape), dtype.base)
    except Error:
        return None
    _result_bytes[weakref.ref(block, _result_bytes.pop)] = block.byte_count
    return np.asarray(block)
