"""Dependencies have one direction: see docs/architecture.md."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODULES = ["clue", "trackster", "pixel", "strip", "hcal"]
MODULE_BY_HEADER = {"layer.h": "clue", "layer.hpp": "clue"}
PUBLIC = ["include/hgclue"]

# The directories that each layer may include from, besides its own.
PERMITTED_LAYERS = {
    "cl/prim": PUBLIC,
    "include/hgclue": [],
    "lib/runtime": PUBLIC,
    "lib/prim": [*PUBLIC, "lib/runtime", "cl/prim"],
    **{f"cl/{module}": [*PUBLIC, "cl/prim"] for module in MODULES},
    **{f"lib/{module}": [*PUBLIC, "lib/runtime", "lib/prim", f"cl/{module}"] for module in MODULES},
    "lib/chain": [*PUBLIC, "lib/runtime"],  # uses the modules through their public headers
    "tools/reference": PUBLIC,
    "tools/io": PUBLIC,
    "tools/python": PUBLIC,
    "tools/scripts": PUBLIC,
    "tools/run": [*PUBLIC, "tools/io", "tools/reference"],  # selftest compares with the references
    "tools/bench": [*PUBLIC, "tools/io", "tools/reference"],
}
SEARCH_PATH = ["include", "include/hgclue", "cl", "lib", "tools", "tests"]


def get_layer(path):
    return "/".join(path.relative_to(ROOT).parts[:2])


def find_includes():
    """Yields (source, header) for each #include of a file of the project."""
    for top in ["cl", "include", "lib", "tools"]:
        for source in (path for path in (ROOT / top).rglob("*") if path.suffix in {".c", ".cpp", ".h", ".hpp", ".cl"}):
            for name in re.findall(r'(?m)^\s*#\s*include\s*(?:"|<(?=hgclue/))(.*?)[">]', source.read_text()):
                candidates = [source.parent / name, *(ROOT / directory / name for directory in SEARCH_PATH)]
                if found := [path for path in candidates if path.is_file()]:
                    yield source, found[0].resolve()


def test_layer_includes_only_lower_layers():
    pairs = list(find_includes())
    assert (ROOT / "lib/runtime/device.c", ROOT / "lib/runtime/device.h") in pairs
    assert [(a, b) for a, b in pairs if get_layer(b) not in [get_layer(a), *PERMITTED_LAYERS[get_layer(a)]]] == []


def test_algorithm_includes_no_other_algorithm():
    def get_module(path):
        names = (path.parent.name, MODULE_BY_HEADER.get(path.name, path.stem))
        return next((name for name in MODULES if name in names), None)

    in_library = [(a, b) for a, b in find_includes() if a.relative_to(ROOT).parts[0] in {"cl", "include", "lib"}]
    above_modules = {"hgclue.hpp", "chain.h", "chain.hpp"}
    in_library = [(a, b) for a, b in in_library if a.name not in above_modules]
    assert not any(b.name == "chain.h" and get_module(a) for a, b in in_library)
    assert any(get_module(b) for _, b in in_library)
    assert [(a, b) for a, b in in_library if get_module(b) not in (None, get_module(a))] == []


def test_include_graph_has_no_cycle():
    """A .c file and its .h file are one node."""
    sorter = TopologicalSorter()
    for pair in find_includes():
        source, header = (re.sub(r"\.(c|cpp|h)$", "", str(path.relative_to(ROOT))) for path in pair)
        if source != header:
            sorter.add(source, header)
    assert "lib/runtime/device" in sorter.static_order()  # raises CycleError
