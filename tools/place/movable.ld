/* Keeps the unwind tables of an --asr program in C, in one section. Only its moves read them. */
SECTIONS {
    .eh_frame 0 : { KEEP(*(.eh_frame)) }
}
