"""Pixel digis: duplicate removal and clustering."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, Literal, NotRequired, TypedDict, TypeVar, Unpack

import numpy as np

from ._arguments import Arguments
from ._context import DeviceChoice
from ._convert import Array
from ._jagged import accept_jagged
from ._library import ArgumentError
from ._params import convert_uint32
from ._result import Pending, Request, Result
from ._signature import Signature
from ._worker import Events, Out, Outputs, Worker

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pyopencl.array import Array as DeviceArray

ColumnT = TypeVar("ColumnT")


class PixelParams(TypedDict, total=False):
    preset: Literal["phase1", "phase2"]
    module_count: int
    rows: int
    columns: int
    layer1_modules: int
    layer1_threshold: int
    threshold: int
    thresholds: ArrayLike
    remove_duplicates: bool
    cluster_table: bool
    morphing: bool
    morph_modules: ArrayLike


class PixelDigis(TypedDict, Generic[ColumnT]):
    xx: ColumnT
    yy: ColumnT
    adc: NotRequired[ColumnT]
    module_ind: ColumnT


_PIXEL = Signature("pixel", ("labels",))
_BATCH = Signature("pixel_batch", ("labels",))
_DUPLICATES = Signature("pixel_duplicates", ("labels",))


def _make_bitmap_scalars(module: int | None) -> dict[str, int]:
    return {} if module is None else {"bitmap_module": convert_uint32("bitmap_module", module)}


class Pixels(Worker):
    """Clusters pixel digis, by default those of CMS's Phase-1 detector. Immutable and thread-safe.

    `device` is as for Clue. `params` are the fields of hgclue_pixel_params, and are copied. Raises
    ArgumentError for an invalid parameter.
    """

    _module = "pixel"

    def __init__(self, *, device: DeviceChoice = None, **params: Unpack[PixelParams]) -> None:
        # The library has no empty list: without one it morphs every module.
        if np.size(params.get("morph_modules", 0)) == 0:
            del params["morph_modules"]
            params["morphing"] = False
        super().__init__(device, params)

    @accept_jagged
    def run(
        self,
        *,
        event_offsets: ArrayLike | None = None,
        outputs: Outputs = None,
        out: Out = None,
        **digis: Unpack[PixelDigis[ArrayLike]],
    ) -> Result[Array]:
        """Clusters host arrays. `outputs` names tables or columns: "labels" by default, "modules" and "clusters".

        With `event_offsets`, the first row of each event and then the row count, the digis are a batch of events. Its
        "clusters" come with `cluster_offsets`, and it has no "modules". Jagged awkward arrays are a batch too, with a
        jagged result.

        Returns a result that the caller owns. `out` maps column names to arrays that receive them. The inputs are not
        modified or kept. Thread-safe. Raises ArgumentError for an invalid array, InputError for an invalid value, and
        Error if the device fails.
        """
        if event_offsets is not None:
            return self._run(_BATCH, {**digis, "event_offsets": event_offsets}, outputs, out)
        return self._run(_PIXEL, digis, outputs, out)

    def submit(self, *, outputs: Outputs = None, out: Out = None, **digis: Unpack[PixelDigis[ArrayLike]]) -> Request:
        """Starts `run`, and returns a request that keeps the arrays alive. Do not modify them until its `wait` returns.

        Thread-safe. Raises the errors of `run`, but `wait` raises InputError for a value that the kernels reject.
        """
        return self._submit(_PIXEL, digis, outputs, out)

    def enqueue(
        self,
        *,
        outputs: Outputs = None,
        out: Out = None,
        wait_for: Events = None,
        **digis: Unpack[PixelDigis[DeviceArray]],
    ) -> Pending:
        """Enqueues `run` on pyopencl arrays of the exact dtypes, after their events and those of `wait_for`.

        The result keeps the arrays alive. Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not
        a queue.
        """
        return self._enqueue(_PIXEL, digis, outputs, out, wait_for)

    def run_duplicates(
        self,
        *,
        bitmap_module: int | None = None,
        outputs: Outputs = None,
        out: Out = None,
        **digis: Unpack[PixelDigis[ArrayLike]],
    ) -> Result[Array]:
        """Marks duplicates without clustering. With `bitmap_module`, also returns that module's status `bitmap`.

        The other parameters, ownership, thread safety and errors are those of `run`.
        """
        return self._run(_DUPLICATES, digis, outputs, out, **_make_bitmap_scalars(bitmap_module))

    def enqueue_duplicates(
        self,
        *,
        bitmap_module: int | None = None,
        outputs: Outputs = None,
        out: Out = None,
        wait_for: Events = None,
        **digis: Unpack[PixelDigis[DeviceArray]],
    ) -> Pending:
        """Enqueues `run_duplicates` on pyopencl arrays of the exact dtypes, after their events and those of `wait_for`.

        The result keeps the arrays alive. Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not
        a queue.
        """
        return self._enqueue(_DUPLICATES, digis, outputs, out, wait_for, **_make_bitmap_scalars(bitmap_module))

    def _complete_arguments(self, arguments: Arguments) -> None:
        arguments.bind_event_offsets()
        params = self._params.struct
        arguments.capacities["modules"] = params.module_count + 1
        arguments.capacities["bitmap"] = params.columns * ((params.rows + 15) // 16)
        if "bitmap_module" in arguments.scalars:
            arguments.requested |= _DUPLICATES.select_outputs(["bitmap"])
        elif "bitmap" in arguments.requested:
            raise ArgumentError("the output bitmap requires bitmap_module")
        if arguments.is_requested("clusters"):
            arguments.min_params["cluster_table"] = True
