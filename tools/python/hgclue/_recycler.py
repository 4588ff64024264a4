"""Allocates output arrays in the memory of deleted results.

New memory costs a page fault every 4 KiB, which is a large fraction of the time of a call.
"""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from ._convert import Array
from ._library import ffi

_ALIGNMENT = 128
MIN_RECYCLED_BYTES = 1 << 15


class Recycler:
    """Keeps at most two free blocks for each key. One thread at a time may allocate; any thread may free."""

    def __init__(self) -> None:
        self._free_lists: defaultdict[str, deque[Any]] = defaultdict(lambda: deque(maxlen=2))

    def allocate(self, key: str, row_count: int, dtype: np.dtype[Any]) -> Array:
        byte_count = row_count * dtype.itemsize
        if byte_count < MIN_RECYCLED_BYTES:
            return np.empty(row_count, dtype)
        free_list = self._free_lists[key]
        while free_list:
            block = free_list.pop()
            # A small result that the caller keeps must not retain a large event's memory.
            if byte_count <= len(block) <= 2 * byte_count:
                break
        else:
            memory = np.empty(byte_count + byte_count // 4 + _ALIGNMENT, np.uint8)
            block = ffi.from_buffer(memory[-memory.ctypes.data % _ALIGNMENT :])
        # Deleting the last view of the array appends the block to the free list.
        return np.frombuffer(ffi.buffer(ffi.gc(block, free_list.append), byte_count), dtype)
