"""Allocates, validates and references columns: numpy arrays on the host, and pyopencl arrays on the device."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ._convert import convert_column
from ._library import ArgumentError, ffi
from ._pinned import allocate_pinned_result, is_pinned
from ._recycler import MIN_RECYCLED_BYTES, Recycler

if TYPE_CHECKING:
    import pyopencl

Extent = tuple[int, int, int]
"""An address space, and the start and end offsets in it."""


def _check_layout(name: str, array: Any, dtype: np.dtype[Any]) -> None:
    if array.dtype != dtype.base or array.ndim != 1 + dtype.ndim or array.shape[1:] != dtype.shape:
        shape = ", ".join(["rows", *map(str, dtype.shape)])
        raise ArgumentError(f"{name} must be {dtype.base} of shape ({shape}), not {array.dtype} of {array.shape}")
    if not array.flags.c_contiguous:
        raise ArgumentError(f"{name} must be contiguous, and has strides {array.strides}")


class HostBuffers:
    def __init__(self, context: Any) -> None:
        self.bind_input = convert_column
        self.get_reference = ffi.from_buffer
        self._context = context
        self._recycler = Recycler()
        self._pins_results = False

    def select_result_memory(self, inputs: Iterable[Any]) -> None:
        """Pinned memory does not survive a fork, so only a caller that already uses it gets pinned results."""
        self._pins_results = any(is_pinned(array, self._context) for array in inputs)

    def allocate(self, key: str, row_count: int, dtype: np.dtype[Any]) -> Any:
        pins = self._pins_results and row_count * dtype.itemsize >= MIN_RECYCLED_BYTES
        array = allocate_pinned_result(self._context, row_count, dtype) if pins else None
        return self._recycler.allocate(key, row_count, dtype) if array is None else array

    def check_output(self, name: str, array: Any, dtype: np.dtype[Any]) -> None:
        if type(array) is np.ma.MaskedArray or not isinstance(array, np.ndarray):
            raise ArgumentError(f"{name} must be a numpy array, not {type(array).__name__}")
        if not (array.flags.writeable and array.flags.aligned):
            raise ArgumentError(f"{name} must be writeable and aligned")
        _check_layout(name, array, dtype)

    def get_extent(self, array: Any) -> Extent:
        start = int(ffi.cast("uintptr_t", ffi.from_buffer(array)))
        return 0, start, start + array.nbytes


class DeviceBuffers:
    def __init__(self, queue: pyopencl.CommandQueue) -> None:
        import pyopencl.array

        self.cl = pyopencl
        self.queue = queue
        # pyopencl gives an empty array no buffer, which the library would read as an absent column.
        self._placeholder = pyopencl.Buffer(queue.context, pyopencl.mem_flags.READ_WRITE, 1)

    def allocate(self, key: str, row_count: int, dtype: np.dtype[Any]) -> Any:
        return self.cl.array.Array(self.queue, (row_count, *dtype.shape), dtype.base)

    def bind_input(self, name: str, array: Any, dtype: np.dtype[Any]) -> Any:
        if not isinstance(array, self.cl.array.Array):
            raise ArgumentError(f"{name} must be a pyopencl array, not {type(array).__name__}; pass host arrays to run")
        if array.size and not isinstance(array.base_data, self.cl.MemoryObjectHolder):
            raise ArgumentError(f"{name} must be in a buffer, not in shared virtual memory")
        _check_layout(name, array, dtype)
        return array

    check_output = bind_input

    def get_reference(self, pointer_type: Any, array: Any) -> Any:
        buffer, offset, _ = self.get_extent(array)
        return ffi.cast("cl_mem", buffer), offset

    def get_extent(self, array: Any) -> Extent:
        if not array.size:
            return self._placeholder.int_ptr, 0, 0
        return array.base_data.int_ptr, array.offset, array.offset + array.nbytes
