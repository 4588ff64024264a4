"""The samples of one workload, and the ratios that follow from them."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from .catalogue import Workload
from .plan import Comparison, Probe
from .probes import Sample


@dataclass(frozen=True)
class Results:
    """Includes the samples of the workload's references, because a ratio is valid only between consecutive runs."""

    workload: Workload
    row_counts: dict[str, int]
    samples: dict[tuple[str, str], list[Sample]] = field(default_factory=lambda: defaultdict(list))

    def get_samples(self, method: str) -> list[Sample]:
        return self.samples[self.workload.name, method]

    def get_median_ms(self, probe: Probe) -> float:
        return statistics.median(float(sample["ms"]) for sample in self.samples[probe.key])

    def compute_ratio(self, comparison: Comparison) -> float:
        """Returns the value that `comparison.target` bounds, which is a time if there is no reference."""
        subject, reference = comparison.subject, comparison.reference
        if reference is None:
            return self.get_median_ms(subject)
        cost = self.get_median_ms(subject) / self.get_median_ms(reference)
        if comparison.per_row:
            cost *= self.row_counts[reference.workload.name] / self.row_counts[subject.workload.name]
        return cost if comparison.as_cost else 1 / cost

    def find_mismatches(self) -> list[str]:
        """Checks that all of hgclue's samples have the same bits, and match the baseline within the tolerance."""
        own = [
            (key[1], sample)
            for key, samples in self.samples.items()
            if key[0] == self.workload.name
            for sample in samples
        ]
        errors = []
        for name, tolerance in (("crc32", 0.0), ("checksum", 0.0), ("clusters", self.workload.module.tolerance)):
            values = sorted({(sample[name], method) for method, sample in own if name in sample})
            if values and not math.isclose(values[0][0], values[-1][0], rel_tol=tolerance):
                listed = ", ".join(f"{method} {value}" for value, method in values)
                errors.append(f"{self.workload.name}: {name} differs: {listed}")
        return errors
