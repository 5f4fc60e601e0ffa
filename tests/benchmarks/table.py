"""Timing helpers, and the result table's rows: a measurement, its baseline and its goal."""

import statistics
import time
from dataclasses import dataclass

TABLE_HEADER = "| Work | Measured | Baseline | Ratio | Goal | Met |\n|---|--:|--:|--:|--:|---|"


@dataclass(frozen=True)
class Measurement:
    label: str
    value: float
    baseline: float
    max_ratio: float
    """The highest value-to-baseline ratio that meets the goal."""
    baseline_label: str = ""
    unit: str = "ms"

    def __str__(self):
        ratio = self.value / self.baseline
        cells = [
            self._format_amount(self.value),
            f"{self._format_amount(self.baseline)} {self.baseline_label}".strip(),
        ]
        verdict = "yes" if ratio <= self.max_ratio else "**no**"
        cells = [self.label, *cells, f"{ratio:.3g}", f"{self.max_ratio:.3g}", verdict]
        return f"| {' | '.join(cells)} |"

    def _format_amount(self, amount):
        amount *= 1000 if self.unit == "ms" else 1
        digits = 0 if amount >= 100 or self.unit == "keys" else 1 if amount >= 10 else 2
        return f"{amount:,.{digits}f} {self.unit}"


def measure_time(operation):
    start_time = time.perf_counter()
    operation()
    return time.perf_counter() - start_time


def measure_median_time(operation, run_count=5):
    return statistics.median(measure_time(operation) for _ in range(run_count))


def compute_p95(times):
    return statistics.quantiles(times, n=20)[-1]
