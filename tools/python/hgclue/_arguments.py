"""The arguments of one library call, validated so that the library stays within every array."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._adapters import adapt_array, list_named_columns
from ._buffers import DeviceBuffers, HostBuffers
from ._library import ArgumentError, ffi, lib
from ._signature import OFFSETS_BY_COUNT, Column, Signature


def split_axes(column: Column, values: Any) -> list[Any]:
    """Returns the array of each axis in `values`: a sequence, a table, or an array with a row for each axis."""
    if (named_columns := list_named_columns(values)) is not None:
        values = [axis_values for _, axis_values in named_columns]
    elif not column.is_output:
        values = adapt_array(column.name, values)
    is_sequence = hasattr(values, "__len__") and not hasattr(values, "keys")
    if not is_sequence or not 0 < len(values) <= column.max_axes:
        raise ArgumentError(
            f"{column.name} must be a sequence of 1 to {column.max_axes} arrays, one for each axis, not "
            + (f"of {len(values)}; transpose an array with a row for each point" if is_sequence else repr(type(values)))
        )
    axes = [values[axis] for axis in range(len(values))]
    return axes if column.is_output else [*map(adapt_array, column.labels, axes)]


class Arguments:
    """Keeps the input and output arrays of a call alive."""

    def __init__(
        self,
        signature: Signature,
        buffers: HostBuffers | DeviceBuffers,
        columns: Mapping[str, Any],
        outputs: str | Iterable[str] | None,
        out: Mapping[str, Any] | None,
    ) -> None:
        self.signature = signature
        self.buffers = buffers
        self.inputs: dict[Column, list[Any]] = {}
        self.outputs: dict[Column, list[Any]] = {}
        self.row_count = self._bind_inputs(columns)
        self._out = out or {}
        if outputs is None:
            outputs = () if self._out else signature.default_outputs
        self.output_names = [*([outputs] if isinstance(outputs, str) else outputs), *self._out]
        self.requested = signature.select_outputs(self.output_names)
        if tables := self._out.keys() - self.requested.keys():
            raise ArgumentError(f"the keys of out must be columns, and {tables.pop()} is a table")

        # A worker sets these before build_struct.
        self.axis_count: int | None = None
        self.scalars = {signature.row_count_field: self.row_count}
        self.capacities: dict[str | None, int] = dict.fromkeys(OFFSETS_BY_COUNT.values(), 2)
        """The row count of each output table or column that does not have `row_count` rows."""
        self.min_params: dict[str, int] = {}
        """The min values of the parameters that the worker must have reserved. A nested one is "outer.inner"."""

    def is_requested(self, table: str) -> bool:
        return table in [column.table for column in self.requested.values()]

    def bind_event_offsets(self) -> int | None:
        """Sets the scalars and outputs that `event_offsets` implies. Returns the event count, or None without them."""
        if not (offsets := [arrays[0] for column, arrays in self.inputs.items() if column.name == "event_offsets"]):
            return None
        if (offset_count := len(offsets[0])) < 2:
            raise ArgumentError(f"event_offsets has {offset_count} entries; it requires one per event and one more")
        self.scalars["event_count"] = offset_count - 1
        for count_key, name in OFFSETS_BY_COUNT.items():
            self.capacities[name] = offset_count
            if any(column.count_key == count_key for column in self.requested.values()):
                self.requested |= self.signature.select_outputs([name])
        return offset_count - 1

    def _bind_inputs(self, columns: Mapping[str, Any]) -> int:
        row_count, first_label = 0, None
        for name, values in columns.items():
            if (column := self.signature.inputs.get(name)) is None:
                raise ArgumentError(f"there is no column {name!r}; the columns are {', '.join(self.signature.inputs)}")
            if values is None:
                continue
            arrays = self.inputs[column] = []
            for axis_values in split_axes(column, values) if column.max_axes else (values,):
                label = column.labels[len(arrays)]
                array = self.buffers.bind_input(label, axis_values, column.dtype)
                arrays.append(array)
                if column.table and first_label is None:
                    row_count, first_label = len(array), label
                elif column.table and len(array) != row_count:
                    raise ArgumentError(f"{label} has {len(array)} rows, and {first_label} has {row_count}")
        if first_label is None:
            raise ArgumentError(f"no input was given; the columns are {', '.join(self.signature.inputs)}")
        if row_count > lib.HGCLUE_MAX_ROWS:
            raise ArgumentError(f"{first_label} has {row_count} rows, and the max in one call is {lib.HGCLUE_MAX_ROWS}")
        return row_count

    def _bind_output(self, column: Column, row_count: int, array_count: int) -> list[Any]:
        arrays = split_axes(column, self._out[column.name]) if column.max_axes else [self._out[column.name]]
        if len(arrays) != array_count:
            raise ArgumentError(f"{column.name} requires {array_count} arrays, one for each axis, not {len(arrays)}")
        for label, array in zip(column.labels, arrays, strict=False):
            self.buffers.check_output(label, array, column.dtype)
            if len(array) < row_count:
                raise ArgumentError(f"{label} requires a capacity of {row_count} rows, and has {len(array)}")
        return [array if len(array) == row_count else array[:row_count] for array in arrays]

    def _reject_overlap(self) -> None:
        seen: list[tuple[str, int, int, int]] = []
        for column, arrays in (self.inputs | self.outputs).items():
            for space, start, end in map(self.buffers.get_extent, arrays):
                for name, other_space, other_start, other_end in seen if column in self.outputs else ():
                    if space == other_space and max(start, other_start) < min(end, other_end):
                        raise ArgumentError(f"the output {column.name} overlaps {name}")
                seen.append((column.name, space, start, end))

    def allocate_outputs(self) -> None:
        for name, column in self.requested.items():
            row_count = self.capacities.get(column.table or name, self.row_count)
            labels = column.labels[: self.axis_count]
            if name in self._out:
                self.outputs[column] = self._bind_output(column, row_count, len(labels))
            else:
                self.outputs[column] = [self.buffers.allocate(label, row_count, column.dtype) for label in labels]
        if self._out:
            self._reject_overlap()

    def build_struct(self, struct_type: Any) -> Any:
        """Allocates the outputs, and returns the struct that points to all columns."""
        self.allocate_outputs()
        struct = ffi.new(struct_type, self.scalars)
        for column, arrays in (self.inputs | self.outputs).items():
            owner = getattr(struct, column.member) if column.member else struct
            references = [self.buffers.get_reference(column.pointer_type, array) for array in arrays]
            setattr(owner, column.field, references if column.max_axes else references[0])
        return struct
