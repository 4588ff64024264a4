"""Prints libabigail's description of an installed library's ABI.

Usage: describe_abi.py PREFIX | gzip -9n > released.abi.gz

It describes a probe that has a pointer to each exported function and public type. Unlike the library's own debug
information, the probe's has no private type and no duplicate.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def describe_abi(prefix):
    def run_command(*command, **options):
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout

    compiler = [os.environ.get("CC", "cc"), f"-I{prefix}/include", "-std=gnu11", "-xc", "-"]
    source = "".join(f'#include "{header}"\n' for header in sorted(prefix.glob("include/hgclue/*.h")))
    types = re.findall(r"(?:\} *|typedef struct \w+ )(hgclue_\w+);", run_command(*compiler, "-E", "-P", input=source))
    functions = run_command("nm", "--dynamic", "--defined-only", "-j", prefix / "lib/libhgclue.so").split()
    source += "".join(f"typeof({name}) *probe_{name};\n" for name in sorted({*types, *functions}))
    with tempfile.TemporaryDirectory() as directory:
        run_command(*compiler, "-shared", "-fPIC", "-gdwarf-4", "-o", "probe.so", input=source, cwd=directory)
        omitted = [
            "architecture",
            "comp-dir-path",
            "corpus-path",
            "elf-needed",
            "show-locs",
            "write-default-sizes",
        ]
        return run_command("abidw", *(f"--no-{name}" for name in omitted), "probe.so", cwd=directory)


if __name__ == "__main__":
    print(describe_abi(Path(sys.argv[1]).resolve()), end="")
