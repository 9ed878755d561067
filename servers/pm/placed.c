/*
 * Programs built with `riffle cc --asr` are relocatable files. Each exec places one afresh, so no
 * two processes share a layout, or their text.
 */
#include "servers/pm/loader.h"

#include <errno.h>
#include <riffle/buffers.h>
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

void placed_hide_tables(struct change_list *list, const struct placer *placer)
{
    for (unsigned part = 0; part < PLACER_UNWIND_PARTS; part++) {
        struct placer_span span = placer_unwind_span(placer, part);
        if (span.size != 0) {
            memory_add(list, SPACE_HIDE, span.address, span.address + span.size, 0);
        }
    }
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
        if (segment->access & PLACER_EXECUTE) {
            memory_add(&program->changes, SPACE_HIDE, segment->address, end, 0);
            program->startup.code_start = segment->address;
            program->startup.code_size = segment->size;
        }
    }
    placed_hide_tables(&program->changes, placer);
    int error = memory_change(program->start.space, &list);
    for (unsigned index = 0; error == 0 && index < placer->segment_count; index++) {
        if (!placer->segments[index].is_zero) {
            error = write_segment(placer, index, program->start.space);
        }
    }
    program->startup.globals = placer_global_table(placer);
    error = error != 0 ? error : buffers_fence(program->start.space, program->startup.globals);
    program->start.entry = placer->entry;
    program->startup.thread_storage = (struct pm_thread_storage){
        .image = placer->thread_storage.image,
        .image_size = placer->thread_storage.image_size,
        .size = placer->thread_storage.size,
        .alignment = placer->thread_storage.alignment,
    };
    return error;
}

/* A file in memory, and one layout of it. It starts as zeros, and always ends in `discard`. */
struct placement {
    uint8_t *file;
    uint8_t *scratch;
    uint8_t *room; /* once its code has moved */
    size_t room_size;
    struct placer placer;
};

static int read_file(struct placement *plan, const struct vfs_executable *executable)
{
    plan->file = allocate(executable->size);
    return plan->file == NULL ? -ENOMEM : files_read(executable, 0, plan->file, executable->size);
}

int placed_plan(struct placer *placer, const struct pm_seed *seed, void *scratch)
{
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};
    memcpy(request.seed, seed->bytes, sizeof request.seed);
    int error = placer_plan(placer, &request, scratch);
    kernel_progress();
    return error;
}

static int lay_out(struct placement *plan, size_t file_size, const struct pm_seed *seed)
{
    int error = placer_open_program(&plan->placer, plan->file, file_size);
    if (error != 0) {
        return error;
    }
    kernel_progress();
    plan->scratch = allocate(plan->placer.scratch_size);
    if (plan->scratch == NULL) {
        return -ENOMEM;
    }
    return placed_plan(&plan->placer, seed, plan->scratch);
}

static int move_code(struct placement *plan, const uint8_t seed[RANDOM_SEED_SIZE])
{
    if (placer_code_obstacle(&plan->placer) != NULL) {
        return -ENOEXEC;
    }
    if (plan->room == NULL) {
        plan->room_size = placer_code_room(&plan->placer);
        plan->room = allocate(plan->room_size);
    }
    return plan->room != NULL && placer_code_move(&plan->placer, plan->room, seed) ? 0 : -ENOMEM;
}

static int replay(struct placement *plan, const struct vfs_executable *executable,
                  const struct pm_seeds *seeds)
{
    struct pm_seed seed;
    memcpy(seed.bytes, seeds->plan, sizeof seed.bytes);
    int error = read_file(plan, executable);
    if (error == 0) {
        error = lay_out(plan, executable->size, &seed);
    }
    return error == 0 && seeds->generation != 0 ? move_code(plan, seeds->code) : error;
}

static void discard(struct placement *plan)
{
    if (plan->scratch != NULL) {
        erase_and_free(plan->scratch, plan->placer.scratch_size);
    }
    if (plan->room != NULL) {
        erase_and_free(plan->room, plan->room_size);
    }
    free(plan->file);
}

