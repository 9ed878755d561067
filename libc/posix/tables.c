/*
 * An --asr program's unwind tables tell where every function is, so they can't be read. libunwind
 * opens them for its thread while it works; see libc/cxx/tables.h.
 */
#include "libc/cxx/tables.h"
#include "libc/heap/internal.h"

#include <riffle/kernel.h>

/* The address of a local of the outermost function that has them open, or zero. */
static _Thread_local uintptr_t user;

void __tables_open(const void *local)
{
    bool is_placed = __heap_elf_header == NULL;

    if (is_placed && user == 0) {
        kernel_tables_open(true);
        user = (uintptr_t)local;
    }
}

void __tables_close(const void *local)
{
    if (user == (uintptr_t)local) {
        user = 0;
        kernel_tables_open(false);
    }
}

void __tables_leave(uintptr_t target)
{
    if (user != 0 && user < target) {
        __tables_close((const void *)user);
    }
}
