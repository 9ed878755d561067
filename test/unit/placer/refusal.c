/* A truncated or corrupt file is refused with ENOEXEC, and with the right reason. */
#include "fixture.h"
#include "lib/placer/elf.h"

/* Makes one change to a fresh copy of the sample. */
#define CHECK_REFUSED(change, reason)                                                              \
    do {                                                                                           \
        load_sample();                                                                             \
        (change);                                                                                  \
        CHECK_EQUAL(plan(request_for(1)), -ENOEXEC);                                               \
        CHECK(strstr(placer.error, (reason)) != NULL);                                             \
    } while (0)

static struct elf_header *header(void)
{
    return (struct elf_header *)file;
}

static struct elf_section *section(const char *name)
{
    struct elf_section *sections = (struct elf_section *)(file + header()->section_headers);
    const char *names = (const char *)file + sections[header()->section_names].offset;

    while (strcmp(names + sections->name, name) != 0) {
        sections++;
    }
    return sections;
}

static struct elf_symbol *symbol(const char *name)
{
    struct elf_symbol *symbols = (struct elf_symbol *)(file + section(".symtab")->offset);
    const char *names = (const char *)file + section(".strtab")->offset;

    while (strcmp(names + symbols->name, name) != 0) {
        symbols++;
    }
    return symbols;
}

static struct elf_relocation *relocation(void)
{
    return (struct elf_relocation *)(file + section(".rela.text._start")->offset);
}

TEST(every_truncation)
{
    load_sample();
    while (file_size > 1) {
        uint8_t *shorter = realloc(file, --file_size);
        CHECK(shorter != NULL);
        file = shorter;
        CHECK_EQUAL(plan(request_for(1)), -ENOEXEC);
    }
}

TEST(a_bad_header)
{
    CHECK_REFUSED(header()->identity[4] = 1, "not a 64-bit");
    CHECK_REFUSED(header()->type = 2, "not a relocatable");
    CHECK_REFUSED(header()->section_headers = UINT64_MAX - 8, "section table");
    CHECK_REFUSED(header()->section_names = header()->section_count, "string table");
}

TEST(a_bad_section)
{
    CHECK_REFUSED(section(".symtab")->type = SHT_NOTE, "no symbol table");
    CHECK_REFUSED(section(".strtab")->size--, "string table");
    CHECK_REFUSED(section(".data.first")->offset = file_size, "outside the file");
    CHECK_REFUSED(section(".data.first")->name = UINT32_MAX, "name lies outside");
    CHECK_REFUSED(section(".data.first")->alignment = 24, "alignment");
    CHECK_REFUSED(section(".data.first")->alignment = 4 << 20, "alignment");
    CHECK_REFUSED(section(".data.first")->flags |= SHF_EXECINSTR, "writable and executable");
    CHECK_REFUSED(section(".data.first")->flags |= SHF_TLS, "thread-local");
    CHECK_REFUSED(section(".bss.large")->size = UINT64_MAX, "larger than");
    CHECK_REFUSED(section(".init_array")->size = 4, "constructors");
}

TEST(a_bad_symbol)
{
    CHECK_REFUSED(symbol("first")->value = 9, "outside its section");
    CHECK_REFUSED(symbol("first")->section = header()->section_count, "does not exist");
    CHECK_REFUSED(symbol("first")->section = SHN_UNDEF, "undefined");
    CHECK_REFUSED(symbol("first")->section = SHN_ABS, "absolute target");
    CHECK_REFUSED(symbol("_start")->name++, "_start");
}

static struct placer_number *row(unsigned number)
{
    return (struct placer_number *)(file + section(PLACER_NUMBERS_SECTION)->offset) + number;
}

static struct elf_relocation *use_of_number(unsigned number)
{
    return (struct elf_relocation *)(file + section(".rela.text.read_numbers")->offset) + number;
}

static uint8_t *before_first_use(unsigned bytes)
{
    return file + section(".text.read_numbers")->offset + use_of_number(0)->offset - bytes;
}

static char *digit_of_first_number(void)
{
    size_t name = section(".strtab")->offset + symbol(PLACER_NUMBER_PREFIX "0")->name;

    return (char *)file + name + strlen(PLACER_NUMBER_PREFIX);
}

TEST(a_bad_table_of_numbers)
{
    CHECK_REFUSED(section(PLACER_NUMBERS_SECTION)->size--, "numbers is truncated");
    CHECK_REFUSED(section(PLACER_NUMBERS_SECTION)->offset = file_size, "numbers is truncated");
    CHECK_REFUSED(section(PLACER_NUMBERS_SECTION)->type = SHT_NOTE, "missing from its table");
    CHECK_REFUSED(*digit_of_first_number() = '5', "missing from its table");
    CHECK_REFUSED(*digit_of_first_number() = 'x', "missing from its table");
    CHECK_REFUSED(row(0)->rank = 1, "numbers is malformed");
    CHECK_REFUSED(row(2)->rank = 1, "numbers is malformed");
    CHECK_REFUSED(row(1)->positions++, "numbers is malformed");
    CHECK_REFUSED(row(2)->size = PLACER_OFFSET_LIMIT, "numbers is malformed");
    CHECK_REFUSED(row(3)->positions = 0, "numbers is malformed");
    CHECK_REFUSED(row(3)->step = UINT32_MAX, "numbers is malformed");
    CHECK_REFUSED(row(3)->kind = PLACER_CYCLE + 1, "numbers is malformed");
    CHECK_REFUSED(row(4)->size = 0, "numbers is malformed");
    CHECK_REFUSED(row(4)->size = 24, "numbers is malformed");
}

TEST(a_number_where_it_does_not_fit)
{
    CHECK_REFUSED(*before_first_use(1) = 0x36, "does not fit"); /* not from rip */
    CHECK_REFUSED(*before_first_use(2) = 0x8b, "does not fit"); /* a load */
    CHECK_REFUSED(*before_first_use(3) = 0x90, "does not fit"); /* of 32 bits */
    CHECK_REFUSED(use_of_number(0)->offset = 2, "does not fit");
    CHECK_REFUSED(use_of_number(1)->type = R_X86_64_GOTPCREL, "does not fit");
    CHECK_REFUSED(use_of_number(1)->type = R_X86_64_PLT32, "does not fit");
    CHECK_REFUSED(use_of_number(2)->addend = -1, "does not fit");
    CHECK_REFUSED(use_of_number(4)->type = R_X86_64_32S, "does not fit");
}

TEST(a_bad_relocation)
{
    CHECK_REFUSED(relocation()->offset = section(".text._start")->size - 1, "outside its section");
    CHECK_REFUSED(relocation()->symbol = UINT32_MAX, "does not exist");
    CHECK_REFUSED(relocation()->addend = INT32_MAX, "addend");
    CHECK_REFUSED(relocation()->type = R_X86_64_32S, "position-independent");
    CHECK_REFUSED(relocation()->type = R_X86_64_TPOFF32, "thread-local");
    CHECK_REFUSED(relocation()->type = UINT8_MAX, "unsupported type");
}