static int create_mobile(const struct placer *placer, const struct vfs_executable *executable,
                         bool is_followed, struct program *program)
{
    const char *obstacle =
        is_followed ? "the path engine follows it" : placer_code_obstacle(placer);
    struct mobile_start start = {
        .file_version = executable->version,
        .file_digest = move_digest(placer->file, placer->file_size, &program->seed),
        .code = {program->startup.code_start, program->startup.code_size},
    };
    strncpy(start.obstacle, obstacle != NULL ? obstacle : "", sizeof start.obstacle - 1);
    program->mobile = mobile_create(&start);
    return program->mobile != NULL ? 0 : -ENOMEM;
}

int placed_map(const struct vfs_executable *executable, const struct pm_seed *seed,
               struct program *program)
{
    struct placement plan = {0};
    int error = 0;
    if (seed != NULL) {
        program->seed = *seed;
    } else {
        error = kernel_random(program->seed.bytes, sizeof program->seed.bytes);
    }
    if (error == 0) {
        error = read_file(&plan, executable);
    }
    if (error == 0) {
        error = interface_check_relocatable(program, plan.file, executable->size);
    }
    if (error == 0) {
        error = lay_out(&plan, executable->size, &program->seed);
    }
    if (error == 0) {
        error = write_segments(&plan.placer, program);
    }
    if (error == 0) {
        error = create_mobile(&plan.placer, executable, seed != NULL, program);
    }
    discard(&plan);
    return error;
}

static bool find_function(const struct placer *placer, uint32_t rank, struct placer_symbol *symbol)
{
    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, symbol);) {
        if (symbol->kind == PLACER_FUNCTION && rank-- == 0) {
            return true;
        }
    }
    return false;
}

static const struct placer_segment *code_of(const struct placer *placer)
{
    const struct placer_segment *code = placer->segments;
    while (!(code->access & PLACER_EXECUTE)) {
        code++; /* there is one, as the plan has an entry point */
    }
    return code;
}

static int locate(const struct placer *placer, struct pm_layout *layout, uint32_t *functions,
                  size_t count)
{
    const struct placer_segment *code = code_of(placer);
    layout->entry_offset = (uint32_t)(placer->entry - code->address);
    layout->code_size = (uint32_t)code->size;
    for (size_t index = 0; index < count; index++) {
        struct placer_symbol function;
        if (!find_function(placer, functions[index], &function)) {
            return -ENOEXEC;
        }
        functions[index] = (uint32_t)(function.body - code->address);
        kernel_progress();
    }
    return 0;
}

int placed_locate(const struct vfs_executable *executable, struct pm_layout *layout,
                  uint32_t *functions, size_t count)
{
    struct placement plan = {0};
    int error = read_file(&plan, executable);
    if (error == 0) {
        error = lay_out(&plan, executable->size, &layout->seed);
    }
    if (error == 0) {
        error = locate(&plan.placer, layout, functions, count);
    }
    discard(&plan);
    return error;
}

int placed_list(const struct vfs_executable *executable, const struct pm_seeds *seeds,
                uint32_t *offsets, size_t count)
{
    struct placement plan = {0};
    int error = replay(&plan, executable, seeds);
    for (size_t index = 0; index < count; index++) {
        offsets[index] = PM_NO_FUNCTION;
    }
    struct placer_symbol symbol;
    for (size_t next = 0;
         error == 0 && placer_next_symbol(&plan.placer, &next, &symbol) && next <= count;) {
        if (symbol.kind == PLACER_FUNCTION) {
            offsets[next - 1] = (uint32_t)(symbol.body - code_of(&plan.placer)->address);
        }
    }
    discard(&plan);
    return error;
}

int placed_follow(const struct vfs_executable *executable, const struct pm_seeds *from,
                  const struct pm_seeds *to, uint64_t *addresses, size_t count)
{
    struct placement plan = {0};
    int result = replay(&plan, executable, from);
    if (result == 0) {
        result = move_code(&plan, to->code);
    }
    for (size_t index = 0; result >= 0 && index < count; index++) {
        uint64_t moved = placer_code_follow(&plan.placer, plan.room, addresses[index]);
        addresses[index] = moved != 0 ? moved : addresses[index];
        result += moved != 0;
    }
    discard(&plan);
    return result;
}
