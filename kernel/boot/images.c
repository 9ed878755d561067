/* Places the kernel, and the core archive's first component. */
#include "kernel/boot/stub.h"
#include "kernel/boot/windows.h"
#include <riffle/format.h>
#include <riffle/loader.h>

static const struct archive_header *archive;

static const struct archive_entry *intact_entry(const char *name, enum archive_kind kind)
{
    const struct archive_entry *entry = archive_find(archive, name, kind);

    if (entry == NULL) {
        stub_refuse("the core archive lacks %s: build it again", name);
    }
    if (!archive_is_intact(entry, archive_contents(archive, entry))) {
        stub_refuse("%s is damaged in the core archive: build it again", name);
    }
    return entry;
}

static void plan(struct placer *placer, const struct archive_entry *entry,
                 struct placer_request *request)
{
    random_fill(&stub_random, request->seed, sizeof request->seed);
    if (placer_open(placer, archive_contents(archive, entry), entry->size) != 0 ||
        placer_plan(placer, request,
                    stub_pointer(memory_allocate(placer->scratch_size, FRAME_BOOT))) != 0) {
        stub_refuse("%s can't be placed: %s", entry->name, placer->error);
    }
}

static physical_t emit(const struct placer *placer, unsigned index, enum frame_kind kind)
{
    physical_t contents = memory_allocate(placer->segments[index].size, kind);

    placer_emit(placer, index, stub_pointer(contents));
    return contents;
}

static void list_functions(const struct placer *placer)
{
    struct placer_symbol symbol;
    size_t count = 0;

    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, &symbol);) {
        count += symbol.kind == PLACER_FUNCTION;
    }
    boot.symbols = memory_allocate(count * sizeof(struct kernel_symbol), FRAME_IMAGE);
    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, &symbol);) {
        if (symbol.kind == PLACER_FUNCTION) {
            struct kernel_symbol *listed =
                (struct kernel_symbol *)stub_pointer(boot.symbols) + boot.symbol_count++;
            listed->address = symbol.body;
            listed->size = symbol.size;
            format_text(listed->name, sizeof listed->name, "%s", symbol.name);
        }
    }
}

static uint64_t place_kernel(void)
{
    struct placer_request request = {.window_start = IMAGE_WINDOW,
                                     .window_end = IMAGE_WINDOW + BIT(IMAGE_BITS + 1) * PAGE_BYTES};
    struct placer placer;

    plan(&placer, intact_entry("kernel", ARCHIVE_BUILD), &request);
    for (unsigned i = 0; i < placer.segment_count; i++) {
        const struct placer_segment *segment = &placer.segments[i];
        tables_map(segment->address, emit(&placer, i, FRAME_IMAGE), segment->size, segment->access);
    }
    list_functions(&placer);
    boot.system.kernel_base_bits = IMAGE_BITS;
    return placer.entry;
}

static const char *first_component(void)
{
    for (uint32_t i = 0; i < archive->entry_count; i++) {
        if (archive_entries(archive)[i].kind == ARCHIVE_MANIFEST) {
            return archive_entries(archive)[i].name;
        }
    }
    stub_refuse("the core archive has no component: build it again");
}

static void place_manager(void)
{
    const struct archive_entry *entry = intact_entry(first_component(), ARCHIVE_MANIFEST);
    struct placer_request request = {.window_start = IMAGE_START, .window_end = IMAGE_END};
    struct manifest manifest;
    struct placer placer;

    if (!manifest_parse(&manifest, archive_contents(archive, entry), entry->size)) {
        stub_refuse("%s's manifest, %s", entry->name, manifest.error);
    }
    boot.manager_rights = manifest.rights;
    __builtin_memcpy(boot.manager_name, entry->name, sizeof boot.manager_name);
    entry = intact_entry(entry->name, ARCHIVE_BUILD);
    plan(&placer, entry, &request);
    for (unsigned i = 0; i < placer.segment_count; i++) {
        boot.manager_segments[i].placed = placer.segments[i];
        if (!placer.segments[i].is_zero) {
            boot.manager_segments[i].contents = emit(&placer, i, FRAME_BOOT);
        }
    }
    boot.manager_segment_count = placer.segment_count;
    boot.manager_entry = placer.entry;
    boot.manager_globals = placer_global_table(&placer);
    __builtin_memcpy(boot.handover.seed, request.seed, sizeof request.seed);
}

uint64_t images_place(struct resource_range module)
{
    archive = stub_pointer((physical_t){module.start});
    const char *error = archive_check(archive, module.size, module.size);

    if (error != NULL) {
        stub_refuse("the core archive %s", error);
    }
    boot.handover.archive = module.start;
    boot.handover.archive_size = module.size;
    place_manager();
    return place_kernel();
}
