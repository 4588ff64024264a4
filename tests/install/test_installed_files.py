import re

import pytest


def list_needed_libraries(run_command, path):
    return set(re.findall(r"NEEDED.*\[(lib[^.]+)", run_command("readelf", "--dynamic", path)))


def test_library_soname_is_versioned(run_command, shared_prefix):
    assert "soname: [libhgclue.so.0]" in run_command("readelf", "--dynamic", shared_prefix / "lib/libhgclue.so")
    assert re.fullmatch(r"libhgclue\.so\.\d+\.\d+\.\d+", (shared_prefix / "lib/libhgclue.so.0").resolve().name)


def test_library_exports_equal_header_declarations(run_command, shared_prefix):
    includes = "".join(f'#include "{header}"\n' for header in shared_prefix.glob("include/hgclue/*.h"))
    declarations = run_command("cc", "-E", "-P", "-", input=includes)
    declared = set(re.findall(r'visibility\("default"\)\)\)[^(]*?(\w+) *\(', declarations))
    exported = set(run_command("nm", "--dynamic", "--defined-only", "-j", shared_prefix / "lib/libhgclue.so").split())
    assert "hgclue_clue_run" in exported
    assert exported == declared
    assert [name for name in exported if not name.startswith("hgclue_")] == []


def test_static_library_symbols_have_project_prefixes(run_command, static_prefix):
    assert list(static_prefix.glob("lib/*.so*")) == []
    names = re.findall(
        r" [A-Z] (\S+)", run_command("nm", "--extern-only", "--defined-only", static_prefix / "lib/libhgclue.a")
    )
    assert {name.split("_")[0] for name in names} == {"hgclue", "hg"}


def test_library_dependencies_are_libc_and_opencl(run_command, shared_prefix):
    assert list_needed_libraries(run_command, shared_prefix / "lib/libhgclue.so") - {"libm", "libpthread"} == {
        "libc",
        "libOpenCL",
    }


def test_command_loads_no_cpp_runtime(run_command, shared_prefix):
    """An older libstdc++ in the process prevents drivers that ship a newer one from loading."""
    loaded = run_command("ldd", shared_prefix / "bin/hgclue-run")
    assert "libOpenCL" in loaded
    assert "c++" not in loaded


@pytest.mark.parametrize(
    "compiler", ["cc -xc -std=c11", "cc -xc -std=c23", "c++ -xc++ -std=c++11", "c++ -xc++ -std=c++23"]
)
def test_header_included_alone_compiles(run_command, repository, shared_prefix, compiler):
    names = [f"hgclue/{header.name}" for header in repository.glob("include/hgclue/*.h")]
    names += [f"hgclue/shared/{header.name}" for header in repository.glob("include/hgclue/shared/*.h")]
    assert "hgclue/shared/clue.h" in names
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{shared_prefix}/include"]
    for name in names:
        run_command(
            *compiler.split(), *flags, "-", input=f"#include <{name}>\n#include <{name}>\nint main(void) {{}}\n"
        )


def test_installed_command_sample_event_is_clustered(run_command, shared_prefix, examples):
    command = [shared_prefix / "bin/hgclue-run", "clue", "event.csv", "--preset", "hgcal-silicon"]
    result = run_command(*command, cwd=examples).splitlines()
    assert "clusterId" in result[0]
    assert len(result) == len((examples / "event.csv").read_text().splitlines())


def test_installed_command_has_manual_and_completion(shared_prefix):
    assert ".TH" in (shared_prefix / "share/man/man1/hgclue-run.1").read_text()
    assert "complete " in (shared_prefix / "share/bash-completion/completions/hgclue-run").read_text()
