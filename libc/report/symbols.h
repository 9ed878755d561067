/*
 * The running program's functions, from the symbol table in its file. vfs keeps that file for it,
 * wherever it has gone since, and for an --asr program pm tells where each function was placed.
 */
#ifndef REPORT_SYMBOLS_H
#define REPORT_SYMBOLS_H

#include "libc/posix/moving.h"
#include "libc/report/memory.h"

#define BUILD_ID_SIZE   20 /* the longest that a linker makes by itself */
#define FRAME_LINE_SIZE 320

struct function {
    uint64_t start;
    uint64_t in_file; /* its address as linked; in an --asr program, its offset in the file */
    uint32_t size;
    uint32_t name;
};

/* What the file lacks, or can't be read, stays empty. */
struct symbols {
    struct pages functions; /* by address */
    size_t function_count;
    struct pages names;
    struct pages stabs; /* tcc's line numbers */
    size_t stabs_size;
    struct pages stab_names;
    char build_id[(2 * BUILD_ID_SIZE) + 1];
    bool is_linked; /* its addresses are the file's, plus the load bias */
};

/* symbols.c. What they tell is true only until the code moves. */
void __symbols_load(struct symbols *symbols);
void __symbols_free(struct symbols *symbols);
const struct function *__symbols_find(const struct symbols *symbols, uint64_t address);

/*
 * Copies code from the file, where what a relocation would fill in is zero. It may start a few
 * bytes before its function. False if no function holds its last byte.
 */
bool __symbols_read_code(const struct symbols *symbols, uint64_t address, void *to, size_t size);

/* spelling.c. A frame's line, without its end. Returns its length. */
size_t __symbols_spell(const struct symbols *symbols, char line[FRAME_LINE_SIZE], unsigned number,
                       uint64_t address, bool is_name_only);

#endif
