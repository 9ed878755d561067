"""The board that the devices sit on. `q35` has an IOMMU, and `pc` has none."""

CHIPSETS = ("q35", "pc")


def chipset_options(chipset: str) -> list[str]:
    """Put these first: the IOMMU sees only the devices that come after it."""
    iommu = ["-device", "intel-iommu,intremap=off"] if chipset == "q35" else []
    # Without this, a virtio device reaches memory directly.
    confined = ["-global", "virtio-device.iommu_platform=on"] if iommu else []
    return ["-machine", chipset, *iommu, *confined]
