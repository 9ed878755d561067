/*
 * A libFuzzer target. Whatever the file, the placer must refuse it with a reason, or else emit it
 * without touching a byte beyond the file, the scratch memory and each segment.
 */
#include <assert.h>
#include <riffle/error.h>
#include <riffle/layout.h>
#include <riffle/placer_code.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW_BYTES (16UL << 20) /* keeps each run short */
#define MOST_LOOKUPS 2048

/* In parts that are as small as may be, a segment must come out as it does whole. */
static void compare_parts(const struct placer *placer, unsigned index, const uint8_t *whole)
{
    size_t room = placer_largest_section(placer, index);
    uint8_t *part = malloc(room);

    for (size_t done = 0; done < placer->segments[index].size;) {
        size_t size = placer_emit_part(placer, index, done, part, room);
        assert(size > 0 && memcmp(part, whole + done, size) == 0);
        done += size;
    }
    free(part);
}

static void use_plan(const struct placer *placer)
{
    uint64_t end = IMAGE_START;
    struct placer_symbol symbol;

    for (unsigned i = 0; i < placer->segment_count; i++) {
        const struct placer_segment *segment = &placer->segments[i];
        assert(segment->address > end);
        assert((segment->access & PLACER_WRITE) == 0 || (segment->access & PLACER_EXECUTE) == 0);
        end = segment->address + segment->size;
        if (!segment->is_zero) {
            void *memory = malloc(segment->size);
            placer_emit(placer, i, memory);
            compare_parts(placer, i, memory);
            free(memory);
        }
    }
    assert(end <= IMAGE_START + WINDOW_BYTES);
    const struct placer_thread_storage *storage = &placer->thread_storage;
    assert(storage->image_size <= storage->size && storage->image + storage->image_size <= end);
    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, &symbol);) {
        assert(strlen(symbol.name) < placer->file_size);
        assert(symbol.body >= IMAGE_START && symbol.body + symbol.size <= end);
    }
    placer_function_at(placer, placer->entry, &symbol);
}

static void move_code(const struct placer *placer, const uint8_t seed[RANDOM_SEED_SIZE])
{
    struct placer_span old = placer_code_span(placer, PLACER_BODIES);
    void *room = malloc(placer_code_room(placer));
    size_t size = placer_code_largest_section(placer);
    uint8_t *buffer = malloc(size);
    struct placer_frame frame;

    placer_code_prepare(placer, room);
    bool has_moved = placer_code_move(placer, room, seed);
    for (enum placer_code_part part = 0; has_moved && part < PLACER_CODE_PARTS; part++) {
        for (size_t done = 0; done < placer_code_span(placer, part).size;) {
            size_t written = placer_code_emit(placer, part, done, buffer, size);
            assert(written > 0);
            done += written;
        }
    }
    struct placer_span new = placer_code_span(placer, PLACER_BODIES);
    for (uint64_t at = 0; has_moved && at < old.size; at += 1 + old.size / MOST_LOOKUPS) {
        if (placer_code_find_frame(placer, room, old.address + at, at % 2, &frame) ==
            PLACER_FRAME_FOUND) {
            assert(frame.moved - new.address < new.size);
        }
    }
    free(buffer);
    free(room);
}

int LLVMFuzzerTestOneInput(const uint8_t *file, size_t size)
{
    struct placer_request request = {
        .seed = {(uint8_t)size},
        .window_start = IMAGE_START,
        .window_end = IMAGE_START + WINDOW_BYTES,
    };
    struct placer placer;
    void *scratch = NULL;

    int error = placer_open_program(&placer, file, size);
    if (error == 0) {
        scratch = malloc(placer.scratch_size);
        error = placer_plan(&placer, &request, scratch);
    }
    if (error == 0) {
        use_plan(&placer);
        if (placer_code_obstacle(&placer) == NULL) {
            move_code(&placer, request.seed);
        }
    } else {
        assert((error == -ENOEXEC || error == -ENOMEM) && placer.error != NULL);
    }
    free(scratch);
    return 0;
}
