"""The return values of run, submit and enqueue."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ._arguments import Arguments
from ._convert import Array
from ._library import Error, ForkError, InputError, call_library, ffi, lib
from ._signature import TableSpec

if TYPE_CHECKING:
    import pyopencl
    import pyopencl.array

ArrayT = TypeVar("ArrayT")

_ERROR_FIELDS = ("fault", "input_error", "invalid_value")


def read_counts(summary: Any) -> dict[str, int]:
    """Includes the counts of nested summaries. `cluster_count` becomes "clusters"."""
    counts: dict[str, int] = {}
    for name, field in ffi.typeof(summary).item.fields:
        if field.type.kind == "struct":
            counts |= read_counts(ffi.addressof(summary, name))
        elif name not in _ERROR_FIELDS:
            counts[name.replace("_count", "s")] = getattr(summary, name)
    return counts


class Columns(dict[str, ArrayT]):
    """Output columns by name, also as attributes. A column with axes is `position1`, `position2` and so on."""

    def __init__(self, arguments: Arguments, counts: Mapping[str, int]) -> None:
        self._tables: dict[str, TableSpec] = {}
        for column, arrays in arguments.outputs.items():
            if column.count_key and counts:
                arrays = [array[: counts[column.count_key]] for array in arrays]
            for axis, array in enumerate(arrays):
                self[column.labels[axis]] = array
                self._tables[column.labels[axis]] = TableSpec(column.table, column.count_key, column.prefix)

    def __getattr__(self, name: str) -> ArrayT:
        if name not in self:
            raise AttributeError(f"this result has {', '.join(self)}, but no {name}; request it with `outputs`")
        return self[name]

    def table(self, name: str) -> dict[str, ArrayT]:
        """Returns the columns of the table `name`, which have one length, without copying them.

        Thread-safe. Raises KeyError if the call did not request that table.
        """
        table = {
            label.removeprefix(spec.prefix): self[label] for label, spec in self._tables.items() if spec.name == name
        }
        if not table:
            raise KeyError(f"this result has no table {name}; request it with `outputs`")
        return table


class Result(Columns[ArrayT]):
    """The output columns of a completed call, as a dict whose keys are also attributes.

    The caller owns the arrays, which outlive the worker. `summary` holds the call's counts, such as "clusters".
    """

    def __init__(self, arguments: Arguments, counts: dict[str, int]) -> None:
        if counts.get("unknown_digis") == arguments.row_count > 0:
            raise InputError(f"none of the {arguments.row_count} digis has a detid of the conditions", 0, "detid")
        self.summary = counts
        super().__init__(arguments, counts)


_interrupted_memory: list[object] = []
"""Arrays of requests whose wait was interrupted. The library may still write to them, so they are never freed."""


def _discard_request(handle: Any, *referenced_memory: object) -> None:
    if handle[0]:
        lib.hgclue_request_wait(handle[0], ffi.NULL)


class Request:
    """A submitted call on host arrays, which it keeps alive. Deleting it waits for the call and discards the result."""

    def __init__(self, outcome: Result[Array] | Error | None = None) -> None:
        self._handle = ffi.new("hgclue_request **")
        self._lock = threading.Lock()
        self._outcome = outcome
        self._finishers: list[Callable[[Result[Array]], None]] = []
        """Each modifies the result once, in this order, before `wait` returns it."""

    def _bind(self, arguments: Arguments, summary: Any) -> Any:
        """Returns the library's `request` argument. Precedes the call, so that no interrupt frees arrays in flight."""
        self._arguments, self._summary = arguments, summary
        self._finalizer = weakref.finalize(self, _discard_request, self._handle, arguments, summary)
        return self._handle

    def wait(self) -> Result[Array]:
        """Waits, then returns or raises what `run` would. May be called repeatedly, from any thread."""
        with self._lock:
            if self._outcome is None:
                self._outcome = Error("an earlier wait for this request was interrupted")
                self._finalizer.detach()
                try:
                    call_library(lib.hgclue_request_wait, self._handle[0])
                    self._outcome = Result(self._arguments, read_counts(self._summary))
                except Error as error:
                    self._outcome = error
                except BaseException:
                    _interrupted_memory.append((self._arguments, self._summary))
                    raise
            while self._finishers and not isinstance(self._outcome, Error):
                self._finishers.pop(0)(self._outcome)
        if isinstance(self._outcome, Error):
            raise self._outcome
        return self._outcome


class Pending(Columns["pyopencl.array.Array"]):
    """The output columns of enqueued work, at their full capacity. Later kernels may use them at once.

    The caller owns the arrays. `event` completes with the work. `device_summary` is the module's summary struct on the
    device, as uint32 words.
    """

    def __init__(
        self, arguments: Arguments, event: pyopencl.Event, summary: Any, summary_type: Any, check: Any
    ) -> None:
        super().__init__(arguments, {})
        self.event = event
        self.device_summary: pyopencl.array.Array = summary
        self._arguments = arguments
        self._process_id = os.getpid()
        self._summary_type = summary_type
        self._check = check

    def wait(self) -> Result[pyopencl.array.Array]:
        """Waits, and returns the same device arrays with each table sliced to its row count.

        Thread-safe. Raises InputError for an invalid input value, and ForkError in a forked child.
        """
        if os.getpid() != self._process_id:
            raise ForkError("OpenCL cannot be used after fork: wait in the process that enqueued")
        words = self.device_summary.get()
        summary = ffi.cast(self._summary_type, ffi.from_buffer(words))
        call_library(self._check, summary)
        return Result(self._arguments, read_counts(summary))
