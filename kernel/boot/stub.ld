ENTRY(stub_start)

SECTIONS {
    . = 1M;
    .text : { KEEP(*(.multiboot)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4K);
    .data : { *(.data .data.*) *(.got) }
    .bss : { *(.bss .bss.*) }
    stub_end = .;
    stub_begin = 1M;
    /DISCARD/ : { *(.comment .eh_frame) }
}
