"""The faults that are planted, and the defences that may stop them. To add one, add a row."""

from collections.abc import Sequence
from dataclasses import dataclass

KERNEL, COMPONENT, PROGRAM, DRIVER = "kernel", "component", "program", "driver"
WENT_THROUGH = "went through"
EVERYWHERE = (KERNEL, COMPONENT, PROGRAM)


@dataclass(frozen=True)
class Defence:
    title: str
    report: str  # a pattern of what the system says when this defence has stopped a fault
    # It is turned off in one of these ways.
    boot_option: str = ""
    build_part: str = ""  # what `--without` calls it
    twin: str = ""  # ends the name of the same fault, in a function that is compiled without it


@dataclass(frozen=True)
class Fault:
    title: str
    name: str  # as test/faults/plant.c knows it, unless a driver commits it
    places: Sequence[str] = EVERYWHERE


DEFENCES = (
    Defence(
        "Heap bounds",
        r"heap-buffer-overflow|heap-use-after-free|a heap byte that belongs to no live object",
        boot_option="heap=plain",
    ),
    Defence("Stack bounds", r"stack-buffer-overflow", twin="_without_bounds"),
    Defence("Canary", r"stack smashing detected", twin="_without_canary"),
    Defence("Call targets", r"violation: call to no function", build_part="call-targets"),
    Defence("Shadow stack", r"violation: changed return address", build_part="shadow-stack"),
    Defence(
        "PT-Rand", r"stray memory access in the kernel\n.*stray_write", boot_option="ptrand=off"
    ),
    Defence(
        "Execute-only code",
        r"code-read|in a forbidden way|access in the kernel\n.*read_code",
        boot_option="xom=off",
    ),
    Defence("IOMMU", r"blocked a write at", boot_option="iommu=off"),
)

FAULTS = (
    Fault("An overflow of a heap object", "heap_overflow", (COMPONENT, PROGRAM)),
    Fault("A read of freed memory", "use_after_free", (COMPONENT, PROGRAM)),
    Fault("An overflow of a local, up to the return address", "overflow"),
    Fault("A write to the return address alone", "return_address"),
    Fault("A function pointer replaced by one of another type", "other_type"),
    Fault("A function pointer aimed at the middle of a function", "middle"),
    Fault("A read of code", "read_code"),
    Fault("A stray write to a page table", "page_table", (KERNEL,)),
    Fault("A device aimed at a page table", "stray_dma", (DRIVER,)),
    Fault("A function pointer replaced by one of the same type", "same_type"),
    Fault("An overflow from one member of a struct to another", "next_member"),
    Fault("A write to a flag whose address is known", "data_only"),
)
