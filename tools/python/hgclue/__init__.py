"""Clusters particle-detector data on any OpenCL device: CLUE, CLUE3D, pixels, strips and HCAL pulses."""

from ._backends import is_cuda_available, is_hip_available, is_openmp_available, is_tbb_available
from ._backends import list_backends as _list_backends
from ._blobs import test_blobs
from ._clue import Clue
from ._clusterer import clusterer
from ._context import Device, devices
from ._estimate import suggest_parameters
from ._hcal import HcalConditions, Pulses
from ._library import ArgumentError, Error, ForkError, InputError, OutOfMemoryError, get_version
from ._pinned import empty_pinned
from ._pixel import Pixels
from ._result import Pending, Request, Result
from ._strip import StripConditions, Strips
from ._table import Table, read_table
from ._tracksters import Tracksters

__all__ = [
    "ArgumentError",
    "Clue",
    "Device",
    "Error",
    "ForkError",
    "HcalConditions",
    "InputError",
    "OutOfMemoryError",
    "Pending",
    "Pixels",
    "Pulses",
    "Request",
    "Result",
    "StripConditions",
    "Strips",
    "Table",
    "Tracksters",
    "clusterer",
    "devices",
    "empty_pinned",
    "is_cuda_available",
    "is_hip_available",
    "is_openmp_available",
    "is_tbb_available",
    "read_table",
    "suggest_parameters",
    "test_blobs",
]

__version__ = get_version()


def __getattr__(name: str) -> list[str]:
    """Lists `backends` on access, so that importing does not start OpenCL, which could not be used after a fork."""
    if name != "backends":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _list_backends()
