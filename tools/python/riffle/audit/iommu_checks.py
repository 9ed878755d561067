"""The properties of the IOMMU."""

from collections import defaultdict

from riffle.audit.checks import Verdict
from riffle.audit.observation import Observation
from riffle.audit.paging import Page


def _strays(seen: Observation) -> tuple[int, int]:
    """Count the frames that aren't data of one address space alone, and domains that span two."""
    mappings: dict[int, list[tuple[int, Page]]] = defaultdict(list)
    reachable = {frame for domain in seen.iommu.domains.values() for frame in domain.frames}
    for root in seen.user_roots:
        for page in seen.user_pages(root):
            if page.frame in reachable:
                mappings[page.frame].append((root, page))
    owners = {
        frame: found[0][0]
        for frame, found in mappings.items()
        if len(found) == 1 and found[0][1].writable and not found[0][1].executable
    }
    spaces = [
        {owners[frame] for frame in domain.frames if frame in owners}
        for domain in seen.iommu.domains.values()
    ]
    mixed = sum(
        len(it) > 1 or any(it & other for other in spaces if other is not it) for it in spaces
    )
    return len(reachable - owners.keys() | reachable & seen.walker.tables), mixed


def domains(seen: Observation) -> Verdict:
    iommu = seen.iommu
    if not iommu.is_translating:
        return False, "the machine has no IOMMU" if iommu.registers is None else "the IOMMU is off"
    strays, mixed = _strays(seen)
    devices = sum(len(it.devices) for it in iommu.domains.values())
    frames = sum(len(it.frames) for it in iommu.domains.values())
    free = len(iommu.free_devices)
    return (
        bool(frames) and not (strays or mixed or free or iommu.takes_messages),
        f"{devices} devices in {len(iommu.domains)} domains reach {frames} frames; {strays} "
        f"of those are not one driver's own data, {mixed} domains mix drivers, {free} devices pass "
        f"untranslated, and the local APIC is {'on' if iommu.takes_messages else 'off'}",
    )


def hidden(seen: Observation) -> Verdict:
    iommu = seen.iommu
    if not iommu.is_translating:
        return domains(seen)
    secret = seen.secret if seen.secret != seen.direct_map else None
    exposed = {
        page.frame
        for page in seen.walker.all_pages()
        if page.frame in iommu.tables or page.frame == iommu.registers
        if page.user or secret is None or not 0 <= page.address - secret < seen.memory.end
    }
    return (
        not exposed,
        f"of the IOMMU's registers and its {len(iommu.tables)} tables, {len(exposed)} are mapped "
        "outside the hidden region",
    )
