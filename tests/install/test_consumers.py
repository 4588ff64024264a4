"""Builds and runs docs/examples in each way that docs/embedding.md and docs/cpp.md describe."""

import json
import os
import re
import shlex
import shutil

import pytest

EXPECTED_OUTPUT = {
    "first_result": "[0, 0, 0, 1, 1, -1]\n",
    "host_arrays": "2 clusters: 0 0 0 1 1 -1\n",
    "own_kernel": "1 of 2 clusters passed\n",
    "pipeline": "".join(f"{100 * event} clusters\n" for event in range(1, 7)),
    "streams": "100 clusters\n200 clusters\n500 clusters\n",
    "tasks": "100 clusters\n200 clusters\n",
    "tracksters": "10 GeV in 5 layer clusters\n20 GeV in 5 layer clusters\n",
}


@pytest.mark.parametrize("kind", ["shared", "static"])
@pytest.mark.parametrize("name", ["host_arrays", "own_kernel", "pipeline", "tracksters"])
def test_c_example_with_pkg_config_runs(run_command, request, examples, kind, name):
    prefix = request.getfixturevalue(f"{kind}_prefix")
    env = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = run_command("pkg-config", "--cflags", "--libs", "hgclue", env=env).split()
    run_command("cc", "-Wall", "-Wextra", "-Werror", f"{name}.c", *flags, cwd=examples)
    assert run_command(examples / "a.out", env=env) == EXPECTED_OUTPUT[name]


@pytest.mark.parametrize(("kind", "name"), [("shared", "tasks"), ("static", "streams")])
def test_cpp_example_with_cmake_and_moved_prefix_runs(run_command, request, examples, tmp_path, kind, name):
    prefix = shutil.copytree(request.getfixturevalue(f"{kind}_prefix"), tmp_path / "moved", symlinks=True)
    flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
    run_command("cmake", "-S.", "-Bbuild", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", flags, cwd=examples)
    commands = run_command("cmake", "--build", "build", "--verbose", "--target", name, cwd=examples)
    assert f"{prefix}/include" in commands
    assert f"{prefix}/lib/libhgclue" in commands
    assert run_command(examples / "build" / name) == EXPECTED_OUTPUT[name]


def test_cpp_example_with_fetch_content_runs_and_installs(run_command, repository, examples, tmp_path):
    options = [f"-DHGCLUE_REPOSITORY={repository.as_uri()}", "-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER"]
    options += ["-DHGCLUE_MESON_OPTIONS=--buildtype=plain", "-DCMAKE_INSTALL_LIBDIR=lib"]
    run_command("cmake", "-S.", "-Bbuild", "-GNinja", *options, cwd=examples)
    run_command("cmake", "--build", "build", "--target", "first_result", cwd=examples)
    assert run_command(examples / "build/first_result") == EXPECTED_OUTPUT["first_result"]
    assert len(re.findall(".+", (examples / "first_result.cpp").read_text())) <= 8

    run_command("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=examples)
    for path in ["lib/libhgclue.a", "lib/cmake/hgclue/hgclueConfig.cmake", "include/hgclue/hgclue.hpp"]:
        assert (tmp_path / "prefix" / path).is_file()


def test_subproject_builds_only_library_and_exposes_only_public_headers(run_command, repository, examples):
    (examples / "subprojects").mkdir()
    (examples / "subprojects/hgclue.wrap").write_text(f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = head\n")
    run_command("meson", "setup", "build", "--force-fallback-for=hgclue", "--buildtype=plain", cwd=examples)
    run_command("ninja", "-C", "build", cwd=examples)
    assert run_command(examples / "build/host_arrays") == EXPECTED_OUTPUT["host_arrays"]
    assert {path.name for path in examples.glob("build/subprojects/hgclue/*/")} <= {"cl", "lib"}

    # Compiles each header with the include path that the dependency gives to the parent project.
    entries = json.loads((examples / "build/compile_commands.json").read_text())
    (entry,) = (entry for entry in entries if entry["file"] == "../host_arrays.c")
    flags = [argument for argument in shlex.split(entry["command"]) if argument.startswith("-I")]
    source = "#include <hgclue/shared/pixel.h>\n"
    for header in (path for top in ("cl", "lib") for path in (repository / top).rglob("*.h")):
        parts = header.relative_to(repository).parts
        for name in ("/".join(parts[first:]) for first in range(len(parts) - 1)):
            source += f"#if __has_include(<{name}>)\n#error {name} is visible\n#endif\n"
    assert "<runtime/device.h>" in source
    run_command("cc", "-xc", "-fsyntax-only", *flags, "-", input=source, cwd=entry["directory"])


@pytest.mark.parametrize("page", ["embedding.md", "cpp.md", "hgcal.md"])
def test_guide_code_blocks_match_examples(repository, examples, page):
    def strip_indentation(text):
        return re.sub(r"(?m)^ +", "", text)

    known = strip_indentation(
        "\n".join([*(path.read_text() for path in examples.iterdir()), *EXPECTED_OUTPUT.values()])
    )
    guide = (repository / "docs" / page).read_text()
    blocks = re.findall(r"(?s)```(?:c|cpp|cmake|meson|text)\n(.*?)```", guide)
    assert blocks
    assert [block for block in blocks if strip_indentation(block) not in known] == []
