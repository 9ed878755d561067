/*
 * The placer on the host.
 *
 *     place check FILE                says why FILE would be refused, if it would
 *     place check-component FILE      the same, for a component's build
 *     place run FILE SEED             places a program that makes Linux's system calls, and runs it
 *     place show FILE SEED [COUNT]    prints COUNT layouts, from SEED upwards, a line of JSON each
 *     place frames FILE SEED [COUNT]  likewise, the offsets of locals and the padding of calls
 *     place structs FILE SEED [COUNT] likewise, the offsets of each struct's members
 *     place pin FILE                  writes FILE with its sections relocated and given addresses,
 *                                     and its locals and members in its debugging information,
 *                                     for the struct placer_request on standard input
 *     place image FILE                writes each segment of such a placement: its address, size
 *                                     and access in 64 bits each, and its bytes
 *     place symbols FILE              prints such a placement, as `show` does
 *
 * For a program whose code has moved, the seed of its last move follows the request.
 */
#define _DEFAULT_SOURCE

#include "debug_marks.h"
#include "lib/placer/state.h"
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <riffle/layout.h>
#include <riffle/migrate.h>
#include <riffle/placer_code.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATUS_USAGE 2

static _Noreturn void usage(void)
{
    errx(STATUS_USAGE,
         "usage: place check FILE | check-component FILE | run FILE SEED | "
         "show FILE SEED [COUNT] | "
         "frames FILE SEED [COUNT] | structs FILE SEED [COUNT] | pin FILE | image FILE | "
         "layout FILE | symbols FILE");
}

static uint64_t parse_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);

    if (end == text || *end != '\0') {
        errx(STATUS_USAGE, "'%s' is not a number", text);
    }
    return number;
}

typedef int opener(struct placer *placer, const void *file, size_t file_size);

/* Returns the scratch memory. */
static void *open_build(struct placer *placer, const char *path, opener *open_as)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY);

    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        err(EXIT_FAILURE, "%s", path);
    }
    void *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED) {
        err(EXIT_FAILURE, "%s", path);
    }
    close(descriptor);
    if (open_as(placer, file, (size_t)status.st_size) != 0) {
        errx(EXIT_FAILURE, "%s: %s", path, placer->error);
    }
    void *scratch = malloc(placer->scratch_size);
    if (scratch == NULL) {
        err(EXIT_FAILURE, "scratch memory");
    }
    return scratch;
}

static void plan(struct placer *placer, void *scratch, uint64_t seed)
{
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};

    memcpy(request.seed, &seed, sizeof seed);
    memcpy(request.seed + sizeof request.seed - sizeof seed, &seed,
           sizeof seed); /* the lasting part */
    if (placer_plan(placer, &request, scratch) != 0) {
        errx(EXIT_FAILURE, "%s", placer->error);
    }
}

static void check_size(const char *what, uint64_t size)
{
    if (size > PLACER_PROGRAM_BYTES) {
        errx(EXIT_FAILURE, "%s has %" PRIu64 " bytes, and the limit is %lu", what, size,
             PLACER_PROGRAM_BYTES);
    }
}

static void check(const char *path, opener *open_as)
{
    struct placer placer;
    void *scratch = open_build(&placer, path, open_as);

    check_size("the file", placer.file_size);
    check_size("the placer's table of it", placer.scratch_size);
    plan(&placer, scratch, 0);
    for (unsigned i = 0; i < placer.segment_count; i++) {
        if (!placer.segments[i].is_zero) {
            check_size("a segment, with its padding,", placer.segments[i].size);
        }
    }
    free(scratch);
}

static void run(const struct placer *placer)
{
    for (unsigned i = 0; i < placer->segment_count; i++) {
        const struct placer_segment *segment = &placer->segments[i];
        void *memory = mmap((void *)segment->address, segment->size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (memory == MAP_FAILED) {
            err(EXIT_FAILURE, "mapping a segment");
        }
        if (!segment->is_zero) {
            placer_emit(placer, i, memory);
        }
        int protection = PROT_READ | ((segment->access & PLACER_WRITE) != 0 ? PROT_WRITE : 0) |
                         ((segment->access & PLACER_EXECUTE) != 0 ? PROT_EXEC : 0);
        if (mprotect(memory, segment->size, protection) != 0) {
            err(EXIT_FAILURE, "protecting a segment");
        }
    }
    ((void (*)(void))placer->entry)();
}

static void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *next = (const unsigned char *)text; *next != '\0'; next++) {
        printf(*next < ' ' || *next > '~' || *next == '"' || *next == '\\' ? "\\u%04x" : "%c",
               *next);
    }
    putchar('"');
}

/* Each symbol is [name, address, body, size]. */
static void print_symbols(const struct placer *placer, enum placer_symbol_kind kind)
{
    struct placer_symbol symbol;
    const char *separator = "";

    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, &symbol);) {
        if (symbol.kind == kind) {
            printf("%s[", separator);
            print_json_string(symbol.name);
            printf(",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", symbol.address, symbol.body,
                   symbol.size);
            separator = ",";
        }
    }
}

