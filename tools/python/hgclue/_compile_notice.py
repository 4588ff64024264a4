"""The log message that explains a slow first call."""

import contextlib
import logging
import threading
from collections.abc import Iterator

DELAY_SECONDS = 1.0


@contextlib.contextmanager
def report_slow_compile(module: str) -> Iterator[None]:
    """Logs a warning from another thread if the block is still running after DELAY_SECONDS."""
    message = f"hgclue: compiling the {module} OpenCL kernels for this device and these parameters..."
    timer = threading.Timer(DELAY_SECONDS, logging.getLogger("hgclue").warning, [message])
    # No thread can start at interpreter shutdown or at the process's thread limit.
    with contextlib.suppress(RuntimeError):
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if timer.is_alive():
            timer.join()
