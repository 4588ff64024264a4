"""Times hgclue.sklearn.CLUE, DBSCAN and HDBSCAN on Gaussian blobs, and prints the table of docs/sklearn.md.

Requires the package with its extra `sklearn`.
"""

import argparse
import multiprocessing
import resource
import time
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from hgclue import suggest_parameters
from hgclue.sklearn import CLUE

MIN_MEASUREMENT_SECONDS = 0.5
WARM_UP_ROWS = 1000
HEADER = ["dimensions", "points", "CLUE", "CLUE, estimating", "DBSCAN", "HDBSCAN", "DBSCAN / CLUE"]


class Measurement(NamedTuple):
    text: str
    seconds: float | None = None
    is_complete: bool = False


def time_fit(estimator: Any, X: Any, y: Any, memory_bytes: int | None, connection: Connection) -> None:
    """Sends None after the warm-up, which compiles CLUE's kernels, and then the measurement."""
    estimator.fit(X[:WARM_UP_ROWS])
    connection.send(None)
    if memory_bytes:
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    times: list[float] = []
    try:
        while sum(times) < MIN_MEASUREMENT_SECONDS:
            start = time.perf_counter()
            estimator.fit(X)
            times.append(time.perf_counter() - start)
    except MemoryError:
        connection.send(Measurement("out of memory"))
        return
    score = adjusted_rand_score(y, estimator.labels_)
    connection.send(Measurement(f"{min(times):.3g} s ({score:.3f})", min(times), is_complete=True))


def measure_estimator(estimator: Any, X: Any, y: Any, timeout: float, memory_bytes: int | None) -> Measurement:
    """Forks, so that the limits can be enforced. This process never starts OpenCL."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=time_fit, args=(estimator, X, y, memory_bytes, sender))
    process.start()
    sender.close()
    try:
        receiver.recv()
        return receiver.recv() if receiver.poll(timeout) else Measurement(f"over {timeout:.3g} s", timeout)
    finally:
        process.kill()
        process.join()


def format_ratio(peer: Measurement, clue: Measurement) -> str:
    if not (peer.seconds and clue.seconds and clue.is_complete):
        return ""
    return f"{'' if peer.is_complete else 'over '}{peer.seconds / clue.seconds:.0f}"


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--points", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="the sizes")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[2, 3, 8], help="the feature counts")
    parser.add_argument("--blobs", type=int, default=20, help="the number of blobs")
    parser.add_argument("--timeout", type=float, default=40, help="seconds for each measurement")
    parser.add_argument("--total-timeout", type=float, default=345, help="seconds for all measurements")
    parser.add_argument("--memory", type=float, default=6, help="GiB for each run of DBSCAN and HDBSCAN")
    options = parser.parse_args()

    deadline = time.monotonic() + options.total_timeout
    print_row(HEADER)
    print_row(["---:"] * len(HEADER))
    for dimension_count in options.dimensions:
        over_limit = set()
        for point_count in sorted(options.points):
            X, y = make_blobs(point_count, dimension_count, centers=options.blobs, center_box=(-50, 50), random_state=0)
            params = suggest_parameters(X)
            estimators = [
                CLUE(**params),
                CLUE(),
                DBSCAN(eps=params["density_radius"], n_jobs=-1),
                HDBSCAN(min_cluster_size=50, n_jobs=-1, copy=False),
            ]
            results = []
            for index, estimator in enumerate(estimators):
                timeout = min(options.timeout, deadline - time.monotonic())
                # An OpenCL driver maps much more memory than it uses.
                memory_bytes = None if isinstance(estimator, CLUE) else int(options.memory * 2**30)
                if index in over_limit or timeout <= 0:
                    results.append(Measurement("skipped"))
                else:
                    results.append(measure_estimator(estimator, X, y, timeout, memory_bytes))
                if not results[-1].is_complete:
                    over_limit.add(index)
            cells = [result.text for result in results]
            print_row([str(dimension_count), f"{point_count:,}", *cells, format_ratio(results[2], results[0])])


if __name__ == "__main__":
    main()
