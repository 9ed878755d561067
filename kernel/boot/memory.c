/* Sorts the machine's frames into kinds, and hands out those above what the boot loader loaded. */
#include "kernel/arch/x86_64/features.h"
#include "kernel/boot/stub.h"
#include <string.h>

#define LOW_MEMORY_END 0x100000UL     /* the firmware's, whatever its map says */
#define MAX_MEMORY     0x1000000000UL /* 64 GiB */
#define MIN_MEMORY     0x3000000UL    /* of a machine with 64 MiB, after the firmware's share */
#define TABLE_SHARE    4              /* at most this part of memory is page tables */

extern const char stub_begin[], stub_end[];

static uint64_t next_free;
static uint64_t free_end;

static void mark(uint64_t start, uint64_t end, enum frame_kind kind)
{
    struct frame *frames = stub_pointer(boot.frames);

    for (uint64_t number = start / PAGE_BYTES; number * PAGE_BYTES < end; number++) {
        frames[number].kind = kind;
    }
}

static physical_t take_as_it_is(uint64_t size)
{
    physical_t start = {next_free};

    size = round_up(size, PAGE_BYTES);
    if (!range_within(next_free, size, 0, free_end)) {
        stub_refuse("the machine has too little memory to boot: give it more");
    }
    next_free += size;
    return start;
}

static physical_t take(uint64_t size)
{
    physical_t start = take_as_it_is(size);

    memset(stub_pointer(start), 0, next_free - start.address);
    return start;
}

physical_t memory_allocate(uint64_t size, enum frame_kind kind)
{
    physical_t start = take(size);

    mark(start.address, start.address + size, kind);
    return start;
}

/* The whole frames of a range that the kernel can use. */
static struct resource_range usable(struct resource_range range)
{
    uint64_t start = round_up(larger(range.start, LOW_MEMORY_END), PAGE_BYTES);
    uint64_t end = smaller(range.start + range.size, MAX_MEMORY) / PAGE_BYTES * PAGE_BYTES;

    return end > start ? (struct resource_range){.start = start, .size = end - start}
                       : (struct resource_range){0};
}

static void survey(const struct multiboot *multiboot, uint64_t loaded_end)
{
    for (unsigned i = 0; i < multiboot->memory_count; i++) {
        struct resource_range range = usable(multiboot->memory[i]);
        uint64_t start = larger(range.start, loaded_end);
        uint64_t end = smaller(range.start + range.size, REACHABLE_END);

        boot.system.total_frames += range.size / PAGE_BYTES;
        boot.frame_count = larger(boot.frame_count, (range.start + range.size) / PAGE_BYTES);
        if (end > start && end - start > free_end - next_free) {
            next_free = start;
            free_end = end;
        }
    }
    if (boot.system.total_frames * PAGE_BYTES < MIN_MEMORY) {
        stub_refuse("the machine has too little memory: give it at least 64M");
    }
}

void memory_init(const struct multiboot *multiboot)
{
    uint64_t archive_end = multiboot->archive.start + multiboot->archive.size;

    survey(multiboot,
           round_up(larger(larger((uint64_t)stub_end, archive_end), multiboot->end), PAGE_BYTES));
    boot.system.table_limit = boot.system.total_frames / TABLE_SHARE;
    boot.frames = take(boot.frame_count * sizeof(struct frame));
    if (features_has_bounds()) {
        boot.tags = take_as_it_is(boot.frame_count * LINES_PER_PAGE);
    }
    for (unsigned i = 0; i < multiboot->memory_count; i++) {
        struct resource_range range = usable(multiboot->memory[i]);
        mark(range.start, range.start + range.size, FRAME_FREE);
    }
    mark(boot.frames.address, next_free, FRAME_KERNEL);
    mark((uint64_t)stub_begin, (uint64_t)stub_end, FRAME_BOOT);
    mark(multiboot->archive.start, archive_end, FRAME_BOOT);
    boot.free_bits = memory_allocate(boot.frame_count / 2, FRAME_KERNEL);
}
