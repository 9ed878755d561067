"""Draws the timing attack as an SVG: a column for each boot, and a row for each thing timed."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from riffle.audit.timing import SLOTS, Probe
from riffle.drawing import new_figure, svg_of

PANEL_INCHES = (5.5, 2.1)

Series = tuple[str, Probe, Sequence[float]]  # its title, and one of the probe's lists of times


def _draw_panel(axes: Any, boot: str, series: Series, scale: float) -> None:
    """Times are drawn around their median, with `scale` cycles above and below."""
    title, probe, times = series
    axes.scatter(range(SLOTS), times, s=4, color="tab:blue")
    real = list(probe.real_slots)
    axes.scatter(real, [times[slot] for slot in real], s=40, color="tab:red", clip_on=False)
    axes.set_title(f"{boot}\n{title}: found at guess {probe.rank(times)} of {SLOTS}", fontsize=10)
    axes.set(xlabel="2 MiB slot", ylim=(median(times) - scale, median(times) + scale))


def _series(probes: Sequence[Probe]) -> list[Series]:
    return [
        (f"{kind}, looking for the {probe.target}", probe, times)
        for probe in probes
        for kind, times in (("Faults", probe.faults), ("Prefetches", probe.prefetches))
    ]


def draw(boots: Mapping[str, Sequence[Probe]]) -> str:
    rows = list(zip(*map(_series, boots.values()), strict=True))
    figure = new_figure(PANEL_INCHES[0] * len(boots), PANEL_INCHES[1] * len(rows))
    figure.suptitle("Cycles for each slot of a window. The red slot is the real one.")
    for panels, row in zip(
        figure.subplots(len(rows), len(boots), squeeze=False), rows, strict=True
    ):
        scale = max(1.0, *(max(times) - min(times) for _, _, times in row))
        for axes, boot, series in zip(panels, boots, row, strict=True):
            _draw_panel(axes, boot, series, scale)
    return svg_of(figure)
