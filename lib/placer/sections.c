/*
 * Reads the file's header and section table, and sorts the sections into regions. Afterwards each
 * section lies inside the file, each name ends inside its table, and the sections together are no
 * larger than the file, so that work on them is linear in its size.
 */
#include "state.h"

#include <riffle/error.h>
#include <riffle/layout.h>

#define MAX_ALIGNMENT     DIRECTORY_BYTES
#define LARGE_ZEROS_BYTES 0x40000UL

int placer_refuse(struct placer *placer, const char *reason)
{
    placer->error = reason;
    return -ENOEXEC;
}

const char *placer_skip_prefix(const char *text, const char *prefix)
{
    for (; *prefix != '\0'; prefix++, text++) {
        if (*text != *prefix) {
            return NULL;
        }
    }
    return text;
}

static bool is_in_file(const struct placer *placer, uint64_t offset, uint64_t size)
{
    return offset <= placer->file_size && size <= placer->file_size - offset;
}

static const struct elf_header *file_header(const struct placer *placer)
{
    return (const struct elf_header *)placer->file;
}

static const struct elf_section *section_table(const struct placer *placer)
{
    return (const struct elf_section *)(placer->file + file_header(placer)->section_headers);
}

static const struct elf_section *last_of_type(const struct placer *placer, uint32_t type)
{
    const struct elf_section *sections = section_table(placer);

    for (uint32_t i = file_header(placer)->section_count; i-- > 0;) {
        if (sections[i].type == type) {
            return &sections[i];
        }
    }
    return NULL;
}

static const char *check_header(const struct placer *placer)
{
    const struct elf_header *header = file_header(placer);

    if (placer->file_size < sizeof *header ||
        __builtin_memcmp(header->identity, ELF_IDENTITY, ELF_IDENTITY_SIZE) != 0) {
        return "not a 64-bit little-endian ELF file";
    }
    bool is_relocatable = header->type == ET_REL || header->flags == PLACER_PROGRAM_FLAGS;
    if (!is_relocatable || header->machine != EM_X86_64) {
        return "not a relocatable file for x86-64";
    }
    if (placer->file_size > MAX_IMAGE_BYTES) {
        return "the file is larger than 1 GiB";
    }
    if (header->section_count == 0 || header->section_count >= SHN_LORESERVE) {
        return "the file has no sections, or too many";
    }
    if (header->section_header_size != sizeof(struct elf_section) ||
        !is_in_file(placer, header->section_headers,
                    header->section_count * sizeof(struct elf_section))) {
        return "the section table is truncated or malformed";
    }
    if (!is_in_file(placer, header->program_headers,
                    (uint64_t)header->program_header_count * header->program_header_size)) {
        return "the file is truncated";
    }
    return NULL;
}

int placer_open(struct placer *placer, const void *file, size_t file_size)
{
    *placer = (struct placer){.file = file, .file_size = file_size};
    const char *problem = check_header(placer);
    if (problem != NULL) {
        return placer_refuse(placer, problem);
    }

    const struct elf_section *symbols = last_of_type(placer, SHT_SYMTAB);
    if (symbols == NULL) {
        return placer_refuse(placer, "the file has no symbol table");
    }
    if (!is_in_file(placer, symbols->offset, symbols->size) ||
        symbols->entry_size != sizeof(struct elf_symbol) ||
        symbols->size % sizeof(struct elf_symbol) != 0) {
        return placer_refuse(placer, "the symbol table is truncated or malformed");
    }

    const struct elf_section *numbers = last_of_type(placer, PLACER_NUMBERS_TYPE);
    if (numbers != NULL && (!is_in_file(placer, numbers->offset, numbers->size) ||
                            numbers->size % sizeof(struct placer_number) != 0)) {
        return placer_refuse(placer, "the table of late-bound numbers is truncated");
    }

    size_t number_count = numbers == NULL ? 0 : numbers->size / sizeof(struct placer_number);
    uint64_t spare =
        numbers == NULL ? 0 : placer_spare_size(placer->file + numbers->offset, number_count);
    if (spare > file_size) {
        return placer_refuse(placer, "the table of late-bound numbers is malformed");
    }
    size_t unit_count = file_header(placer)->section_count + TABLE_COUNT;
    placer->scratch_size = sizeof(struct placer_state) + spare + number_count * sizeof(uint64_t) +
                           unit_count * (sizeof(struct unit) + 2 * sizeof(uint32_t)) +
                           symbols->size / sizeof(struct elf_symbol) * 3 * sizeof(uint32_t);
    return 0;
}