static void show(const struct placer *placer)
{
    printf("{\"functions\":[");
    print_symbols(placer, PLACER_FUNCTION);
    printf("],\"objects\":[");
    print_symbols(placer, PLACER_OBJECT);
    printf("]}\n");
}

/* Each local is [frame, is_buffer, offset]. A call in a loop has a whole cycle of paddings. */
static void show_frames(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    const char *separator = "";
    unsigned frames = 0;

    printf("{\"locals\":[");
    for (uint32_t row = 0; row < state->number_count; row++) {
        struct placer_number number = number_in_row(state, row);
        if (number.kind == PLACER_SCALAR || number.kind == PLACER_BUFFER) {
            frames += number.rank == 0 && number.start == 0;
            printf("%s[%u,%s,%" PRIu64 "]", separator, frames,
                   number.kind == PLACER_BUFFER ? "true" : "false", state->numbers[row]);
            separator = ",";
        }
    }
    printf("],\"calls\":[");
    separator = "";
    for (uint32_t row = 0; row < state->number_count; row++) {
        uint32_t kind = number_in_row(state, row).kind;
        if (kind == PLACER_CALL || kind == PLACER_CYCLE) {
            printf("%s%" PRIu64, separator, state->numbers[row]);
            separator = ",";
        }
    }
    printf("]}\n");
}

static void show_structs(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    const char *opening = "[";

    putchar('[');
    for (uint32_t row = 0; row < state->struct_rows; row++) {
        struct placer_number record = number_in_row(state, row);
        if (record.kind == PLACER_STRUCT || record.kind == PLACER_BULK_STRUCT) {
            for (uint32_t i = 1; i <= record.positions; i++) {
                printf("%s%" PRIu64, i == 1 ? opening : ",", state->numbers[row + i]);
            }
            putchar(']');
            opening = ",[";
        }
    }
    printf("]\n");
}

static void move_if_requested(const struct placer *placer)
{
    uint8_t seed[RANDOM_SEED_SIZE];

    if (fread(seed, sizeof seed, 1, stdin) != 1) {
        return;
    }
    if (placer_code_obstacle(placer) != NULL) {
        errx(EXIT_FAILURE, "its code can't move: %s", placer_code_obstacle(placer));
    }
    void *room = malloc(placer_code_room(placer));
    if (room == NULL || !placer_code_move(placer, room, seed)) {
        errx(EXIT_FAILURE, "there is no room to move its code");
    }
    free(room);
}

/* Returns the scratch memory. */
static void *plan_as_requested(struct placer *placer, const char *path)
{
    struct placer_request request;
    void *scratch = open_build(placer, path, placer_open_program);

    if (fread(&request, sizeof request, 1, stdin) != 1 || request.policy != NULL) {
        errx(STATUS_USAGE, "standard input must hold a request with no policy");
    }
    if (placer_plan(placer, &request, scratch) != 0) {
        errx(EXIT_FAILURE, "%s", placer->error);
    }
    move_if_requested(placer);
    return scratch;
}

static void *start_segment(uint64_t address, uint64_t size, uint64_t access)
{
    const uint64_t header[] = {address, size, access};
    void *bytes = malloc(size);

    if (bytes == NULL || fwrite(header, sizeof header, 1, stdout) != 1) {
        err(EXIT_FAILURE, "standard output");
    }
    return bytes;
}

static void end_segment(void *bytes, uint64_t size)
{
    if (fwrite(bytes, 1, size, stdout) != size) {
        err(EXIT_FAILURE, "standard output");
    }
    free(bytes);
}

static void write_code(const struct placer *placer, enum placer_code_part part)
{
    struct placer_span span = placer_code_span(placer, part);
    void *bytes = start_segment(span.address, span.size, PLACER_READ | PLACER_EXECUTE);

    placer_code_emit(placer, part, 0, bytes, span.size);
    end_segment(bytes, span.size);
}

/* Code that has moved is two segments. */
static void write_image(const char *path)
{
    struct placer placer;
    void *scratch = plan_as_requested(&placer, path);
    bool has_moved = placer.state->bodies_offset != placer.state->head_sizes[REGION_TEXT];

    for (unsigned i = 0; i < placer.segment_count; i++) {
        const struct placer_segment *segment = &placer.segments[i];
        if (has_moved && (segment->access & PLACER_EXECUTE) != 0) {
            write_code(&placer, PLACER_ENTRIES);
            write_code(&placer, PLACER_BODIES);
            continue;
        }
        void *bytes = start_segment(segment->address, segment->size, segment->access);
        placer_emit(&placer, i, bytes);
        end_segment(bytes, segment->size);
    }
    free(scratch);
}

static void print_member(const struct migrate_member *member, void *separator)
{
    printf("%s[", *(const char **)separator);
    print_json_string(member->tag);
    putchar(',');
    print_json_string(member->name);
    printf(",%" PRIu32 "]", member->offset);
    *(const char **)separator = ",";
}

