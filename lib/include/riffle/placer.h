/*
 * The placer turns a relocatable x86-64 ELF file into a randomized memory image. It is
 * freestanding, keeps no state of its own, and trusts no byte of the file.
 *
 *     struct placer placer;
 *     placer_open(&placer, file, size);
 *     placer_plan(&placer, &request, scratch);       (placer.scratch_size bytes)
 *     for (i = 0; i < placer.segment_count; i++)
 *         placer_emit(&placer, i, memory);           (then map it at placer.segments[i].address)
 *
 * The file and the scratch memory must stay unchanged for as long as the placer is used. The same
 * file and request always give the same plan, so a layout can be recovered from its seed.
 *
 * A section moves as a whole, so hand-written assembly keeps its internal distances. All code must
 * be position-independent. The placer defines __init_array_start and __init_array_end, and their
 * like for preinit_array and fini_array, and for eh_frame_hdr, the index that it makes of the
 * file's .eh_frame. An undefined weak symbol is null.
 */
#ifndef RIFFLE_PLACER_H
#define RIFFLE_PLACER_H

#include <riffle/random.h>
#include <riffle/tags.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLACER_MAX_SEGMENTS 5

/*
 * The most that exec takes of a program's file, its scratch memory, or a segment that isn't zeros.
 * Any user can have pm work on as much.
 */
#define PLACER_PROGRAM_BYTES 0x2000000UL

/* The header's flags in a relocatable program that poses as an executable, for Linux's sake. */
#define PLACER_PROGRAM_FLAGS 0x52534121U

enum placer_padding {
    PLACER_PADDING_RELATIVE = 0, /* a percentage of the size of what follows */
    PLACER_PADDING_ABSOLUTE = 1, /* bytes */
};

enum placer_transformation {
    PLACER_MOVE_CODE = 1,     /* permute and pad functions */
    PLACER_MOVE_DATA = 2,     /* permute and pad objects */
    PLACER_SHIFT_ENTRIES = 4, /* a function pointer leads to a jump, placed apart from the body */
};

/* A build carries its own policy, in this form, in the section PLACER_POLICY_SECTION. */
struct placer_policy {
    uint32_t version;
    uint32_t transformations; /* enum placer_transformation */
    uint32_t padding;         /* enum placer_padding */
    uint32_t minimum;
    uint32_t maximum;
};

#define PLACER_POLICY_SECTION ".riffle.policy"
#define PLACER_POLICY_VERSION 1

/* Every symbol that means something to the placer starts so. */
#define PLACER_PREFIX "riffle."

/* A global symbol of this name, at the start of a function's section, asks for a shifted entry. */
#define PLACER_ENTRY_PREFIX "riffle.entry."

/* Likewise, for an entry as aligned as the function. In C++, an odd one would mean `virtual`. */
#define PLACER_ALIGNED_ENTRY_PREFIX PLACER_ENTRY_PREFIX "aligned."

/* The sections of buffers. */
#define PLACER_BUFFER_PREFIX      ".data.riffle.buffer."
#define PLACER_ZERO_BUFFER_PREFIX ".bss.riffle.buffer."

/*
 * A late-bound number is a constant of the code that each placement draws anew. The code refers to
 * the undefined symbol PLACER_NUMBER_PREFIX "7" for the number in row 7 of the file's table.
 */
#define PLACER_NUMBER_PREFIX   "riffle.number."
#define PLACER_NUMBERS_SECTION ".riffle.numbers"
#define PLACER_NUMBERS_TYPE    0x80726966 /* of that section, in the range for applications */

enum placer_number_kind {
    PLACER_SCALAR, /* the offset of a local in its frame */
    PLACER_BUFFER, /* the same, of one that may hold an array */
    PLACER_CALL,   /* the padding of a call */
    PLACER_CYCLE,  /* 64 bits that repeat `size` random ones: the paddings of a call in a loop */
    PLACER_SUM,    /* of the numbers in the earlier rows `start` and `step` */
    PLACER_MEMBER, /* the offset of `size` bytes in a struct, a multiple of `step`; `start` in the
                      file */

    /* These rows have no number. They and the members come before all others. */
    PLACER_STRUCT,      /* the next `positions` rows are members, which share the `size` bytes from
                           `start` */
    PLACER_BULK_STRUCT, /* the same, but drawn from the lasting part of the seed */
    PLACER_DATA, /* a variable holds `positions` structs of row `size`, from `start`, `step` apart
                  */
};

/*
 * A row of the table. Of the first three kinds, adjacent rows that differ only in `rank` and `size`
 * form a group, whose members are laid out from `start` in a random order, with `positions - 1`
 * steps of padding scattered around them. A frame's first group starts at 0.
 */
struct placer_number {
    uint32_t kind; /* enum placer_number_kind */
    uint32_t rank; /* counts from 0 in each group */
    uint32_t start;
    uint32_t step;
    uint32_t positions;
    uint32_t size;
};

/*
 * A global symbol PLACER_DATA_PREFIX "7" marks a variable whose initial data holds structs. Row 7
 * and those that go on in rank say where. Their members are moved from the file's offsets to those
 * drawn.
 */
