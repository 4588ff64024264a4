"""Uploads calibration arrays to the device."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ._context import DeviceChoice, get_context
from ._convert import Array, convert_column, get_dtype
from ._library import ArgumentError, create_object, ffi


class Conditions:
    """Immutable, and safe to share between threads and between workers on the same `device`."""

    _module: ClassVar[str]

    def _convert_columns(self, **columns: Any) -> dict[str, Array]:
        fields = dict(ffi.typeof(f"hgclue_{self._module}_calibration").fields)
        return {
            name: convert_column(name, values, get_dtype(fields[name].type.item)) for name, values in columns.items()
        }

    def _upload(self, device: DeviceChoice, arrays: Mapping[str, Array], **counts: int) -> None:
        calibration = ffi.new(f"hgclue_{self._module}_calibration *", counts)
        for name, array in arrays.items():
            setattr(calibration, name, ffi.from_buffer("void *", array))
        self._context = get_context(device)
        self._handle = create_object(f"{self._module}_conditions", self._context, calibration)

    @classmethod
    def _get_handle(cls, conditions: object) -> Any:
        if not isinstance(conditions, cls):
            raise ArgumentError(f"conditions must be {cls.__name__}, not {type(conditions).__name__}")
        return conditions._handle


def check_length(arrays: Mapping[str, Array], names: tuple[str, ...], length: int, unit: str) -> None:
    for name in names:
        if name in arrays and len(arrays[name]) != length:
            raise ArgumentError(f"{name} has {len(arrays[name])} entries, and requires {length}: one for each {unit}")
