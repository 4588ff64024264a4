"""A program that was linked against the last release runs with this library. CONTRIBUTING.md has the rules."""

import gzip
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from describe_abi import describe_abi

RELEASED_ABI = Path(__file__).with_name("released.abi.gz")
# The library reads their new members only under a parameter that the release lacks.
EXTENSIBLE_STRUCTS = {"hgclue_clue_arrays", "hgclue_clue_views"}


def remove_members(struct, first_offset):
    for member in struct.findall("data-member"):
        if int(member.get("layout-offset-in-bits")) >= int(first_offset):
            struct.remove(member)


def remove_compatible_changes(released, current):
    """A suppression file cannot do this: it would also hide other changes to the same structs."""
    for old in released.iter("class-decl"):
        name, size = old.get("name"), old.get("size-in-bits")
        reserved = old.find("data-member/var-decl[@name='reserved']/..")
        for new in current.iterfind(f".//class-decl[@name='{name}']"):
            if reserved is not None:
                for struct in (old, new):
                    remove_members(struct, reserved.get("layout-offset-in-bits"))
            elif name in EXTENSIBLE_STRUCTS and int(new.get("size-in-bits")) > int(size):
                remove_members(new, size)
                new.set("size-in-bits", size)
    released_enumerators = {enumerator.get("name") for enumerator in released.iter("enumerator")}
    for enum in current.iter("enum-decl"):
        for enumerator in enum.findall("enumerator"):
            if enumerator.get("name") not in released_enumerators:
                enum.remove(enumerator)


def find_abi_breaks(prefix, directory):
    """Returns abidiff's report, or "" if the library in `prefix` is compatible."""
    trees = [
        ElementTree.fromstring(text) for text in (gzip.decompress(RELEASED_ABI.read_bytes()), describe_abi(prefix))
    ]
    remove_compatible_changes(*trees)
    paths = [directory / "released.abi", directory / "current.abi"]
    for path, tree in zip(paths, trees, strict=True):
        path.write_bytes(ElementTree.tostring(tree))
    # By default abidiff ignores renamed members, and so also exchanged members of one type.
    process = subprocess.run(["abidiff", "--harmless", "--no-added-syms", *paths], capture_output=True, text=True)
    return f"status {process.returncode}\n{process.stdout}{process.stderr}" if process.returncode else ""


def test_abi_installed_library_is_compatible(shared_prefix, tmp_path):
    report = find_abi_breaks(shared_prefix, tmp_path)
    assert not report, report


@pytest.mark.parametrize(
    ("header", "old", "new", "expected"),
    [
        ("clue.h", "float kappa;", "double kappa;", "hgclue_clue_params"),
        ("clue.h", "float dc, seed_distance,", "float seed_distance, dc,", "hgclue_clue_class"),
        ("clue.h", "float w0;", "int32_t w0;", "hgclue_clue_params"),
        ("clue.h", "uint64_t reserved[", "uint64_t extra, reserved[", "hgclue_clue_params"),
        ("clue.h", "uint32_t *cluster_offsets;", "uint32_t *inserted, *cluster_offsets;", "hgclue_clue_arrays"),
        ("pixel.h", "} hgclue_pixel_arrays;", "int appended; } hgclue_pixel_arrays;", "hgclue_pixel_arrays"),
        ("clue.h", "HGCLUE_METRIC_MANHATTAN,", "HGCLUE_METRIC_NEW, HGCLUE_METRIC_MANHATTAN,", "hgclue_metric"),
        ("clue.h", "void hgclue_clue_destroy(", "void hgclue_clue_destroy(int flags, ", "hgclue_clue_destroy"),
    ],
    ids=[
        "member-size",
        "exchanged",
        "member-type",
        "reserved-overflow",
        "inserted",
        "appended",
        "enumerator",
        "parameter",
    ],
)
def test_abi_incompatible_header_is_reported(shared_prefix, tmp_path, header, old, new, expected):
    prefix = shutil.copytree(shared_prefix, tmp_path / "prefix", symlinks=True)
    path = prefix / "include/hgclue" / header
    path.write_text(path.read_text().replace(old, new))
    assert expected in find_abi_breaks(prefix, tmp_path)


def test_abi_removed_function_is_reported(run_command, shared_prefix, tmp_path):
    prefix = shutil.copytree(shared_prefix, tmp_path / "prefix")
    run_command("cc", "-shared", "-xc", "-", "-o", prefix / "lib/libhgclue.so", input="void hgclue_version() {}")
    assert "hgclue_clue_run" in find_abi_breaks(prefix, tmp_path)
