"""Writes a cffi module that declares the types and functions of C headers.

Usage: make_ffi.py OUTPUT DEPFILE INCLUDE_DIRECTORY HEADER_PATTERNS COMPILER...

HEADER_PATTERNS are space-separated glob patterns within INCLUDE_DIRECTORY.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

# cffi knows the standard types itself, and cannot parse the system's headers.
STUB_HEADERS = {
    "stdbool.h": "",
    "stddef.h": "",
    "stdint.h": "",
    "CL/cl.h": "typedef uint32_t cl_uint; typedef uint64_t cl_device_type;"
    + "".join(f"typedef struct _cl_{t} *cl_{t};" for t in ("context", "device_id", "command_queue", "mem", "event")),
}


def preprocess_headers(headers: list[Path], command: list[str]) -> str:
    includes = "".join(f'#include "{path}"\n' for path in headers)
    with tempfile.TemporaryDirectory() as directory:
        for name, text in STUB_HEADERS.items():
            Path(directory, name).parent.mkdir(exist_ok=True)
            Path(directory, name).write_text(f"#pragma once\n{text}\n")
        options = ["-E", "-P", "-dD", "-nostdinc", "-D__attribute__(x)=", "-isystem", directory, "-xc", "-"]
        return subprocess.run(command + options, input=includes, stdout=subprocess.PIPE, text=True, check=True).stdout


def extract_declarations(text: str) -> str:
    """Keeps what cffi can bind: types, exported functions and the macros that are plain numbers."""
    numbers = re.findall(r"^#define HGCLUE_\w+ (?:0x[0-9A-F]+|\d+)u?$", text, flags=re.MULTILINE)
    text = re.sub(r"^#.*|\[\[.*?\]\]", "", text, flags=re.MULTILINE)
    declarations = []
    depth = 0
    is_inline = False
    for token in re.split(r"([{}]|\bstatic inline\b)", text):
        is_inline |= token == "static inline"
        depth += (token == "{") - (token == "}")
        if not is_inline:
            declarations.append(token)
        elif token == "}" and depth == 0:
            is_inline = False
    return "\n".join([*numbers, "".join(declarations)])


def main() -> None:
    output, depfile, directory, patterns, *compiler = sys.argv[1:]
    headers = [path for pattern in patterns.split() for path in sorted(Path(directory).glob(pattern))]
    command = [*compiler, "-I", directory, "-MMD", "-MF", depfile, "-MT", output]
    ffi = cffi.FFI()
    ffi.cdef(extract_declarations(preprocess_headers(headers, command)))
    ffi.set_source(f"hgclue.{Path(output).stem}", None)
    ffi.emit_python_code(output)
    # A new header changes its directory.
    with open(depfile, "a") as file:
        file.writelines(f"{output}: {path}\n" for path in {str(path.parent).replace(" ", r"\ ") for path in headers})


if __name__ == "__main__":
    main()
