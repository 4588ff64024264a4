"""CLUEstering's backend names, each of which selects the OpenCL devices of one kind."""

from ._context import Device, devices
from ._library import ArgumentError, Error, ForkError

_NAMES = ("cpu serial", "cpu openmp", "cpu tbb", "gpu cuda", "gpu hip")
_KINDS = ("cpu", "gpu")


def check_backend(backend: str | None) -> None:
    if backend is not None and backend not in _KINDS + _NAMES:
        raise ArgumentError(f"Invalid backend {backend!r}: it must be one of {', '.join(_KINDS + _NAMES)}")


def list_backend_devices(backend: str | None) -> list[Device]:
    """Returns all devices for None."""
    check_backend(backend)
    return [device for device in devices() if backend is None or backend.startswith(device.kind)]


def find_device(backend: str | None, device_id: int) -> int | None:
    if backend is None and device_id == 0:
        return None
    candidates = list_backend_devices(backend)
    if not 0 <= device_id < len(candidates):
        raise ArgumentError(f"backend {backend!r} has {len(candidates)} OpenCL devices, so no device_id {device_id}")
    return candidates[device_id].number


def list_backends() -> list[str]:
    """Returns the names that have a device."""
    try:
        return [name for name in _NAMES if list_backend_devices(name)]
    except ForkError:
        raise
    except Error:
        return []


def is_openmp_available() -> bool:
    """Returns whether the backend "cpu openmp" has a device, which is any OpenCL CPU. Thread-safe."""
    return "cpu openmp" in list_backends()


def is_tbb_available() -> bool:
    """Returns whether the backend "cpu tbb" has a device, which is any OpenCL CPU. Thread-safe."""
    return "cpu tbb" in list_backends()


def is_cuda_available() -> bool:
    """Returns whether the backend "gpu cuda" has a device, which is any OpenCL GPU. Thread-safe."""
    return "gpu cuda" in list_backends()


def is_hip_available() -> bool:
    """Returns whether the backend "gpu hip" has a device, which is any OpenCL GPU. Thread-safe."""
    return "gpu hip" in list_backends()
