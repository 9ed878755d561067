"""A boot image whose kernel has the bugs of test/kernel/."""

import pytest

from riffle.faults.trial import write_boot_image


@pytest.fixture(scope="session")
def buggy_image(tmp_path_factory):
    image = tmp_path_factory.mktemp("stray") / "boot.iso"
    write_boot_image(image, "stray_kernel")
    return image