int placer_open_program(struct placer *placer, const void *file, size_t file_size)
{
    int error = placer_open(placer, file, file_size);

    placer->is_program = true;
    return error;
}

static struct placer_state *divide_scratch(const struct placer *placer, void *scratch)
{
    struct placer_state *state = scratch;
    const struct elf_section *symbols = last_of_type(placer, SHT_SYMTAB);
    const struct elf_section *numbers = last_of_type(placer, PLACER_NUMBERS_TYPE);

    state->sections = section_table(placer);
    state->section_count = file_header(placer)->section_count;
    state->symbols = (const struct elf_symbol *)(placer->file + symbols->offset);
    state->symbol_count = (uint32_t)(symbols->size / sizeof(struct elf_symbol));
    if (numbers != NULL) {
        state->number_table = placer->file + numbers->offset;
        state->number_count = (uint32_t)(numbers->size / sizeof(struct placer_number));
    }

    size_t unit_count = state->section_count + TABLE_COUNT;
    state->numbers = (uint64_t *)(state + 1);
    state->units = (struct unit *)(state->numbers + state->number_count);
    state->order = (uint32_t *)(state->units + unit_count);
    state->got_slots = state->order + 2 * unit_count;
    state->number_rows = state->got_slots + state->symbol_count;
    state->part_rows = state->number_rows + state->symbol_count;
    state->spare = state->part_rows + state->symbol_count;
    return state;
}

static const char *check_extents(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    uint64_t total = 0;

    if (state->sections[0].type != SHT_NULL) {
        return "the first section is not the null section";
    }
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        if (section->type == SHT_NULL || section->type == SHT_NOBITS) {
            continue;
        }
        if (!is_in_file(placer, section->offset, section->size)) {
            return "a section lies outside the file";
        }
        total += section->size;
    }
    return total > placer->file_size ? "sections overlap in the file" : NULL;
}

static const char *string_table(const struct placer *placer, uint32_t index)
{
    const struct placer_state *state = placer->state;

    if (index >= state->section_count) {
        return NULL;
    }
    const struct elf_section *section = &state->sections[index];
    if (section->type != SHT_STRTAB || section->size == 0) {
        return NULL;
    }
    const char *strings = (const char *)placer->file + section->offset;
    return strings[section->size - 1] == '\0' ? strings : NULL;
}

static void find_names(const struct placer *placer)
{
    placer->state->section_names = string_table(placer, file_header(placer)->section_names);
    placer->state->symbol_names = string_table(placer, last_of_type(placer, SHT_SYMTAB)->link);
}

void placer_find_tables(struct placer *placer, void *scratch)
{
    placer->state = divide_scratch(placer, scratch);
    find_names(placer);
}

static const char *check_names(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    uint32_t section_names = file_header(placer)->section_names;
    uint32_t symbol_names = last_of_type(placer, SHT_SYMTAB)->link;

    find_names(placer);
    if (state->section_names == NULL || state->symbol_names == NULL) {
        return "a string table is missing or malformed";
    }
    for (uint32_t i = 0; i < state->section_count; i++) {
        if (state->sections[i].name >= state->sections[section_names].size) {
            return "a section's name lies outside its string table";
        }
    }
    for (uint32_t i = 0; i < state->symbol_count; i++) {
        if (state->symbols[i].name >= state->sections[symbol_names].size) {
            return "a symbol's name lies outside its string table";
        }
    }
    return NULL;
}

static bool is_loaded(const struct elf_section *section)
{
    return (section->flags & SHF_ALLOC) != 0 && section->type != SHT_NULL &&
           section->type != SHT_NOTE;
}

/* Assemblers disagree about its type. */
static bool is_unwind_section(const struct elf_section *section, const char *name)
{
    return section->type == SHT_X86_64_UNWIND ||
           (section->flags == SHF_ALLOC && section->type == SHT_PROGBITS &&
            placer_skip_prefix(name, ".eh_frame") != NULL);
}

