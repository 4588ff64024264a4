"""The probes that each value of --measure runs and compares."""

from collections.abc import Callable
from dataclasses import dataclass

from .catalogue import Workload
from .probes import Probes, Sample

MEASURES = ("call", "enqueue", "gpu", "passes", "scratch", "csv", "npz", "python", "cores", "avx2", "start")
GPU_METHODS = (
    Probes.enqueue,
    Probes.call,
    Probes.pinned,
    Probes.asynchronous,
    Probes.asynchronous_pageable,
    Probes.pool,
)


@dataclass(frozen=True)
class Probe:
    workload: Workload
    method: Callable[[Probes], Sample]

    @property
    def key(self) -> tuple[str, str]:
        return self.workload.name, self.method.__name__.replace("_", " ")


@dataclass(frozen=True)
class Comparison:
    subject: Probe
    reference: Probe | None = None
    """If None, `target` is the maximum time in milliseconds."""
    as_cost: bool = False
    """True: the ratio is subject time / reference time and `target` its maximum. False: the inverse, and minimum."""
    target: float | None = None
    per_row: bool = False


def _compare_with_reference(
    workload: Workload, method: Callable[[Probes], Sample], baseline: Callable[[Probes], Sample], target: float | None
) -> Comparison:
    subject = Probe(workload, method)
    if workload.against is None:
        return Comparison(subject, Probe(workload, baseline), target=target)
    return Comparison(subject, Probe(workload.against, method), True, target, workload.per_row)


def list_comparisons(workload: Workload, measure: str) -> list[Comparison]:
    def probe(method: Callable[[Probes], Sample]) -> Probe:
        return Probe(workload, method)

    def on_pu200(target: float) -> float | None:
        return target if workload.name == "pu200" else None

    match measure:
        case "call":
            return [_compare_with_reference(workload, Probes.call, Probes.baseline, workload.target)]
        case "csv" | "npz" | "python" if workload.is_digi_batch:
            method = getattr(Probes, measure)
            return [_compare_with_reference(workload, method, method, workload.target)]
        case "enqueue" if not workload.is_digi_batch:
            return [_compare_with_reference(workload, Probes.enqueue, Probes.baseline, None)]
        case "avx2":
            return [_compare_with_reference(workload, Probes.avx2, Probes.avx2_baseline, None)]
        case "cores":
            return [Comparison(probe(Probes.two_cores), probe(Probes.one_core), target=on_pu200(1.7))]
        case "python":
            return [Comparison(probe(Probes.python), probe(Probes.call), as_cost=True, target=on_pu200(1.05))]
        case "start":
            return [Comparison(probe(Probes.cold_start), target=3000), Comparison(probe(Probes.warm_start), target=150)]
        case "csv" if workload.against is None:
            return [Comparison(probe(Probes.csv), probe(Probes.pandas), target=on_pu200(3))]
        case "npz" if workload.against is None:
            return [Comparison(probe(Probes.npz), probe(Probes.baseline), as_cost=True, target=on_pu200(3))]
        case _:
            return []


def list_probes(workload: Workload, measures: list[str]) -> list[Probe]:
    """Returns each probe once, in execution order."""
    if workload.is_digi_batch:
        measures = [measure for measure in measures if measure not in ("passes", "gpu")]
    pairs = (each for measure in measures for each in list_comparisons(workload, measure))
    probes = [probe for pair in pairs for probe in (pair.subject, pair.reference) if probe]
    for measure, method in (("passes", Probes.passes), ("scratch", Probes.call)):
        if measure in measures:
            probes.append(Probe(workload, method))
    if "gpu" in measures:
        probes += (Probe(workload, method) for method in (*GPU_METHODS, Probes.bus))
    return list({probe.key: probe for probe in probes}.values())
