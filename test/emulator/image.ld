/* A flat Multiboot image, which QEMU loads by itself. */
ENTRY(start)
SECTIONS
{
    . = 1M;
    image_start = .;
    .text : { *(.multiboot) *(.text*) *(.rodata*) *(.got*) }
    .data : ALIGN(4K) { *(.data*) }
    .bss : { *(.bss*) }
    image_end = .;
}
