/* Keeps the unwind tables of an --asr program, in one section. The placer makes their index. */
SECTIONS {
    .eh_frame 0 : {
        HIDDEN(__eh_frame_start = .);
        KEEP(*(.eh_frame))
        HIDDEN(__eh_frame_end = .);
    }
}
