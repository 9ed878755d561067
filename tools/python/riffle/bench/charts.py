"""Bar and line charts as SVG. They know nothing of benchmarks."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from riffle.bench import estimates
from riffle.drawing import new_figure, svg_of

INCHES = (9, 4.4)
PERCENT = 100
WIDEST_EVEN_RANGE = 4
LETTERS_ACROSS = 100  # more than this in the categories' names, and they are slanted
BARS_SHARE = 0.8  # of a category's width
LINES_APART = 0.03  # so that no whisker hides another


class Value(NamedTuple):
    """A point, and the ends of its whisker if it has one."""

    middle: float
    extremes: tuple[float, float] | None = None

    @classmethod
    def of(cls, measure: Mapping[str, Any]) -> "Value":
        """The whisker is the 95% interval, or the range in a report that has no intervals."""
        ends = measure.get("interval", (measure.get("lowest"), measure.get("highest")))
        return cls(measure["ratio"], (ends[0], ends[1]) if ends and all(ends) else None)

    @classmethod
    def of_samples(cls, samples: Iterable[float]) -> "Value":
        """Their geometric mean, with its 95% interval."""
        values = list(samples)
        return cls.of(estimates.paired(values, [1] * len(values)))

    def text(self) -> str:
        """Such as `1.3 (1.1 to 1.5)`: no digit after the first that the interval leaves open."""
        if not self.extremes or self.extremes[0] == self.extremes[1]:
            return f"{self.middle:g}"
        low, high = self.extremes
        decimals = max(0, -math.floor(math.log10((high - low) / 2)))
        scale = 10**decimals
        low, high = math.floor(low * scale) / scale, math.ceil(high * scale) / scale
        return f"{self.middle:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"

    def as_overhead(self) -> "Value":
        """From a ratio to the percent above 1."""
        middle, *ends = ((it - 1) * PERCENT for it in (self.middle, *(self.extremes or ())))
        return Value(middle, (ends[0], ends[1]) if ends else None)


Series = Mapping[str, Mapping[str, Value]]  # by the series' name, then by category


@dataclass
class Chart:
    """Categories lie evenly along the bottom. Ratios grow from 1, on a log scale if need be."""

    title: str
    series: Series
    y_label: str
    x_label: str = ""
    of_ratios: bool = False

    def __post_init__(self) -> None:
        self._origin = float(self.of_ratios)
        self._categories = list(dict.fromkeys(name for it in self.series.values() for name in it))
        self._figure = new_figure(*INCHES)
        self._axes = self._figure.subplots()

    def bars(self) -> str:
        width = BARS_SHARE / len(self.series)
        for name, places, levels in self._each_series(width):
            heights = [level - self._origin for level in levels]
            self._axes.bar(places, heights, width, bottom=self._origin, label=name)
        return self._framed()

    def lines(self) -> str:
        for name, places, levels in self._each_series(LINES_APART):
            self._axes.plot(places, levels, marker="o", label=name)
        return self._framed()

    def _each_series(self, apart: float) -> Iterator[tuple[str, list[float], list[float]]]:
        """Draw a series' whiskers, and yield its name and its points."""
        for number, (name, given) in enumerate(self.series.items()):
            points = {it: given[it] for it in self._categories if it in given}
            shift = apart * (number - (len(self.series) - 1) / 2)
            places = [self._categories.index(category) + shift for category in points]
            for place, value in zip(places, points.values(), strict=True):
                if value.extremes:
                    self._axes.vlines(place, *value.extremes, color="0.2", linewidth=1, zorder=3)
            yield name, places, [value.middle for value in points.values()]

    def _framed(self) -> str:
        axes = self._axes
        axes.axhline(self._origin, color="0.2", linewidth=1)
        low, high = axes.dataLim.intervaly
        if self.of_ratios:
            if high > WIDEST_EVEN_RANGE * low:
                axes.set_yscale("log", base=2)
            axes.yaxis.set_major_formatter("{x:.4g}x")
        is_crowded = max(map(len, self._categories)) * len(self._categories) > LETTERS_ACROSS
        slant = {"rotation": 35, "ha": "right"} if is_crowded else {}
        axes.set_xticks(range(len(self._categories)), self._categories, **slant)
        axes.set(title=self.title, xlabel=self.x_label, ylabel=self.y_label, axisbelow=True)
        axes.grid(axis="y", color="0.87")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return svg_of(self._figure)
