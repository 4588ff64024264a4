"""Loads the C library, and converts its errors to exceptions."""

from pathlib import Path
from typing import Any

from ._ffi import ffi

__all__ = ["ffi"]

try:
    # Never unloaded: objects that outlive this module at exit still call their destructors.
    lib = ffi.dlopen(str(Path(__file__).with_name("libhgclue.so")), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
except OSError as cause:
    raise ImportError(
        f"{cause}. hgclue requires the OpenCL loader and a driver: on Debian, ocl-icd-libopencl1 and pocl-opencl-icd"
    ) from cause


class Error(Exception):
    """The base class of hgclue's exceptions. Itself raised for a missing device or a failure of the driver."""


class ArgumentError(Error, ValueError):
    """A parameter, an array or a file is invalid, or exceeds a limit."""


class InputError(Error, ValueError):
    """A value in the data is invalid. The first such value is at index `row` of `column`."""

    def __init__(self, message: str, row: int = 0, column: str = "") -> None:
        super().__init__(message)
        self.row = row
        self.column = column


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate host or device memory."""


class ForkError(Error):
    """The process used OpenCL, then forked."""


def decode_string(chars: Any) -> str:
    return str(ffi.string(chars), "utf-8", "replace")


def get_version() -> str:
    return decode_string(lib.hgclue_version())


def call_library(function: Any, *arguments: Any) -> None:
    """Calls a function whose last argument is the error. cffi releases the GIL meanwhile."""
    error = ffi.new("hgclue_error *")
    status = function(*arguments, error)
    if status == lib.HGCLUE_OK:
        return
    message = decode_string(error.message)
    if status == lib.HGCLUE_ERROR_INPUT:
        raise InputError(message, error.row, decode_string(error.column))
    if status in (lib.HGCLUE_ERROR_ARGUMENT, lib.HGCLUE_ERROR_TOO_LARGE):
        raise ArgumentError(message)
    if status == lib.HGCLUE_ERROR_MEMORY:
        raise OutOfMemoryError(message)
    if status == lib.HGCLUE_ERROR_FORKED:
        raise ForkError(f'{message}. With multiprocessing, use get_context("spawn") or get_context("forkserver")')
    raise Error(message)


def create_object(kind: str, *arguments: Any) -> Any:
    """Creates an hgclue_KIND that is destroyed with its last reference."""
    handle = ffi.new(f"hgclue_{kind} **")
    call_library(getattr(lib, f"hgclue_{kind}_create"), *arguments, handle)
    return ffi.gc(handle[0], getattr(lib, f"hgclue_{kind}_destroy"))
