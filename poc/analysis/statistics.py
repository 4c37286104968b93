"""Intervals that assume nothing about the shape of the durations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr
lazy from scipy.stats import theilslopes  # its import takes a second

from poc.analysis.figures import significant

RISK = 0.05
SAMPLES_TO_BOUND_P95 = 59
SAMPLES_TO_SHOW_DRIFT = 10

type ByRound = Mapping[int, float]


@dataclass(frozen=True)
class Interval:
    """A 95% interval. An end is None where there are too few samples to bound it."""

    low: float | None
    high: float | None

    def __str__(self) -> str:
        low, high = ("open" if end is None else significant(end) for end in (self.low, self.high))
        return "too few rounds" if self.low is self.high is None else f"{low} to {high}"


def quantile_interval(samples: Sequence[float], quantile: float) -> Interval:
    """From order statistics. The upper end takes half the risk, or all that it needs of it."""
    ordered, count = sorted(samples), len(samples)
    at_most = bdtr(np.arange(count), count, quantile)  # that the quantile is below sample i
    too_low = 1 - at_most
    high = next((i for i in range(count) if too_low[i] <= RISK / 2), None)
    if high is None and count and quantile > 0.5 and too_low[-1] <= RISK:
        high = count - 1
    left = RISK / 2 if quantile == 0.5 else RISK - (0 if high is None else too_low[high])
    low = next((i for i in reversed(range(count)) if at_most[i] <= left), None)
    return Interval(*(None if end is None else ordered[end] for end in (low, high)))


@dataclass(frozen=True)
class Ratio:
    """The median, over the rounds, of one contender's figure divided by another's."""

    median: float
    interval: Interval

    @property
    def below_one(self) -> bool:
        return self.interval.high is not None and self.interval.high < 1

    @property
    def above_one(self) -> bool:
        return self.interval.low is not None and self.interval.low > 1

    @property
    def in_words(self) -> str:
        if self.below_one:
            return f"{significant(1 / self.median, 2)}x faster"
        return f"{significant(self.median, 2)}x slower" if self.above_one else "too close to call"

    def __str__(self) -> str:
        return f"{self.median:.2f} ({self.interval})"


def paired_ratio(one: ByRound, other: ByRound) -> Ratio | None:
    """Pairs cancel what a round's changes, or a slow minute, did to both."""
    ratios = [one[number] / other[number] for number in one if other.get(number)]
    return Ratio(float(np.median(ratios)), quantile_interval(ratios, 0.5)) if ratios else None


def outliers(seconds: ByRound) -> list[int]:
    """The rounds beyond Tukey's upper fence, and at least a quarter above the median."""
    if len(seconds) < 5:
        return []
    first, median, third = np.quantile(list(seconds.values()), [0.25, 0.5, 0.75])
    fence = max(third + 1.5 * (third - first), 1.25 * median)
    return [number for number, value in seconds.items() if value > fence]


def drift(seconds: ByRound) -> str:
    """The Theil-Sen trend from the first round to the last, as a share of the median."""
    if len(seconds) < SAMPLES_TO_SHOW_DRIFT:
        return "too few rounds"
    values = list(seconds.values())
    trend = theilslopes(values, list(seconds))
    if trend.low_slope <= 0 <= trend.high_slope:
        return "none"
    return f"{trend.slope * (max(seconds) - min(seconds)) / np.median(values):+.0%}"
