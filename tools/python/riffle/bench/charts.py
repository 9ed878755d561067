"""Bar and line charts as SVG, with no library. They know nothing of benchmarks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import NamedTuple

WIDTH = 900
HEIGHT = 440
LEFT = 84
RIGHT = WIDTH - 20
TOP = 70
BOTTOM = HEIGHT - 90
TICKS = 6
WIDEST_EVEN_RANGE = 4
LETTER_WIDTH = 7
BARS_SHARE = 0.8  # of a category's width
COLOURS = ("#4c78a8", "#f58518", "#54a24b", "#b279a2", "#72b7b2", "#e45756", "#9d755d", "#bab0ac")


class Value(NamedTuple):
    """A median, and its extremes if it has any."""

    middle: float
    extremes: tuple[float, float] | None = None


Series = Mapping[str, Mapping[str, Value]]  # by the series' name, then by category


def _text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def _line(start: tuple[float, float], end: tuple[float, float], colour: str, width: int = 1) -> str:
    ends = f'x1="{start[0]:.1f}" y1="{start[1]:.1f}" x2="{end[0]:.1f}" y2="{end[1]:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-width="{width}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def _even_ticks(low: float, high: float) -> list[float]:
    rough = (high - low or 1) / TICKS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _doubling_ticks(low: float, high: float) -> list[float]:
    first = math.floor(math.log2(low))
    return [2.0**power for power in range(first, max(first + 1, math.ceil(math.log2(high))) + 1)]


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
        self._step = (RIGHT - LEFT) / len(self._categories)
        values = [value for points in self.series.values() for value in points.values()]
        levels = [self._origin, *(y for it in values for y in (it.middle, *(it.extremes or ())))]
        low, high = min(levels), max(levels)
        self._is_logarithmic = self.of_ratios and high > WIDEST_EVEN_RANGE * low
        self._ticks = (_doubling_ticks if self._is_logarithmic else _even_ticks)(low, high)

    def _x(self, category: str) -> float:
        return LEFT + (self._categories.index(category) + 0.5) * self._step

    def _y(self, value: float) -> float:
        levels = (self._ticks[0], self._ticks[-1], value)
        low, high, level = map(math.log, levels) if self._is_logarithmic else levels
        return BOTTOM - (level - low) / (high - low) * (BOTTOM - TOP)

    def _whisker(self, x: float, value: Value, colour: str) -> list[str]:
        if not value.extremes:
            return []
        low, high = map(self._y, value.extremes)
        return [_line((x, low), (x, high), colour)]

    def bars(self) -> str:
        parts: list[str] = []
        width = self._step * BARS_SHARE / len(self.series)
        for number, points in enumerate(self.series.values()):
            for category, value in points.items():
                x = self._x(category) + (number - len(self.series) / 2) * width
                top, bottom = sorted((self._y(value.middle), self._y(self._origin)))
                parts.append(_box(x, top, width, bottom - top, COLOURS[number % len(COLOURS)]))
                parts += self._whisker(x + width / 2, value, "#333")
        return self._framed(parts)

    def lines(self) -> str:
        parts: list[str] = []
        for number, points in enumerate(self.series.values()):
            colour = COLOURS[number % len(COLOURS)]
            # A little apart, so that no whisker hides another.
            shift = 4 * (number - (len(self.series) - 1) / 2)
            dots = [(self._x(name) + shift, self._y(it.middle)) for name, it in points.items()]
            parts += (_line(*ends, colour, 2) for ends in pairwise(dots))
            for (x, y), value in zip(dots, points.values(), strict=True):
                parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>')
                parts += self._whisker(x, value, colour)
        return self._framed(parts)

    def _axes(self) -> list[str]:
        parts: list[str] = []
        for tick in self._ticks:
            y = self._y(tick)
            parts.append(_line((LEFT, y), (RIGHT, y), "#333" if tick == self._origin else "#ddd"))
            parts.append(_text(LEFT - 6, y + 4, f"{tick:.4g}{'x' * self.of_ratios}", "end"))
        is_crowded = max(map(len, self._categories)) * LETTER_WIDTH > self._step
        for category in self._categories:
            x, y = self._x(category), BOTTOM + 18
            turn = f'transform="rotate(-35 {x:.1f} {y})"' if is_crowded else ""
            parts.append(_text(x, y, category, "end" if is_crowded else "middle", turn))
        middle = (TOP + BOTTOM) / 2
        parts.append(_text(18, middle, self.y_label, style=f'transform="rotate(-90 18 {middle})"'))
        return [*parts, _text((LEFT + RIGHT) / 2, BOTTOM + 44, self.x_label)]

    def _legend(self) -> list[str]:
        parts: list[str] = []
        x = LEFT
        for number, name in enumerate(self.series):
            parts.append(_box(x, TOP - 28, 12, 12, COLOURS[number % len(COLOURS)]))
            parts.append(_text(x + 16, TOP - 18, name, "start"))
            x += 30 + LETTER_WIDTH * len(name)
        return parts

    def _framed(self, marks: Sequence[str]) -> str:
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
                'font-family="sans-serif" font-size="12">',
                _box(0, 0, WIDTH, HEIGHT, "white"),
                _text(LEFT, 24, self.title, "start", 'font-size="15" font-weight="bold"'),
                *self._legend(),
                *self._axes(),
                *marks,
                "</svg>\n",
            ]
        )
