"""Loads tools/io, the table library, on first use, and converts its errors to exceptions."""

import functools
from pathlib import Path
from typing import Any

from ._io_ffi import ffi
from ._library import ArgumentError, Error, OutOfMemoryError

__all__ = ["ffi"]


@functools.cache
def load_io() -> Any:
    try:
        return ffi.dlopen(str(Path(__file__).with_name("libhgclue-io.so")), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
    except OSError as cause:
        raise Error(f"{cause}. Tables require the shared libraries that this package was built with") from cause


def encode_name(name: str) -> Any:
    return ffi.new("char[]", name.encode(errors="surrogateescape"))


def decode_name(chars: Any) -> str:
    return str(ffi.string(chars), "utf-8", "surrogateescape")


def call_io(function: Any, *arguments: Any, error_type: type[Exception] = ArgumentError) -> Any:
    """Calls a function whose last argument is the error, and whose result is false or NULL on failure."""
    error = ffi.new("io_error *")
    if result := function(*arguments, error):
        return result
    message = str(ffi.string(error.message), "utf-8", "replace")
    raise (OutOfMemoryError if message.endswith("out of memory") else error_type)(message)
