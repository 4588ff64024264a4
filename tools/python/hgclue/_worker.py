"""The base class of the modules: a pool of library workers, and run, submit and enqueue on one of them."""

from __future__ import annotations

import copy
import operator
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._arguments import Arguments
from ._buffers import DeviceBuffers, HostBuffers
from ._compile_notice import report_slow_compile
from ._context import DeviceChoice, get_context, get_queue
from ._convert import Array
from ._library import ArgumentError, Error, ForkError, InputError, call_library, create_object, ffi, lib
from ._params import Params, convert_uint32
from ._result import Pending, Request, Result, read_counts
from ._signature import Signature

if TYPE_CHECKING:
    import pyopencl

Outputs: TypeAlias = "str | Iterable[str] | None"
Out: TypeAlias = "Mapping[str, Any] | None"
Events: TypeAlias = "Iterable[pyopencl.Event] | None"


class _LibraryWorker:
    """A worker of the C library, with the memory for its results. For one thread at a time."""

    def __init__(self, module: str, device: DeviceChoice, params: Params) -> None:
        queue = get_queue(device)
        self.context = get_context(device)
        self.handle = create_object(module, self.context, ffi.cast("cl_command_queue", queue.int_ptr if queue else 0))
        self.process_id = os.getpid()
        self.host_buffers = HostBuffers(self.context)
        self.device_buffers = DeviceBuffers(queue) if queue else None
        self.max_rows: int | None = None
        self._module = module
        self._params = params.struct

    def reserve(self, max_rows: int, min_params: Mapping[str, int]) -> None:
        params = ffi.new(ffi.typeof(self._params), self._params[0])
        for path, minimum in min_params.items():
            outer, _, name = path.rpartition(".")
            owner = getattr(params, outer) if outer else params
            setattr(owner, name, max(minimum, getattr(owner, name)))
        self.max_rows = None
        with report_slow_compile(self._module):
            call_library(getattr(lib, f"hgclue_{self._module}_reserve"), self.handle, params, max_rows)
        self.max_rows, self._params = max_rows, params

    def satisfies(self, min_params: Mapping[str, int]) -> bool:
        return all(operator.attrgetter(path)(self._params) >= minimum for path, minimum in min_params.items())

    def reserve_for(self, arguments: Arguments) -> None:
        row_count = arguments.row_count
        if self.max_rows is None:
            self.reserve(row_count, arguments.min_params)
        elif row_count > self.max_rows:
            self.reserve(min(row_count + row_count // 4, lib.HGCLUE_MAX_ROWS), arguments.min_params)
        elif not self.satisfies(arguments.min_params):
            self.reserve(self.max_rows, arguments.min_params)


class Worker:
    """Holds immutable parameters. Any number of threads may call its methods at once.

    The first call opens the device, so a worker can be created before a fork, and pickled.
    """

    _module: str

    def __init__(self, device: DeviceChoice, params: Mapping[str, Any]) -> None:
        get_queue(device)
        self._device = device
        self._params = self._create_params(params)
        self._module = self._params.module
        self._keywords = copy.deepcopy(dict(params))
        self._summary_type = ffi.typeof(f"hgclue_{self._module}_summary *")
        # By Signature.is_double, so that a change of precision does not reserve again.
        self._idle: dict[bool, list[_LibraryWorker]] = {False: [], True: []}

    def __getstate__(self) -> tuple[DeviceChoice, dict[str, Any]]:
        return self._device, self._keywords

    def __setstate__(self, state: tuple[DeviceChoice, dict[str, Any]]) -> None:
        Worker.__init__(self, *state)

    def __repr__(self) -> str:
        keywords = self._keywords if self._device is None else {"device": self._device} | self._keywords
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in keywords.items())})"

    def reserve(self, max_rows: int) -> None:
        """Compiles and allocates for one thread, so that an `enqueue` of up to `max_rows` rows does neither.

        With Clue, float64 coordinates require `precision="double"`, and an axis count other than 2 `dimensions`.
        Thread-safe. Raises ArgumentError if `max_rows` exceeds a limit, and Error if the device cannot be opened or a
        kernel does not compile.
        """
        is_double = self._keywords.get("precision") == "double"
        worker = self._acquire(is_double)
        try:
            worker.reserve(convert_uint32("max_rows", max_rows), {})
        finally:
            self._idle[is_double].append(worker)

    def _create_params(self, keywords: Mapping[str, Any]) -> Params:
        return Params(self._module, keywords)

    def _acquire(self, is_double: bool) -> _LibraryWorker:
        try:
            return self._idle[is_double].pop()
        except IndexError:
            pass
        return _LibraryWorker(self._module, self._device, self._params)

    def _complete_arguments(self, arguments: Arguments) -> None:
        """Sets the module's scalars, capacities and min parameters."""

    def _call_on_host(
        self,
        signature: Signature,
        columns: Mapping[str, Any],
        outputs: Outputs,
        out: Out,
        conditions: tuple[Any, ...],
        scalars: Mapping[str, int],
        request: Request | None = None,
    ) -> tuple[Arguments, Any]:
        """Calls the library's `run`, or its `submit` if `request` is given. Returns the arguments and the summary."""
        worker = self._acquire(signature.is_double)
        try:
            arguments = Arguments(signature, worker.host_buffers, columns, outputs, out)
            arguments.scalars |= scalars
            self._complete_arguments(arguments)
            worker.host_buffers.select_result_memory(array for arrays in arguments.inputs.values() for array in arrays)
            arrays = arguments.build_struct(signature.arrays_type)
            # The library would reserve by itself, but a compile there would not be reported.
            if worker.max_rows is None or not worker.satisfies(arguments.min_params):
                worker.reserve_for(arguments)
            summary = ffi.new(self._summary_type)
            values = [worker.handle, *conditions, arrays, summary]
            if request:
                values += [ffi.NULL, ffi.NULL, request._bind(arguments, summary)]
            try:
                call_library(getattr(lib, f"hgclue_{signature.name}_{'submit' if request else 'run'}"), *values)
            except InputError:
                raise
            except Error:
                # The call may have failed while it grew the scratch memory.
                worker.max_rows = None
                raise
        finally:
            self._idle[signature.is_double].append(worker)
        return arguments, summary

    def _run(
        self,
        signature: Signature,
        columns: Mapping[str, Any],
        outputs: Outputs,
        out: Out,
        *conditions: Any,
        **scalars: int,
    ) -> Result[Array]:
        arguments, summary = self._call_on_host(signature, columns, outputs, out, conditions, scalars)
        return Result(arguments, read_counts(summary))

    def _submit(
        self, signature: Signature, columns: Mapping[str, Any], outputs: Outputs, out: Out, *conditions: Any
    ) -> Request:
        request = Request()
        self._call_on_host(signature, columns, outputs, out, conditions, {}, request)
        return request

    def _enqueue(
        self,
        signature: Signature,
        columns: Mapping[str, Any],
        outputs: Outputs,
        out: Out,
        wait_for: Events,
        *conditions: Any,
        **scalars: int,
    ) -> Pending:
        worker = self._acquire(signature.is_double)
        try:
            if (buffers := worker.device_buffers) is None:
                raise ArgumentError(f"enqueue requires a pyopencl.CommandQueue as device, not {self._device!r}")
            # pyopencl, which is called first, has no such check.
            if worker.process_id != os.getpid():
                raise ForkError("OpenCL cannot be used after fork: start a new process instead")
            arguments = Arguments(signature, buffers, columns, outputs, out)
            arguments.scalars |= scalars
            self._complete_arguments(arguments)
            views = arguments.build_struct(signature.views_type)
            summary = buffers.allocate("summary", ffi.sizeof(self._summary_type.item) // 4, np.dtype(np.uint32))
            views.summary = buffers.get_reference(None, summary)
            worker.reserve_for(arguments)
            written = [summary, *(array for arrays in arguments.outputs.values() for array in arrays)]
            read = [array for arrays in arguments.inputs.values() for array in arrays]
            events = [*(wait_for or ()), *(event for array in read + written for event in array.events)]
            for event in events:
                if not isinstance(event, buffers.cl.Event):
                    raise ArgumentError(f"wait_for must hold pyopencl events, not {type(event).__name__}")
            wait_list = [ffi.cast("cl_event", event.int_ptr) for event in events]
            done = ffi.new("cl_event *")
            enqueue = getattr(lib, f"hgclue_{signature.name}_enqueue")
            call_library(enqueue, worker.handle, *conditions, views, len(wait_list), wait_list, done)
        finally:
            self._idle[signature.is_double].append(worker)
        event = buffers.cl.Event.from_int_ptr(int(ffi.cast("intptr_t", done[0])), retain=False)
        for array in written:
            # Array.add_event may block. This event completes after all those that it replaces.
            array.events[:] = [event]
        return Pending(arguments, event, summary, self._summary_type, getattr(lib, f"hgclue_{self._module}_check"))
