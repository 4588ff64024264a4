"""Strips: clusters the digis of silicon strip modules by three thresholds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypedDict, TypeVar, Unpack

import numpy as np

from ._arguments import Arguments
from ._conditions import Conditions, check_length
from ._context import DeviceChoice
from ._convert import Array
from ._jagged import accept_jagged
from ._library import lib
from ._result import Pending, Request, Result
from ._signature import Signature
from ._worker import Events, Out, Outputs, Worker

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pyopencl.array import Array as DeviceArray

ColumnT = TypeVar("ColumnT")


class StripParams(TypedDict, total=False):
    channel_threshold: float
    seed_threshold: float
    cluster_threshold: float
    min_good_charge: float
    max_sequential_holes: int
    max_sequential_bad: int
    max_adjacent_bad: int
    max_cluster_size: int
    remove_apv_shots: bool
    keep_rejected: bool


class StripDigis(TypedDict, Generic[ColumnT]):
    detid: ColumnT
    strip: ColumnT
    adc: ColumnT


class StripConditions(Conditions):
    """The calibration of strip modules, copied to `device`. Immutable and thread-safe.

    `detid`, `strip_count`, `thickness` and `bad_module` have an entry for each module. `raw_noise` and `bad_strip` have
    one for each strip, and `gain` for each APV, module after module. Raises ArgumentError or InputError for an invalid
    array.
    """

    _module = "strip"

    def __init__(
        self,
        *,
        detid: ArrayLike,
        strip_count: ArrayLike,
        raw_noise: ArrayLike,
        gain: ArrayLike,
        thickness: ArrayLike | None = None,
        bad_module: ArrayLike | None = None,
        bad_strip: ArrayLike | None = None,
        device: DeviceChoice = None,
    ) -> None:
        optional = {"thickness": thickness, "bad_module": bad_module, "bad_strip": bad_strip}
        present = {name: values for name, values in optional.items() if values is not None}
        arrays = self._convert_columns(detid=detid, strip_count=strip_count, raw_noise=raw_noise, gain=gain, **present)
        strip_counts = arrays["strip_count"].astype(np.int64)
        check_length(arrays, ("strip_count", "thickness", "bad_module"), len(arrays["detid"]), "module")
        check_length(arrays, ("raw_noise", "bad_strip"), int(strip_counts.sum()), "strip")
        check_length(arrays, ("gain",), int(-(strip_counts // -lib.HGCLUE_STRIP_APV_STRIPS).sum()), "APV")
        self._upload(device, arrays, module_count=len(strip_counts))


_STRIP = Signature("strip", ("clusters", "amplitudes"))
_BATCH = Signature("strip_batch", ("clusters", "amplitudes"))


class Strips(Worker):
    """Clusters strip digis. Immutable and thread-safe.

    `device` is as for Clue. `params` are the fields of hgclue_strip_params, and are copied. Raises
    ArgumentError for an invalid parameter.
    """

    _module = "strip"

    def __init__(self, *, device: DeviceChoice = None, **params: Unpack[StripParams]) -> None:
        super().__init__(device, params)

    @accept_jagged
    def run(
        self,
        conditions: StripConditions,
        *,
        event_offsets: ArrayLike | None = None,
        outputs: Outputs = None,
        out: Out = None,
        **digis: Unpack[StripDigis[ArrayLike]],
    ) -> Result[Array]:
        """Clusters host arrays under `conditions`. `outputs` names tables or columns: "clusters" and "amplitudes".

        With `event_offsets`, the first row of each event and then the row count, the digis are a batch of events. Its
        "clusters" come with `cluster_offsets`. Jagged awkward arrays are a batch too, with jagged "clusters".

        Returns a result that the caller owns. `out` maps column names to arrays that receive them. The inputs are not
        modified or kept. Thread-safe. Raises ArgumentError for an invalid array, InputError for an invalid value, and
        Error if the device fails.
        """
        handle = StripConditions._get_handle(conditions)
        if event_offsets is not None:
            return self._run(_BATCH, {**digis, "event_offsets": event_offsets}, outputs, out, handle)
        return self._run(_STRIP, digis, outputs, out, handle)

    def submit(
        self,
        conditions: StripConditions,
        *,
        outputs: Outputs = None,
        out: Out = None,
        **digis: Unpack[StripDigis[ArrayLike]],
    ) -> Request:
        """Starts `run`, and returns a request that keeps the arrays alive. Do not modify them until its `wait` returns.

        Thread-safe. Raises the errors of `run`, but `wait` raises InputError for a value that the kernels reject.
        """
        return self._submit(_STRIP, digis, outputs, out, StripConditions._get_handle(conditions))

    def enqueue(
        self,
        conditions: StripConditions,
        *,
        outputs: Outputs = None,
        out: Out = None,
        wait_for: Events = None,
        **digis: Unpack[StripDigis[DeviceArray]],
    ) -> Pending:
        """Enqueues `run` on pyopencl arrays of the exact dtypes, after their events and those of `wait_for`.

        The result keeps the arrays alive. Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not
        a queue.
        """
        return self._enqueue(_STRIP, digis, outputs, out, wait_for, StripConditions._get_handle(conditions))

    def _complete_arguments(self, arguments: Arguments) -> None:
        arguments.bind_event_offsets()
        arguments.capacities["amplitudes"] = lib.hgclue_strip_max_amplitudes(self._params.struct, arguments.row_count)
