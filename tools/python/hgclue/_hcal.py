"""HCAL: channel parameters and pulse shapes, and pulse evaluation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Generic, TypedDict, TypeVar, Unpack

import numpy as np

from ._conditions import Conditions, check_length
from ._context import DeviceChoice
from ._convert import Array, convert_column
from ._library import ArgumentError, lib
from ._result import Pending, Request, Result
from ._signature import Signature
from ._worker import Events, Out, Worker

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pyopencl.array import Array as DeviceArray

ColumnT = TypeVar("ColumnT")


class HcalParams(TypedDict, total=False):
    shift: int


class Queries(TypedDict, Generic[ColumnT]):
    channel: ColumnT
    time: ColumnT


class HcalConditions(Conditions):
    """HCAL channel parameters and pulse shapes, copied to `device`. Immutable and thread-safe.

    `param1` and `param2` have an entry for each hashed channel id. `shapes` maps a shape id to its 1 ns bins, which are
    padded with zeros. Raises ArgumentError or InputError for an invalid array.
    """

    _module = "hcal"

    def __init__(
        self, *, param1: ArrayLike, param2: ArrayLike, shapes: Mapping[int, ArrayLike], device: DeviceChoice = None
    ) -> None:
        padded = np.zeros((len(shapes), lib.HGCLUE_HCAL_SHAPE_BINS), np.float32)
        for row, (shape_id, values) in zip(padded, shapes.items(), strict=True):
            bins = convert_column(f"shape {shape_id}", values, padded.dtype)
            if len(bins) > len(row):
                raise ArgumentError(f"shape {shape_id} has {len(bins)} bins, and the max is {len(row)}")
            row[: len(bins)] = bins
        arrays = self._convert_columns(param1=param1, param2=param2, shape_id=list(shapes), shape_bins=padded.ravel())
        check_length(arrays, ("param2",), len(arrays["param1"]), "channel")
        self._upload(device, arrays, channel_count=len(arrays["param1"]), shape_count=len(shapes))


_HCAL = Signature("hcal", ("pulses",))


class Pulses(Worker):
    """Evaluates HCAL pulses: sample i is the 25 ns slice i + `shift`. Immutable and thread-safe.

    `device` is as for Clue. `params` are the fields of hgclue_hcal_params, and are copied. Raises
    ArgumentError for an invalid parameter.
    """

    _module = "hcal"

    def __init__(self, *, device: DeviceChoice = None, **params: Unpack[HcalParams]) -> None:
        super().__init__(device, params)

    def run(
        self, conditions: HcalConditions, *, out: Out = None, **queries: Unpack[Queries[ArrayLike]]
    ) -> Result[Array]:
        """Computes `pulse` under `conditions`, with a row of ten samples for each `channel` and `time`.

        Returns a result that the caller owns. `out` maps column names to arrays that receive them. The inputs are not
        modified or kept. Thread-safe. Raises ArgumentError for an invalid array, InputError for an invalid value, and
        Error if the device fails.
        """
        return self._run(_HCAL, queries, None, out, HcalConditions._get_handle(conditions))

    def submit(self, conditions: HcalConditions, *, out: Out = None, **queries: Unpack[Queries[ArrayLike]]) -> Request:
        """Starts `run`, and returns a request that keeps the arrays alive. Do not modify them until its `wait` returns.

        Thread-safe. Raises the errors of `run`, but `wait` raises InputError for a value that the kernels reject.
        """
        return self._submit(_HCAL, queries, None, out, HcalConditions._get_handle(conditions))

    def enqueue(
        self,
        conditions: HcalConditions,
        *,
        out: Out = None,
        wait_for: Events = None,
        **queries: Unpack[Queries[DeviceArray]],
    ) -> Pending:
        """Enqueues `run` on pyopencl arrays of the exact dtypes, after their events and those of `wait_for`.

        The result keeps the arrays alive. Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not
        a queue.
        """
        return self._enqueue(_HCAL, queries, None, out, wait_for, HcalConditions._get_handle(conditions))
