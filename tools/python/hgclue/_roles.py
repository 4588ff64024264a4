"""Finds the role of each column of a table, through tools/io/hits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ._io_library import call_io, decode_name, encode_name, ffi, load_io
from ._library import ArgumentError

ColumnChoice: TypeAlias = str | int | Literal[False]


@dataclass(frozen=True)
class RoleOptions:
    """The user's choices, and what a file tells besides its column names."""

    coords: Sequence[str | int] | None = None
    weight: ColumnChoice | None = None
    roles: Mapping[str, ColumnChoice] | None = None
    is_positional: bool = False
    is_headerless: bool = False
    title: str | None = None

    @property
    def is_explicit(self) -> bool:
        return self.coords is not None or self.weight is not None or bool(self.roles)


@dataclass
class Roles:
    """Column names. The lists have an entry for each axis."""

    coords: list[str] = field(default_factory=list)
    sigmas: list[str] = field(default_factory=list)
    periods: list[float] = field(default_factory=list)
    conditional_axis: int = -1
    columns: dict[str, str] = field(default_factory=dict)


class NoCoordinatesError(ArgumentError):
    """No option was given, and the table is not one of hits."""


def _get_column_name(names: Sequence[str], option: str, choice: Any) -> str:
    if choice is False and option != "coords":
        return ""
    if isinstance(choice, str) and choice:
        return choice
    if isinstance(choice, bool) or not hasattr(choice, "__index__") or not -len(names) <= choice < len(names):
        raise ArgumentError(f"{option} must hold a column's name or an index below {len(names)}, not {choice!r}")
    return str(names[choice])


def _create_query(
    names: Sequence[str], is_text: Sequence[bool], options: RoleOptions, preset: str | None
) -> tuple[Any, object]:
    """Returns a hits_query, and the memory that it points to."""
    io = load_io()
    choices = dict(options.roles or {}) | ({} if options.weight is None else {"weight": options.weight})
    coords = [options.coords] if isinstance(options.coords, str | int) else options.coords
    if coords is not None and not len(coords):
        raise ArgumentError(f"coords must name at least one column, not {coords!r}")
    pairs = [(encode_name(role), encode_name(_get_column_name(names, role, name))) for role, name in choices.items()]
    coord_names = [encode_name(_get_column_name(names, "coords", name)) for name in (() if coords is None else coords)]
    column_names = [encode_name(name) for name in names]
    pointers = {
        "names": ffi.new("char *[]", column_names),
        "is_text": ffi.new("bool[]", list(is_text)),
        "title": encode_name(options.title or ""),
        "choices": ffi.new("hits_choice[]", pairs),
        "coords": ffi.new("char *[]", coord_names),
    }
    presets = {
        "hgcal-silicon": io.HITS_PRESET_XY,
        "hgcal-scintillator": io.HITS_PRESET_ETA_PHI,
        "hgcal": io.HITS_PRESET_MIXED,
    }
    query = ffi.new("hits_query *", pointers)
    query.column_count, query.choice_count, query.coord_count = len(names), len(pairs), len(coord_names)
    query.is_headerless, query.is_positional, query.is_python = options.is_headerless, options.is_positional, True
    query.preset = presets.get(preset or "", io.HITS_NO_PRESET)
    return query, (pointers, pairs, coord_names, column_names)


def _list_hgcal_roles() -> list[str]:
    return [decode_name(load_io().hits_get_hgcal_role_name(role)) for role in range(load_io().HITS_HGCAL_ROLE_COUNT)]


def _check_choices(query: Any, optional_roles: Sequence[str] = ()) -> None:
    for choice in query.choices[0 : query.choice_count]:
        role = decode_name(choice.role)
        if not choice.is_role_found and role not in optional_roles and not role.startswith("sigma_"):
            raise ArgumentError(f"roles: this table has no role named {role!r}")


def find_hgcal_roles(
    names: Sequence[str], is_text: Sequence[bool], options: RoleOptions, preset: str | None, is_chain: bool = False
) -> dict[str, str]:
    """Returns the column of each role, for the hits of a `preset`, or without one for layer clusters."""
    io, (query, _memory) = load_io(), _create_query(names, is_text, options, preset)
    columns = ffi.new("int[]", io.HITS_HGCAL_ROLE_COUNT)
    if preset:
        call_io(io.hits_find_hgcal_hit_roles, query, is_chain, columns)
    else:
        call_io(io.hits_find_layer_cluster_roles, query, columns)
    _check_choices(query)
    return {role: names[column] for role, column in zip(_list_hgcal_roles(), columns, strict=True) if column >= 0}


def find_roles(
    names: Sequence[str], is_text: Sequence[bool], options: RoleOptions, params: Mapping[str, Any] | None = None
) -> Roles:
    """`params` are those of Clue, of which the preset, classes and metric require columns."""
    io, params = load_io(), params or {}
    query, _memory = _create_query(names, is_text, options, params.get("preset"))
    query.has_classes, query.has_uncertainties = bool(params.get("classes")), params.get("metric") == "uncertainty"
    found = ffi.new("hits_roles *")
    try:
        call_io(io.hits_find_roles, query, found)
    except ArgumentError as error:
        raise (error if found.axis_count or options.is_explicit else NoCoordinatesError(str(error))) from None
    _check_choices(query, ["class", *_list_hgcal_roles()])
    axes = found.axes[0 : found.axis_count]
    return Roles(
        [names[axis.column] for axis in axes],
        [names[axis.sigma_column] for axis in axes if axis.sigma_column >= 0],
        [axis.period for axis in axes],
        found.conditional_axis,
        {decode_name(io.hits_get_role_name(role)): names[i] for role, i in enumerate(found.columns) if i >= 0},
    )
