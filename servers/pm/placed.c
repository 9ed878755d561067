/*
 * Programs built with `riffle cc --asr` are relocatable files. Each exec places one afresh, so no
 * two processes share a layout, or their text.
 */
#include "servers/pm/loader.h"

#include <errno.h>
#include <riffle/kernel.h>
#include <riffle/placer.h>
#include <stdlib.h>
#include <string.h>

/* A segment passes through a buffer of this size, or of its largest section's. */
#define PART_BYTES 0x8000UL

_Static_assert((int)PLACER_READ == (int)PAGE_READ && (int)PLACER_WRITE == (int)PAGE_WRITE &&
                   (int)PLACER_EXECUTE == (int)PAGE_EXECUTE,
               "a segment's access is passed on as it is");

static uint8_t *allocate(size_t size)
{
    if (size > PLACER_PROGRAM_BYTES) {
        return NULL;
    }
    uint8_t *bytes = malloc(size);
    return bytes;
}

static void erase_and_free(uint8_t *bytes, size_t size)
{
    memset(bytes, 0, size);
    __asm__ volatile("" : : "r"(bytes) : "memory"); /* or the compiler drops the dead stores */
    free(bytes);
}

static int write_segment(const struct placer *placer, unsigned index, space_t space)
{
    const struct placer_segment *segment = &placer->segments[index];
    if (segment->size > PLACER_PROGRAM_BYTES) {
        return -ENOMEM;
    }
    size_t room = placer_largest_section(placer, index);
    room = room > PART_BYTES ? room : PART_BYTES;
    room = room < segment->size ? room : segment->size;
    uint8_t *part = allocate(room);
    if (part == NULL) {
        return -ENOMEM;
    }
    int error = 0;
    for (size_t done = 0; error == 0 && done < segment->size;) {
        size_t size = placer_emit_part(placer, index, done, part, room);
        error = kernel_space_write(space, segment->address + done, part, size);
        done += size;
        kernel_progress();
    }
    erase_and_free(part, room);
    return error;
}

/* The segments are writable now, and get their own access with the program's other changes. */
static int write_segments(const struct placer *placer, struct program *program)
{
    struct change_list list = {.count = 0};
    for (unsigned index = 0; index < placer->segment_count; index++) {
        const struct placer_segment *segment = &placer->segments[index];
        uint64_t end = segment->address + segment->size;
        memory_add(&list, SPACE_ZERO, segment->address, end, PAGE_READ | PAGE_WRITE);
        if (!(segment->access & PLACER_WRITE)) {
            memory_add(&program->changes, SPACE_PROTECT, segment->address, end, segment->access);
        }
    }
    int error = memory_change(program->start.space, &list);
    for (unsigned index = 0; error == 0 && index < placer->segment_count; index++) {
        if (!placer->segments[index].is_zero) {
            error = write_segment(placer, index, program->start.space);
        }
    }
    program->start.entry = placer->entry;
    return error;
}

static int place(const uint8_t *file, size_t size, struct program *program)
{
    struct placer placer;
    int error = interface_check_relocatable(program, file, size);
    if (error == 0) {
        error = placer_open(&placer, file, size);
    }
    if (error != 0) {
        return error;
    }
    kernel_progress();
    uint8_t *scratch = allocate(placer.scratch_size);
    if (scratch == NULL) {
        return -ENOMEM;
    }
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};
    error = kernel_random(request.seed, sizeof request.seed);
    if (error == 0) {
        memcpy(program->seed.bytes, request.seed, sizeof request.seed);
        error = placer_plan(&placer, &request, scratch);
        kernel_progress();
    }
    if (error == 0) {
        error = write_segments(&placer, program);
    }
    erase_and_free(scratch, placer.scratch_size);
    return error;
}

int placed_map(const struct vfs_executable *executable, struct program *program)
{
    uint8_t *file = allocate(executable->size);
    if (file == NULL) {
        return -ENOMEM;
    }
    int error = files_read(executable, 0, file, executable->size);
    if (error == 0) {
        error = place(file, executable->size, program);
    }
    free(file);
    return error;
}
