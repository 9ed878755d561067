#include "servers/rm/instance.h"
#include "interfaces/protocols/vm.h"
#include <riffle/format.h>
#include <riffle/migrate.h>
#include <riffle/placer.h>
#include <string.h>

#define SCRATCH_BYTES   0x400000UL
#define SEGMENT_BYTES   0x800000UL
#define STACK_ALIGNMENT 16

#define NO_MEMORY "there is no memory for a new instance"

/* A layout is a secret, so both are wiped after each use. */
static uint8_t *scratch;
static uint8_t *segment_contents;

void instance_init(void)
{
    scratch = component_bulk(SCRATCH_BYTES + SEGMENT_BYTES);
    if (scratch == NULL) {
        component_abort("no bulk memory for the placer");
    }
    segment_contents = scratch + SCRATCH_BYTES;
}

static void forget_plan(const struct placer *placer)
{
    memset(scratch, 0, placer->scratch_size);
}

static const char *plan(struct placer *placer, const struct instance *instance)
{
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};

    memcpy(request.seed, instance->seed, sizeof request.seed);
    if (placer_open(placer, instance->file, instance->file_size) != 0) {
        return placer->error;
    }
    if (placer->scratch_size > SCRATCH_BYTES) {
        return "the build has too many sections";
    }
    if (placer_plan(placer, &request, scratch) != 0) {
        forget_plan(placer);
        return placer->error;
    }
    return NULL;
}

static int change(space_t space, enum space_operation operation, uint64_t address, uint64_t size,
                  unsigned access)
{
    struct space_change request = {
        .operation = operation, .access = access, .address = address, .size = size};

    return kernel_space_change(space, &request, 1);
}

static const char *load_segment(space_t space, const struct placer *placer, unsigned index)
{
    const struct placer_segment *segment = &placer->segments[index];
    int result = change(space, SPACE_ZERO, segment->address, segment->size, PAGE_WRITE);

    if (result == 0 && !segment->is_zero) {
        if (segment->size > SEGMENT_BYTES) {
            return "the build has a segment of more than 8 MiB";
        }
        placer_emit(placer, index, segment_contents);
        result = kernel_space_write(space, segment->address, segment_contents, segment->size);
        memset(segment_contents, 0, segment->size);
    }
    return result != 0 ? NO_MEMORY : NULL;
}

static const char *protect_image(space_t space, const struct placer *placer)
{
    int result = buffers_fence(space, placer_global_table(placer));

    if (result == -ENOEXEC) {
        return "the table of its globals is damaged";
    }
    for (unsigned i = 0; i < placer->segment_count && result == 0; i++) {
        const struct placer_segment *segment = &placer->segments[i];
        if (!(segment->access & PLACER_WRITE)) {
            result = change(space, SPACE_PROTECT, segment->address, segment->size, segment->access);
        }
    }
    return result != 0 ? NO_MEMORY : NULL;
}

/* The metadata has pages of its own. */
static const char *hide_layout(space_t space, const struct placer *placer)
{
    struct placer_symbol metadata;
    int result = 0;

    for (unsigned i = 0; i < placer->segment_count && result == 0; i++) {
        const struct placer_segment *segment = &placer->segments[i];
        if (segment->access & PLACER_EXECUTE) {
            result = change(space, SPACE_HIDE, segment->address, segment->size, 0);
        }
    }
    /* Metadata is whole pages. A build that has none keeps a small, empty stand-in. */
    if (result == 0 && placer_find_symbol(placer, MIGRATE_METADATA_SYMBOL, &metadata) &&
        metadata.size >= PAGE_BYTES) {
        result =
            change(space, SPACE_HIDE, metadata.address, metadata.size / PAGE_BYTES * PAGE_BYTES, 0);
    }
    return result != 0 ? "its code or its metadata can't be made unreadable" : NULL;
}

const char *instance_hide(const struct instance *instance)
{
    struct placer placer;
    const char *error = plan(&placer, instance);

    if (error == NULL) {
        error = hide_layout(instance->space, &placer);
        forget_plan(&placer);
    }
    return error;
}

