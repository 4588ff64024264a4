"""Lists devices, and creates one context for each in a process."""

from __future__ import annotations

import os
import threading
import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ._library import ArgumentError, call_library, create_object, decode_string, ffi, lib

if TYPE_CHECKING:
    import pyopencl

DeviceChoice: TypeAlias = "str | int | pyopencl.CommandQueue | None"

_CL_DEVICE_TYPE_CPU = 2
_CL_DEVICE_TYPE_GPU = 4


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `number` selects it as the `device` of a worker. Immutable."""

    number: int
    name: str
    kind: str
    """One of "cpu", "gpu" and "other"."""
    platform: str
    driver: str
    compute_units: int
    memory_bytes: int


# Some drivers list no devices to one thread while another is starting them.
_startup_lock = threading.Lock()
_named_contexts: dict[str | None, Any] = {}
_adopted_contexts: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()


def _reset_lock_in_child() -> None:
    global _startup_lock
    _startup_lock = threading.Lock()


os.register_at_fork(after_in_child=_reset_lock_in_child)


def devices() -> list[Device]:
    """Returns a new list of the OpenCL devices. Thread-safe. Raises Error, with what to install, if there is none."""
    count = ffi.new("size_t *")
    with _startup_lock:
        call_library(lib.hgclue_list_devices, ffi.NULL, 0, count)
        infos = ffi.new("hgclue_device_info[]", count[0])
        call_library(lib.hgclue_list_devices, infos, len(infos), count)
    return [
        Device(
            number,
            decode_string(info.name),
            "gpu" if info.type & _CL_DEVICE_TYPE_GPU else "cpu" if info.type & _CL_DEVICE_TYPE_CPU else "other",
            decode_string(info.platform),
            decode_string(info.driver),
            info.compute_units,
            info.memory_bytes,
        )
        for number, info in enumerate(infos)
    ]


def get_queue(device: DeviceChoice) -> pyopencl.CommandQueue | None:
    if device is None or isinstance(device, str | int):
        return None
    if not all(hasattr(device, name) for name in ("int_ptr", "context", "device")):
        raise ArgumentError(f"device must be a name, a number or a pyopencl.CommandQueue, not {type(device).__name__}")
    return device


def get_context(device: DeviceChoice) -> Any:
    """Workers and conditions that name one device share a context, and so its compiled programs."""
    queue = get_queue(device)
    params = ffi.new("hgclue_context_params *")
    lib.hgclue_context_params_init(params)
    with _startup_lock:
        if queue is None:
            name = None if device is None else str(device)
            if name not in _named_contexts:
                params.device = _referenced = ffi.NULL if name is None else ffi.new("char[]", name.encode())
                _named_contexts[name] = create_object("context", params)
            return _named_contexts[name]
        key = (queue.context.int_ptr, queue.device.int_ptr)
        if (context := _adopted_contexts.get(key)) is None:
            params.opencl_context = ffi.cast("cl_context", key[0])
            params.opencl_device = ffi.cast("cl_device_id", key[1])
            context = _adopted_contexts[key] = create_object("context", params)
        return context
