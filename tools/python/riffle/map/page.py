"""Draws the generations. A thing's colour is its place in the first one, and follows it after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from pathlib import Path
from string import Template

from riffle import entropy

TEMPLATE = Path(__file__).with_name("page.html")
MOST_PAIRS = 20_000
HUES = 300  # degrees; the full circle would make the last look like the first
WORD_BYTES = 8
PAGE_BYTES = 4096
# Wider gaps are unmapped pages between segments, and are drawn at this width.
WIDEST_GAP = 2 * PAGE_BYTES
# One large buffer would leave no room to see the rest.
WIDEST_OBJECT = PAGE_BYTES


@dataclass(frozen=True)
class Generation:
    number: int
    functions: Mapping[str, int]
    variables: Mapping[str, int]
    structs: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Block:
    name: str
    address: int
    left: int
    width: int


def _blocks(addresses: Mapping[str, int], sizes: Mapping[str, int], start: int) -> list[Block]:
    ordered = sorted(addresses.items(), key=lambda item: item[1])
    blocks = []
    left = start
    for (name, address), (_, following) in pairwise([*ordered, ("", 1 << 64)]):
        size = min(sizes.get(name, WORD_BYTES), following - address)
        blocks.append(Block(name, address, left, min(size, WIDEST_OBJECT)))
        left += blocks[-1].width + min(following - address - size, WIDEST_GAP)
    return blocks


def _row(label: str, blocks: Sequence[Block], hues: Mapping[str, int], span: int) -> str:
    boxes = "".join(
        f'<i data-name="{escape(block.name)}" data-at="{block.address:#x}" style="'
        f"left:{block.left / span:.3%};width:{block.width / span:.3%};"
        f'--hue:{hues.get(block.name, HUES)}"></i>'
        for block in blocks
    )
    return f'<div class="row"><span>{label}</span><div class="track">{boxes}</div></div>'


def _chart(generations: Sequence[Generation], rows: Sequence[Sequence[Block]]) -> str:
    span = max((block.left + block.width for row in rows for block in row), default=1)
    hues = {block.name: rank * HUES // len(rows[0]) for rank, block in enumerate(rows[0])}
    return "\n".join(
        _row(f"generation {it.number}", row, hues, span)
        for it, row in zip(generations, rows, strict=True)
    )


def _struct_chart(generations: Sequence[Generation], tag: str) -> str:
    """The layout gives no sizes, so a member is drawn as wide as the least room it ever has."""
    layouts = [generation.structs[tag] for generation in generations]
    sizes: dict[str, int] = {}
    for layout in layouts:
        for member, following in pairwise(sorted(layout, key=layout.__getitem__)):
            room = max(layout[following] - layout[member], 1)
            sizes[member] = min(room, sizes.get(member, room))
    return _chart(generations, [_blocks(it, sizes, min(it.values())) for it in layouts])


def _figure(value: str, meaning: str) -> str:
    return f"<div><b>{value}</b>{meaning}</div>"


def _figures(placements: entropy.Placements) -> str:
    spreads = {
        "between two functions": entropy.distances(placements.functions, MOST_PAIRS),
        "between two globals": entropy.distances(placements.objects, MOST_PAIRS),
        "from a function pointer to its code": entropy.entry_shifts(placements.functions),
    }
    figures = [
        _figure(f"{spread.least:.1f} bits", f"{meaning}: the least of {spread.count:,}")
        for meaning, spread in spreads.items()
        if spread
    ]
    surviving = f"{entropy.surviving_offsets(placements.functions):.3%}"
    return "".join([*figures, _figure(surviving, "of the code keeps its offset from a pointer")])


def render(
    name: str, generations: Sequence[Generation], tag: str | None, placements: entropy.Placements
) -> str:
    sizes = {it.name: it.size for it in (*placements.functions, *placements.objects)}
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        name=escape(name),
        count=len(generations),
        placements=f"{entropy.PLACEMENTS:,}",
        figures=_figures(placements),
        functions=_chart(generations, [_blocks(it.functions, sizes, 0) for it in generations]),
        variables=_chart(generations, [_blocks(it.variables, sizes, 0) for it in generations]),
        struct_title=f"struct {escape(tag)}" if tag else "Its state has no struct",
        struct=_struct_chart(generations, tag) if tag else "",
    )
