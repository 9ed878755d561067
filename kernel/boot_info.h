/* What the boot stub hands to the kernel. It does not hold the page tables' secret: DR3 does. */
#ifndef KERNEL_BOOT_INFO_H
#define KERNEL_BOOT_INFO_H

#include "kernel/arch/x86_64/machine.h"
#include <riffle/measure.h>
#include <riffle/placer.h>
#include <riffle/start.h>
#include <riffle/tags.h>

#define MAX_IOMMUS 16

enum frame_kind {
    FRAME_ABSENT, /* not RAM, or the firmware's */
    FRAME_FREE,
    FRAME_BOOT,    /* the stub's: wiped and freed once the kernel runs */
    FRAME_KERNEL,  /* kernel objects, reached through the direct map */
    FRAME_PROCESS, /* likewise, a struct process */
    FRAME_IMAGE,   /* the workspace, and so the kernel's image: not in the direct map */
    FRAME_TABLE,   /* a page table: in the hidden region, not in the direct map */
    FRAME_USER,
    FRAME_HIDDEN, /* a user's, of which every mapping has a key: not in the direct map */
};

struct RIFFLE_PINNED frame {
    uint32_t references; /* FRAME_USER: its mappings. FRAME_TABLE: its entries in use */
    uint32_t kind : 7;
    uint32_t is_wiped : 1; /* FRAME_FREE: it is known to hold zeros */
    uint32_t lock : 24;    /* one more than its place among the locked pages, or zero */
};

/* For a panic's backtrace. Until then they are mapped nowhere. */
struct RIFFLE_PINNED kernel_symbol {
    uint64_t address;
    uint64_t size;
    char name[48];
};

struct RIFFLE_PINNED boot_segment {
    struct placer_segment placed;
    physical_t contents;
};

struct RIFFLE_PINNED boot_info {
    struct system_info system;
    uint8_t seed[RANDOM_SEED_SIZE];
    uint8_t memory_key[MEASURE_KEY_BYTES];
    bool has_memory_key;

    /* Frame N is at direct_map + N pages, or else at DR3 + N pages. */
    uint8_t *direct_map;
    uint64_t frame_count;
    physical_t frames;    /* a struct frame each */
    physical_t free_bits; /* zeroed room for the allocator: four bits a frame */
    physical_t tags;      /* a byte for each line of RAM; none without the bounds-MMU */
    physical_t root;    /* the kernel's, until it runs; its lower half maps the stub's last jump */
    uint64_t stack_top; /* until it runs */

    physical_t symbols;
    uint64_t symbol_count;
    struct sleep_control sleep[SLEEP_CONTROLS];
    uint32_t iommu_count;
    physical_t iommus[MAX_IOMMUS]; /* the registers of each unit */

    /* The first component, placed and ready to be copied into an address space. */
    char manager_name[COMPONENT_NAME_SIZE];
    struct rights manager_rights;
    struct boot_segment manager_segments[PLACER_MAX_SEGMENTS];
    uint64_t manager_segment_count;
    uint64_t manager_entry;
    struct global_table manager_globals;
    struct boot_handover handover; /* `archive` is physical here */
};

/* The kernel's copy, with everything about that component and the seed wiped once they are used. */
extern struct boot_info boot;

#endif
