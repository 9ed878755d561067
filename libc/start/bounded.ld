/*
 * Gathers a linked program's bounded globals, so that other data lies on pages with no tags, and
 * tells note.S where their table is.
 */
OVERWRITE_SECTIONS {
    .riffle.globals : { *(.riffle.globals) }
    .bounded.rodata : { *(.rodata.bounded.*) }
    .bounded.data : { *(.data.bounded.*) }
    .bounded.bss : { *(.bss.bounded.*) }
}
HIDDEN(__globals_address = ABSOLUTE(ADDR(.riffle.globals)));
HIDDEN(__globals_size = SIZEOF(.riffle.globals));
