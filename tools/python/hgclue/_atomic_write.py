"""Replaces a file atomically."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary path with the name of `path`. After the block, the file written there replaces `path`."""
    final = Path(path).resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such directory", str(Path(path).parent))
    if final.exists() and not final.is_file():
        yield Path(path)
        return
    with tempfile.TemporaryDirectory(dir=final.parent, prefix=".hgclue") as directory:
        yield Path(directory, final.name)
        # Matplotlib adds an extension to a name that has none.
        for temporary in Path(directory).iterdir():
            target = final.with_name(temporary.name)
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
