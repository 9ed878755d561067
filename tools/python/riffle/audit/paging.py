"""x86-64 page tables, walked as the CPU would. It knows nothing of how the kernel made them."""

from collections.abc import Iterable
from typing import NamedTuple

from riffle.audit.snapshot import PAGE, WORD, Snapshot

PRESENT = 1 << 0
WRITABLE = 1 << 1
USER = 1 << 2
LARGE = 1 << 7
BOUNDED = 1 << 58  # docs/bounds-mmu.md
KEY_SHIFT = 59
KEYS = 16
NO_EXECUTE = 1 << 63
FRAME = 0x000F_FFFF_FFFF_F000
ENTRIES = 512
ROOT_LEVEL = 3
UPPER_HALF = 0xFFFF_8000_0000_0000
LAST_ENTRY = (ENTRIES - 1) * WORD.size


class Page(NamedTuple):
    address: int
    frame: int
    writable: bool
    executable: bool
    user: bool
    level: int  # 0, unless it is part of a large page
    record: int | None  # the physical address of its bounds, if it has any
    key: int  # its protection key


class Walker:
    """Remembers each walk, as roots share much; and every frame that it met as a table."""

    def __init__(self, memory: Snapshot) -> None:
        self.memory = memory
        self.tables: set[int] = set()
        self._subtrees: dict[tuple[int, int], list[Page]] = {}

    def subtrees(self, root: int) -> list[list[Page]]:
        """Return the pages under each entry of a root. Shared entries give the same list."""
        self.tables.add(root)
        result = []
        for index, entry in enumerate(self.memory.table(root)):
            if entry & PRESENT:
                if (index, entry) not in self._subtrees:
                    address = index << 39 | (UPPER_HALF if index >= ENTRIES // 2 else 0)
                    pages = self._subtrees[index, entry] = []
                    self._descend(entry, ROOT_LEVEL - 1, address, entry, pages)
                result.append(self._subtrees[index, entry])
        return result

    def pages(self, root: int) -> list[Page]:
        return [page for subtree in self.subtrees(root) for page in subtree]

    def all_pages(self) -> Iterable[Page]:
        """Of every root walked so far."""
        return (page for subtree in self._subtrees.values() for page in subtree)

    def _descend(self, parent: int, level: int, base: int, rights: int, pages: list[Page]) -> None:
        table = parent & FRAME
        span = PAGE << 9 * level
        self.tables.add(table)
        for index, entry in enumerate(self.memory.table(table)):
            if not entry & PRESENT:
                continue
            address = base + index * span
            granted = rights & entry & (WRITABLE | USER) | (rights | entry) & NO_EXECUTE
            if level > 0 and not entry & LARGE:
                self._descend(entry, level - 1, address, granted, pages)
                continue
            record = None
            if entry & BOUNDED:
                record = table + PAGE + index * WORD.size
                self.tables.add(table + PAGE)
            flags = (bool(granted & WRITABLE), not granted & NO_EXECUTE, bool(granted & USER))
            frame = entry & FRAME & -span
            key = (entry >> KEY_SHIFT) % KEYS
            pages.extend(
                Page(address + offset, frame + offset, *flags, level, record, key)
                for offset in range(0, span, PAGE)
            )


def sibling_roots(memory: Snapshot, root: int) -> list[int]:
    """Find every root that maps the top of the address space as this one does."""
    places = memory.find(memory.read(root + LAST_ENTRY, WORD.size))
    return [place - LAST_ENTRY for place in places if place % PAGE == LAST_ENTRY]
