"""64-bit detids. The library uses a detid only to break ties, so its rank among the call's ids is equivalent."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._convert import Array, convert_column
from ._library import ArgumentError

UINT32, UINT64 = np.dtype(np.uint32), np.dtype(np.uint64)


class NarrowedDetids:
    """`columns` and `out` are those of a host call, with uint32 detids. `output_name` is its column of detids."""

    def __init__(self, columns: Mapping[str, Any], out: Mapping[str, Any] | None, output_name: str) -> None:
        self.columns, self.out, self._output_name = columns, out, output_name
        self._ids_by_rank: Array | None = None
        self._wide_output: Array | None = None
        if (values := columns.get("detid")) is not None and getattr(values, "dtype", None) is not UINT32:
            ids = convert_column("detid", values, UINT64)
            if ids.max(initial=0) >> 32:
                self._ids_by_rank, ids = np.unique(ids, return_inverse=True)
            self.columns = {**columns, "detid": ids.astype(UINT32)}
        if not out or output_name not in out:
            return
        array = out[output_name]
        if isinstance(array, np.ndarray) and array.dtype == UINT64 and array.flags.writeable:
            self._wide_output, self.out = array, {**out, output_name: np.empty(array.shape, UINT32)}
        elif self._ids_by_rank is not None:
            raise ArgumentError(
                f"{output_name} must be a writeable uint64 array, since detid has {self._ids_by_rank[-1]}"
            )

    def restore_ids(self, result: dict[str, Array]) -> None:
        """Replaces the ranks in `result` by the ids."""
        if (ids := result.get(self._output_name)) is None:
            return
        if self._ids_by_rank is not None:
            ids = self._ids_by_rank[ids]
        if self._wide_output is not None:
            self._wide_output[: len(ids)] = ids
            ids = self._wide_output[: len(ids)]
        result[self._output_name] = ids