#define PLACER_DATA_PREFIX "riffle.data."

/* A global symbol PLACER_PART_PREFIX "7.", and any ending, means its own address plus number 7. */
#define PLACER_PART_PREFIX "riffle.part."

/* Seeds that agree in so many of their last bytes give the same layouts to bulk structs. */
#define PLACER_LASTING_SEED_BYTES 16

#define PLACER_MAX_GROUP    64
#define PLACER_OFFSET_LIMIT 0x40000000U /* every group ends below it */

/*
 * DWARF can't name a symbol. So a local's location adds its offset by the operations
 * `constu (MARK << ROW_BITS | row), not, plus`, which `place pin` replaces for one placement.
 */
#define PLACER_DEBUG_MARK     0x726966666UL
#define PLACER_DEBUG_ROW_BITS 28

/* Likewise, a member's offset in bits is `(MARK << ROW_BITS | row) << WITHIN_BITS | within`. */
#define PLACER_MEMBER_MARK        0x7269e6d9UL
#define PLACER_MEMBER_ROW_BITS    18
#define PLACER_MEMBER_WITHIN_BITS 14

struct placer_request {
    uint8_t seed[RANDOM_SEED_SIZE];
    uint64_t window_start; /* every segment lies in [window_start, window_end) */
    uint64_t window_end;
    const struct placer_policy *policy; /* null: the build's own, or else everything at 0 to 30% */
};

enum placer_access {
    PLACER_READ = 1,
    PLACER_WRITE = 2,
    PLACER_EXECUTE = 4,
};

/* Whole pages. There may be several writable ones, as buffers are kept apart from other data. */
struct placer_segment {
    uint64_t address;
    uint64_t size;
    uint32_t access; /* enum placer_access */
    bool is_zero;    /* it needs no placer_emit where fresh memory is zero */
};

enum placer_symbol_kind {
    PLACER_FUNCTION,
    PLACER_OBJECT,
};

struct placer_symbol {
    const char *name; /* points into the file */
    enum placer_symbol_kind kind;
    uint64_t address; /* what a pointer to it holds */
    uint64_t body;    /* where its bytes are: `address`, unless its entry is shifted */
    uint64_t size;
};

/* What each thread's variables start as. All zeros if there are none. */
struct placer_thread_storage {
    uint64_t image; /* the address of the first `image_size` bytes; the rest are zeros */
    uint64_t image_size;
    uint64_t size; /* a multiple of the alignment. A copy ends at the thread pointer */
    uint64_t alignment;
};

struct placer {
    const char *error;   /* after a failure: the reason, a constant string */
    size_t scratch_size; /* set by placer_open */

    /* Set by placer_plan. Segments ascend, with unmapped pages between them. */
    uint64_t entry; /* the address of _start */
    unsigned segment_count;
    struct placer_segment segments[PLACER_MAX_SEGMENTS];
    struct placer_thread_storage thread_storage;

    /* Private. */
    bool is_program;
    const uint8_t *file;
    size_t file_size;
    struct placer_state *state;
};

/* Checks the file's header and reports scratch_size. Returns 0 or -ENOEXEC. */
int placer_open(struct placer *placer, const void *file, size_t file_size);

/* The same for a program, which unlike a component or the kernel may have thread-local storage. */
int placer_open_program(struct placer *placer, const void *file, size_t file_size);

/*
 * Checks the rest of the file and chooses every address and number. `scratch` is 8-byte aligned and
 * need not be zero; afterwards it holds the layout, which is a secret. Returns 0, -ENOEXEC, -EINVAL
 * for a bad policy in the request, or -ENOMEM if the image does not fit the window.
 */
int placer_plan(struct placer *placer, const struct placer_request *request, void *scratch);

/* Writes all segments[index].size bytes of a segment to `memory`, which may be anywhere. */
void placer_emit(const struct placer *placer, unsigned index, void *memory);

/*
 * Writes a segment a part at a time, so that a small buffer will do. `room` is at least what
 * placer_largest_section returns. `start` is 0, and then the sum of the sizes returned so far.
 */
size_t placer_emit_part(const struct placer *placer, unsigned index, size_t start, void *memory,
                        size_t room);
size_t placer_largest_section(const struct placer *placer, unsigned index);

/* Finds a defined symbol by name, a label in assembly too. */
bool placer_find_symbol(const struct placer *placer, const char *name,
                        struct placer_symbol *symbol);

/* Where the table of bounded globals lies. It has no rows if the file has none. */
static inline struct global_table placer_global_table(const struct placer *placer)
{
    struct placer_symbol symbol;
    struct global_table table = {0, 0};

    if (placer_find_symbol(placer, GLOBALS_SYMBOL, &symbol)) {
        table.address = symbol.address;
        table.rows = symbol.size / sizeof(struct global_row);
    }
    return table;
}

/* Yields each function and object in turn, then false. `*cursor` starts at 0. */
bool placer_next_symbol(const struct placer *placer, size_t *cursor, struct placer_symbol *symbol);

/* Finds the function whose body or entry holds `address`. */
bool placer_function_at(const struct placer *placer, uint64_t address,
                        struct placer_symbol *symbol);

#endif
