/*
 * For `ld.lld -r --unique`, which keeps each input section apart. Debuggers can't read a file with
 * two sets of debugging sections, so only the set of the object that LTO generated is kept.
 */
SECTIONS {
    /DISCARD/ : { *(EXCLUDE_FILE(*.lto.o) .debug_*) }
}
