"""Draws the timing attack as an SVG: a column for each boot, and a row for each thing timed."""

from collections.abc import Mapping, Sequence

from riffle.audit.timing import SLOTS, Probe

PANEL_WIDTH = 440
PANEL_HEIGHT = 130
LEFT = 80
TOP = 70
GAP = 70
ORDINARY = "#4c78a8"
REAL = "#d62728"

Series = tuple[str, Probe, Sequence[float]]  # its title, and one of the probe's lists of times


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def _panel(x: int, y: int, series: Series, scale: float) -> str:
    """Times are drawn around their median, with `scale` cycles above and below."""
    title, probe, times = series
    usual = sorted(times)[len(times) // 2]
    middle = y + PANEL_HEIGHT / 2
    parts = [
        _text(x, y - 8, f"{title}: found at guess {probe.rank(times)} of {SLOTS}"),
        f'<rect x="{x}" y="{y}" width="{PANEL_WIDTH}" height="{PANEL_HEIGHT}" fill="none" '
        'stroke="#999"/>',
        _text(x + PANEL_WIDTH / 2, y + PANEL_HEIGHT + 16, "2 MiB slot", 'text-anchor="middle"'),
    ]
    for side in (-1, 0, 1):
        level = middle - side * PANEL_HEIGHT / 2 + 4
        parts.append(_text(x - 6, level, f"{usual + side * scale:.0f}", 'text-anchor="end"'))
    for slot in sorted(range(SLOTS), key=lambda slot: slot in probe.real_slots):
        colour, radius = (REAL, 4) if slot in probe.real_slots else (ORDINARY, 1.3)
        across = x + (slot + 0.5) * PANEL_WIDTH / SLOTS
        up = middle - (times[slot] - usual) / scale * PANEL_HEIGHT / 2
        parts.append(f'<circle cx="{across:.1f}" cy="{up:.1f}" r="{radius}" fill="{colour}"/>')
    return "\n".join(parts)


def _series(probes: Sequence[Probe]) -> list[Series]:
    return [
        (f"{kind}, looking for the {probe.target}", probe, times)
        for probe in probes
        for kind, times in (("Faults", probe.faults), ("Prefetches", probe.prefetches))
    ]


def draw(boots: Mapping[str, Sequence[Probe]]) -> str:
    rows = list(zip(*map(_series, boots.values()), strict=True))
    parts = [_text(LEFT, 18, "Cycles for each slot of a window. The red slot is the real one.")]
    for column, name in enumerate(boots):
        parts.append(_text(LEFT + column * (PANEL_WIDTH + GAP), 40, name, 'font-weight="bold"'))
    for number, row in enumerate(rows):
        scale = max(1.0, *(max(times) - min(times) for _, _, times in row))
        for column, series in enumerate(row):
            x, y = LEFT + column * (PANEL_WIDTH + GAP), TOP + number * (PANEL_HEIGHT + GAP)
            parts.append(_panel(x, y, series, scale))
    width = LEFT + len(boots) * (PANEL_WIDTH + GAP) - GAP // 2
    height = TOP + len(rows) * (PANEL_HEIGHT + GAP) - GAP // 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
