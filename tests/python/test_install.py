"""The other tests run on an installed wheel. These check its contents."""

from importlib import metadata
from pathlib import Path

import hgclue

# Prints a result, and the paths of the loaded hgclue libraries.
SCRIPT = """
import hgclue
print(hgclue.Clue(dc=1, kappa=1).run(dim=([0, 0.5, 9], [0, 0, 0]), weight=[2, 1, 2]).cluster_index.tolist())
print(*{line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps") if "libhgclue" in line})
"""


def test_wheel_contains_only_package_and_libraries(run_python):
    package = Path(hgclue.__file__).resolve().parent
    assert run_python("-c", SCRIPT).splitlines() == ["[0, 0, 1]", str(package / "libhgclue.so")]
    version = metadata.version("hgclue")
    assert hgclue.__version__ == version
    assert {file.parts[0] for file in metadata.files("hgclue")} == {"hgclue", f"hgclue-{version}.dist-info"}
    assert (package / "py.typed").exists()


def test_import_loads_no_large_dependency(run_python):
    assert (
        run_python(
            "-c", "import hgclue, sys; print({'pandas', 'matplotlib', 'awkward', 'pyopencl'} & set(sys.modules))"
        )
        == "set()\n"
    )
