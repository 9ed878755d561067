/* What the headers of a statically linked ELF program say, once they have been checked. */
#ifndef PM_IMAGE_H
#define PM_IMAGE_H

#include "interfaces/protocols/pm.h"

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#define IMAGE_HEADERS  32
#define IMAGE_SEGMENTS 8

struct segment {
    uint64_t address;
    uint64_t file_offset;
    uint64_t file_size;
    uint64_t memory_size;
    uint32_t access; /* enum page_access */
};

/* Addresses are as linked, and lie below IMAGE_START. Segments ascend, and share no page. */
struct image {
    bool is_position_independent;
    uint64_t alignment;
    uint64_t entry;
    uint64_t dynamic; /* or zero */
    uint64_t relro_start;
    uint64_t relro_size;
    struct pm_thread_storage thread_storage;
    struct global_table globals; /* as its notes say: the kernel checks each row */
    uint32_t segment_count;
    struct segment segments[IMAGE_SEGMENTS];
};

/* Whether it is an x86-64 program with at most IMAGE_HEADERS program headers. */
bool image_accepts(const Elf64_Ehdr *header);

/* `header` has passed image_accepts. Returns false for a program that can't be loaded. */
bool image_parse(struct image *image, const Elf64_Ehdr *header, const Elf64_Phdr *program_headers,
                 uint64_t file_size);

#endif