static enum table table_of(const struct elf_section *section)
{
    switch (section->type) {
    case SHT_PREINIT_ARRAY:
        return TABLE_PREINIT_ARRAY;
    case SHT_INIT_ARRAY:
        return TABLE_INIT_ARRAY;
    case SHT_FINI_ARRAY:
        return TABLE_FINI_ARRAY;
    default:
        return (section->flags & SHF_TLS) != 0 ? TABLE_THREAD_STORAGE : TABLE_NONE;
    }
}

static enum region region_of(const struct elf_section *section, const char *name)
{
    if (table_of(section) != TABLE_NONE) {
        return REGION_CONSTANTS;
    }
    if ((section->flags & SHF_EXECINSTR) != 0) {
        return REGION_TEXT;
    }
    if ((section->flags & SHF_WRITE) == 0) {
        return REGION_CONSTANTS;
    }
    /* .data.rel.ro is marked writable only for the sake of its relocations. */
    const char *after_relocated = placer_skip_prefix(name, ".data.rel.ro");
    if (after_relocated != NULL && (*after_relocated == '.' || *after_relocated == '\0')) {
        return REGION_CONSTANTS;
    }
    if (section->type == SHT_NOBITS && section->size >= LARGE_ZEROS_BYTES) {
        return REGION_LARGE_ZEROS;
    }
    if (placer_skip_prefix(name, PLACER_ZERO_BUFFER_PREFIX) != NULL ||
        placer_skip_prefix(name, PLACER_BUFFER_PREFIX) != NULL) {
        return REGION_BUFFERS;
    }
    return REGION_VARIABLES;
}

static const char *check_loaded_section(const struct elf_section *section, bool is_program)
{
    if ((section->flags & SHF_TLS) != 0 && !is_program) {
        return "only a program may have thread-local storage, as a component has one thread";
    }
    if ((section->flags & SHF_WRITE) != 0 && (section->flags & SHF_EXECINSTR) != 0) {
        return "a section is both writable and executable";
    }
    if (section->type != SHT_PROGBITS && section->type != SHT_NOBITS &&
        table_of(section) >= ARRAY_COUNT &&
        (section->type != SHT_X86_64_UNWIND || section->flags != SHF_ALLOC)) {
        return "a loaded section has an unknown type";
    }
    if (section->alignment > MAX_ALIGNMENT ||
        (section->alignment != 0 && (section->alignment & (section->alignment - 1)) != 0)) {
        return "a section's alignment is not a power of two up to 2 MiB";
    }
    return section->size > MAX_IMAGE_BYTES ? "a section is larger than 1 GiB" : NULL;
}

static void make_tables(const struct placer_state *state)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        bool is_needed =
            table <= TABLE_GOT || (table == TABLE_UNWIND_INDEX && state->unwind_section != 0);
        *table_unit(state, table) = (struct unit){
            .alignment = sizeof(uint64_t),
            .region = is_needed ? REGION_CONSTANTS : REGION_NONE,
            .table = TABLE_NONE,
        };
    }
}

static const char *make_units(struct placer_state *state, bool is_program)
{
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        if (!is_loaded(section)) {
            state->units[i] = (struct unit){.region = REGION_NONE, .table = TABLE_NONE};
            continue;
        }
        const char *problem = check_loaded_section(section, is_program);
        if (problem != NULL) {
            return problem;
        }
        if (is_unwind_section(section, state->section_names + section->name)) {
            if (state->unwind_section != 0) {
                return "the unwind tables are not in one section";
            }
            state->unwind_section = i;
        }
        state->units[i] = (struct unit){
            .size = (uint32_t)section->size,
            .alignment = section->alignment == 0 ? 1 : (uint32_t)section->alignment,
            .region = region_of(section, state->section_names + section->name),
            .table = table_of(section),
        };
        if (state->units[i].table != TABLE_NONE) {
            state->part_counts[state->units[i].table]++;
        }
    }
    make_tables(state);
    return NULL;
}

int placer_read_sections(struct placer *placer, void *scratch)
{
    __builtin_memset(scratch, 0, placer->scratch_size);
    placer->state = divide_scratch(placer, scratch);

    const char *problem = check_extents(placer);
    if (problem == NULL) {
        problem = check_names(placer);
    }
    if (problem == NULL) {
        problem = make_units(placer->state, placer->is_program);
    }
    return problem == NULL ? 0 : placer_refuse(placer, problem);
}
