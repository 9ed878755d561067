/* What an instance of a component finds on its stack. Its entry point gets the address. */
#ifndef RIFFLE_START_H
#define RIFFLE_START_H

#include <riffle/seed.h>
#include <stdint.h>

#define COMPONENT_STACK_BYTES 0x40000UL

enum move_injection {
    INJECT_NOTHING,
    INJECT_CRASH,
    INJECT_HANG,
    INJECT_CORRUPT,
};

/* For the first rm, which the boot stub placed and the kernel started. */
struct boot_handover {
    uint64_t archive; /* a copy of the core archive, in the mmap window */
    uint64_t archive_size;
    uint8_t seed[RANDOM_SEED_SIZE];
};

/* In the component library. */
const struct boot_handover *component_boot_handover(void);

struct component_start {
    uint32_t is_successor; /* migrate the old instance's state, rather than start afresh */
    uint32_t verify;
    uint32_t injection; /* enum move_injection */
    uint32_t is_update; /* the old instance is of another version */
    struct boot_handover handover;
};

#endif
