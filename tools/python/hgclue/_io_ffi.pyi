# The module itself is written at build time by make_ffi.py.
from typing import Any

ffi: Any
