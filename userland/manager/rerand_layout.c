/* `rerand layout`: repeats the running instance's placement from its build and its seed. */
#include "userland/manager/rerand.h"
#include <riffle/migrate.h>
#include <riffle/placer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct listing {
    bool as_json;
    bool is_empty;
};

static void *allocate(size_t size)
{
    void *memory = malloc(size);

    if (memory == NULL) {
        fail(EXIT_FAILURE, "out of memory");
    }
    return memory;
}

static void replay(const char *name, struct placer *placer)
{
    static _Alignas(16) uint8_t file[RM_ARCHIVE_BYTES];
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};
    union rm_inspect_call call =
        rm_inspect_call(manager_service(name), buffer_out(file, sizeof file));
    int64_t size = manager_result(ipc_call(ENDPOINT_RM, &call.message));

    if (size < 0) {
        fail(EXIT_FAILURE, "%s is not running", name);
    }
    memcpy(request.seed, call.reply.bytes, sizeof request.seed);
    if (placer_open(placer, file, (size_t)size) != 0 ||
        placer_plan(placer, &request, allocate(placer->scratch_size)) != 0) {
        fail(EXIT_FAILURE, "the build of %s can't be placed: %s", name, placer->error);
    }
}

static void print_symbols(const struct placer *placer, enum placer_symbol_kind kind, bool as_json)
{
    struct placer_symbol symbol;
    const char *separator = "";

    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, &symbol);) {
        /* The compiler's own labels name nothing of the source. */
        if (symbol.kind != kind || symbol.name[0] == '.') {
            continue;
        }
        if (as_json) {
            printf("%s\n    ", separator);
            print_json_string(symbol.name);
            printf(": %lu", symbol.body);
            separator = ",";
        } else {
            printf("%012lx %-8s %s\n", symbol.body, kind == PLACER_FUNCTION ? "function" : "global",
                   symbol.name);
        }
    }
}

static void print_member(const struct migrate_member *member, void *context)
{
    struct listing *listing = context;

    if (!listing->as_json) {
        printf("%12u member   %s.%s\n", member->offset, member->tag, member->name);
        return;
    }
    if (member->is_first) {
        fputs(listing->is_empty ? "\n    " : "},\n    ", stdout);
        print_json_string(member->tag);
    }
    fputs(member->is_first ? ": {" : ", ", stdout);
    print_json_string(member->name);
    printf(": %u", member->offset);
    listing->is_empty = false;
}

static void print_structs(const struct placer *placer, bool as_json)
{
    struct listing listing = {.as_json = as_json, .is_empty = true};
    struct placer_symbol metadata;

    if (!placer_find_symbol(placer, MIGRATE_METADATA_SYMBOL, &metadata)) {
        fail(EXIT_FAILURE, "the build has no type metadata");
    }
    for (unsigned i = 0; i < placer->segment_count; i++) {
        uint64_t offset = metadata.body - placer->segments[i].address;
        if (offset >= placer->segments[i].size) {
            continue;
        }
        uint8_t *contents = allocate(placer->segments[i].size);
        placer_emit(placer, i, contents);
        if (!migrate_list_members(contents + offset, placer->segments[i].size - offset,
                                  print_member, &listing)) {
            fail(EXIT_FAILURE, "the build's type metadata is damaged, or of another version");
        }
        free(contents);
    }
    if (!listing.is_empty) {
        putchar('}');
    }
}

void print_layout(const char *name, bool as_json)
{
    struct placer placer;

    replay(name, &placer);
    fputs(as_json ? "{\n  \"functions\": {" : "", stdout);
    print_symbols(&placer, PLACER_FUNCTION, as_json);
    fputs(as_json ? "\n  },\n  \"globals\": {" : "", stdout);
    print_symbols(&placer, PLACER_OBJECT, as_json);
    fputs(as_json ? "\n  },\n  \"structs\": {" : "", stdout);
    print_structs(&placer, as_json);
    fputs(as_json ? "\n  }\n}\n" : "", stdout);
}