/* A line of symbols, and a line of the state's members, each [struct, name, offset]. */
static void show_layout(const char *path)
{
    struct placer placer;
    struct placer_symbol metadata = {0};
    const char *separator = "";
    void *scratch = plan_as_requested(&placer, path);

    show(&placer);
    putchar('[');
    (void)placer_find_symbol(&placer, MIGRATE_METADATA_SYMBOL, &metadata);
    for (unsigned i = 0; i < placer.segment_count; i++) {
        uint64_t offset = metadata.body - placer.segments[i].address;
        if (offset < placer.segments[i].size) {
            uint8_t *bytes = malloc(placer.segments[i].size);
            if (bytes == NULL) {
                err(EXIT_FAILURE, "%s", path);
            }
            placer_emit(&placer, i, bytes);
            if (!migrate_list_members(bytes + offset, metadata.size, print_member, &separator)) {
                errx(EXIT_FAILURE, "%s: its type metadata is damaged", path);
            }
            free(bytes);
        }
    }
    printf("]\n");
    free(scratch);
}

static void pin(const char *path)
{
    struct placer placer;
    void *scratch = plan_as_requested(&placer, path);
    uint8_t *copy = malloc(placer.file_size);
    if (copy == NULL) {
        err(EXIT_FAILURE, "%s", path);
    }
    memcpy(copy, placer.file, placer.file_size);
    /* An --asr program calls itself an executable, for Linux, and gdb would not relocate that. */
    struct elf_header *header = (void *)copy;
    header->type = ET_REL;
    header->flags = 0;
    header->entry = 0;
    header->program_headers = 0;
    header->program_header_count = 0;
    const struct placer_state *state = placer.state;
    struct elf_section *sections =
        (void *)(copy + ((const uint8_t *)state->sections - placer.file));
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct unit *unit = &state->units[i];
        if (unit->region == REGION_NONE) {
            if (sections[i].type == SHT_PROGBITS &&
                placer_skip_prefix(state->section_names + sections[i].name, ".debug_") != NULL) {
                bind_debug_marks(state, copy + sections[i].offset, sections[i].size);
            }
            continue;
        }
        if (is_thread_local(unit) && sections[i].type == SHT_NOBITS) {
            continue; /* it is nowhere in the image */
        }
        sections[i].address = unit_address(state, unit);
        if (sections[i].type != SHT_NOBITS) {
            placer_emit_section(&placer, i, copy + sections[i].offset);
        }
    }
    if (fwrite(copy, placer.file_size, 1, stdout) != 1) {
        err(EXIT_FAILURE, "standard output");
    }
    free(copy);
    free(scratch);
}

int main(int argc, char **argv)
{
    enum {
        COMMAND = 1,
        FILE_NAME,
        SEED,
        COUNT
    };
    struct placer placer;

    if (argc == SEED && strcmp(argv[COMMAND], "check") == 0) {
        check(argv[FILE_NAME], placer_open_program);
        return EXIT_SUCCESS;
    }
    if (argc == SEED && strcmp(argv[COMMAND], "check-component") == 0) {
        check(argv[FILE_NAME], placer_open);
        return EXIT_SUCCESS;
    }
    if (argc == SEED && strcmp(argv[COMMAND], "pin") == 0) {
        pin(argv[FILE_NAME]);
        return EXIT_SUCCESS;
    }
    if (argc == SEED && strcmp(argv[COMMAND], "image") == 0) {
        write_image(argv[FILE_NAME]);
        return EXIT_SUCCESS;
    }
    if (argc == SEED && strcmp(argv[COMMAND], "layout") == 0) {
        show_layout(argv[FILE_NAME]);
        return EXIT_SUCCESS;
    }
    if (argc == SEED && strcmp(argv[COMMAND], "symbols") == 0) {
        void *scratch = plan_as_requested(&placer, argv[FILE_NAME]);
        show(&placer);
        free(scratch);
        return EXIT_SUCCESS;
    }
    if (argc <= SEED) {
        usage();
    }
    void (*use)(const struct placer *) = NULL;
    if (strcmp(argv[COMMAND], "run") == 0 && argc == SEED + 1) {
        use = run;
    } else if (strcmp(argv[COMMAND], "show") == 0) {
        use = show;
    } else if (strcmp(argv[COMMAND], "frames") == 0) {
        use = show_frames;
    } else if (strcmp(argv[COMMAND], "structs") == 0) {
        use = show_structs;
    }
    if (use == NULL || argc > COUNT + 1) {
        usage();
    }
    uint64_t seed = parse_number(argv[SEED]);
    uint64_t count = argc > COUNT ? parse_number(argv[COUNT]) : 1;
    void *scratch = open_build(&placer, argv[FILE_NAME], placer_open_program);
    for (uint64_t i = 0; i < count; i++) {
        plan(&placer, scratch, seed + i);
        use(&placer);
    }
    free(scratch);
    return EXIT_SUCCESS;
}