/* Nothing else is in the stack window, so both its ends are guarded. */
static const char *make_stack(const struct component_start *record, struct process_start *start)
{
    uint64_t random[2];

    kernel_random(random, sizeof random);
    uint64_t base = stack_random_start(random[0], COMPONENT_STACK_BYTES);
    uint64_t top = base + COMPONENT_STACK_BYTES - sizeof *record - random[1] % PAGE_BYTES;
    start->argument = top - top % STACK_ALIGNMENT;
    start->stack = start->argument - sizeof(uint64_t); /* as after a call */
    if (change(start->space, SPACE_ZERO, base, COMPONENT_STACK_BYTES, PAGE_WRITE) != 0 ||
        change(start->space, SPACE_ZERO, locals_address(base),
               COMPONENT_STACK_BYTES << LOCALS_SCALE_BITS, PAGE_WRITE) != 0 ||
        kernel_space_write(start->space, start->argument, record, sizeof *record) != 0) {
        return NO_MEMORY;
    }
    return NULL;
}

static const char *load(const struct placer *placer, const struct component_start *record,
                        struct process_start *start)
{
    int64_t space = kernel_space_create();

    if (space < 0) {
        return NO_MEMORY;
    }
    *start = (struct process_start){.entry = placer->entry, .space = (space_t)space};
    const char *error = make_stack(record, start);
    for (unsigned i = 0; i < placer->segment_count && error == NULL; i++) {
        error = load_segment(start->space, placer, i);
    }
    error = error != NULL ? error : protect_image(start->space, placer);
    error = error != NULL ? error : hide_layout(start->space, placer);
    if (error != NULL) {
        kernel_space_destroy(start->space);
    }
    return error;
}

const char *instance_create(struct instance *instance, const struct component_start *record,
                            struct process_start *start)
{
    struct placer placer;

    /*
     * A move doesn't convert bulk memory, so the new instance keeps the end of the seed, which
     * decides the layout of the structs there.
     */
    kernel_random(instance->seed,
                  sizeof instance->seed - (record->is_successor ? PLACER_LASTING_SEED_BYTES : 0));
    const char *error = plan(&placer, instance);
    if (error != NULL) {
        return error;
    }
    error = load(&placer, record, start);
    forget_plan(&placer);
    if (error == NULL) {
        instance->space = start->space;
    }
    return error;
}

/* Does nothing. `riffle debug` keeps a breakpoint here, and drops that layout's symbols. */
static __attribute__((noinline, used)) void debugger_layout_retired(const uint8_t *seed)
{
    __asm__ volatile("" : : "D"(seed) : "memory");
}

/* Through vm, which may have a record of its heap. */
void instance_destroy(const struct instance *instance)
{
    debugger_layout_retired(instance->seed);
    int64_t result = ask_vm_space_destroy(ENDPOINT_VM, (struct vm_space){.space = instance->space});
    if (result != 0) {
        component_log("vm could not free an old instance: error %ld", -result);
    }
}

bool instance_diagnose(const struct instance *instance, const struct fault *fault,
                       const struct registers *registers, char text[BUFFER_DIAGNOSIS_SIZE])
{
    struct buffer_fault access = {
        .space = instance->space, .fault = *fault, .stack_pointer = registers->rsp};
    struct placer placer;

    if (plan(&placer, instance) == NULL) {
        access.globals = placer_global_table(&placer);
        forget_plan(&placer);
    }
    return buffers_diagnose(text, &access);
}

size_t instance_backtrace(const struct instance *instance, const struct registers *registers,
                          unsigned depth, char *text, size_t size)
{
    uint64_t frame[2] = {registers->rbp, registers->rip}; /* the caller's frame, and where it is */
    struct placer placer;
    size_t length = 0;

    text[0] = '\0';
    if (plan(&placer, instance) != NULL) {
        return 0;
    }
    for (unsigned i = 0; i < depth && frame[1] != 0; i++) {
        struct placer_symbol symbol;
        /* A return address may lie just past a function that ends in a call. */
        if (placer_function_at(&placer, frame[1] - (i > 0), &symbol)) {
            length += format_text(text + length, size - length, "\n  #%u %s+0x%lx", i, symbol.name,
                                  frame[1] - symbol.body);
        } else {
            length += format_text(text + length, size - length, "\n  #%u (no function)", i);
        }
        if (kernel_space_read(instance->space, frame[0], frame, sizeof frame) != 0) {
            break;
        }
    }
    forget_plan(&placer);
    return length;
}
