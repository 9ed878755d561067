/* The loader's check of ELF headers: whatever it accepts must be safe to map. */
#include "servers/pm/image.h"
#include "servers/pm/memory.h"
#include "test/check.h"

#include <riffle/random.h>

#define FILE_SIZE 0x5000
#define ROUNDS    300000

enum {
    CONSTANTS,
    CODE,
    DATA,
    DYNAMIC,
    RELRO,
    THREAD,
    HEADER_COUNT
};

struct headers {
    Elf64_Ehdr file;
    Elf64_Phdr program[IMAGE_HEADERS];
};

static const struct headers valid = {
    .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
             .e_type = ET_DYN,
             .e_machine = EM_X86_64,
             .e_version = EV_CURRENT,
             .e_entry = 0x1010,
             .e_phentsize = sizeof(Elf64_Phdr),
             .e_phnum = HEADER_COUNT},
    .program =
        {
            [CONSTANTS] = {PT_LOAD, PF_R, 0, 0, 0, 0x800, 0x800, 0x1000},
            [CODE] = {PT_LOAD, PF_R | PF_X, 0x1000, 0x1000, 0, 0x1800, 0x1800, 0x1000},
            [DATA] = {PT_LOAD, PF_R | PF_W, 0x3000, 0x3000, 0, 0x2000, 0x9000, 0x1000},
            [DYNAMIC] = {PT_DYNAMIC, PF_R, 0x3000, 0x3000, 0, 0x100, 0x100, 8},
            [RELRO] = {PT_GNU_RELRO, PF_R, 0x3000, 0x3000, 0, 0x1000, 0x1000, 1},
            [THREAD] = {PT_TLS, PF_R, 0x3100, 0x3100, 0, 0x18, 0x81, 0x40},
        },
};

static bool parse(const struct headers *headers, struct image *image)
{
    return image_accepts(&headers->file) &&
           image_parse(image, &headers->file, headers->program, FILE_SIZE);
}

#define REFUSED_WITH(field, value)                                                                 \
    headers = valid;                                                                               \
    headers.field = (value);                                                                       \
    CHECK(!parse(&headers, &image))

TEST(a_valid_program_is_described)
{
    struct image image;
    CHECK(parse(&valid, &image) && image.is_position_independent);
    CHECK_EQUAL(image.segment_count, 3);
    CHECK_EQUAL(image.segments[CODE].access, PAGE_READ | PAGE_EXECUTE);
    CHECK_EQUAL(image.relro_size, 0x1000);
}

TEST(thread_storage_ends_on_its_alignment)
{
    struct headers headers = valid;
    struct image image;
    const struct pm_thread_storage *storage = &image.thread_storage;
    CHECK(parse(&headers, &image) && storage->alignment == 0x40);
    CHECK(storage->image == 0x3100 && storage->image_size == 0x18 && storage->size == 0xc0);
    headers.program[THREAD].p_vaddr += 8;
    CHECK(parse(&headers, &image));
    CHECK(storage->image == 0x3108 && storage->image_size == 0x18 && storage->size == 0xb8);
}

TEST(each_flaw_is_refused)
{
    struct headers headers;
    struct image image;
    REFUSED_WITH(file.e_ident[EI_CLASS], ELFCLASS32);
    REFUSED_WITH(file.e_type, ET_EXEC); /* it would map the null page */
    REFUSED_WITH(file.e_phnum, 0);
    REFUSED_WITH(file.e_phnum, IMAGE_HEADERS + 1);
    REFUSED_WITH(file.e_entry, 0x3000);
    REFUSED_WITH(program[CODE].p_flags, PF_W | PF_X);
    REFUSED_WITH(program[CODE].p_vaddr, 0x800);
    REFUSED_WITH(program[CODE].p_offset, UINT64_MAX - 0x1000);
    REFUSED_WITH(program[CODE].p_align, 0x3000);
    REFUSED_WITH(program[DATA].p_filesz, 0x2001);
    REFUSED_WITH(program[DATA].p_memsz, 0x1000);
    REFUSED_WITH(program[DATA].p_memsz, UINT64_MAX - 0x1000);
    REFUSED_WITH(program[DYNAMIC].p_type, PT_INTERP);
    REFUSED_WITH(program[DYNAMIC].p_type, PT_TLS); /* a second one */
    REFUSED_WITH(program[THREAD].p_vaddr, 0x100000);
    REFUSED_WITH(program[THREAD].p_filesz, 0x82);
    REFUSED_WITH(program[THREAD].p_memsz, UINT64_MAX - 8);
    REFUSED_WITH(program[THREAD].p_align, 0x30);
    REFUSED_WITH(program[DYNAMIC].p_vaddr, 0x100000);
    REFUSED_WITH(program[RELRO].p_vaddr, 0x1000);
}

static void check_is_safe(const struct image *image)
{
    uint64_t end = image->is_position_independent ? 0 : USER_START;
    for (uint32_t index = 0; index < image->segment_count; index++) {
        const struct segment *segment = &image->segments[index];
        CHECK(segment->address >= end && segment->file_size <= segment->memory_size);
        CHECK((__uint128_t)segment->address + segment->memory_size <= IMAGE_START);
        CHECK(segment->file_size == 0 ||
              (__uint128_t)segment->file_offset + segment->file_size <= FILE_SIZE);
        CHECK(!(segment->access & PAGE_WRITE) || !(segment->access & PAGE_EXECUTE));
        end = page_end(segment->address + segment->memory_size);
    }
    CHECK(image->entry < end && image->dynamic < end);
    const struct pm_thread_storage *storage = &image->thread_storage;
    CHECK(storage->image_size <= storage->size);
    CHECK((__uint128_t)storage->image + storage->image_size <= end);
}

TEST(random_damage_is_refused_or_harmless)
{
    struct random random;
    random_seed(&random, (const uint8_t[RANDOM_SEED_SIZE]){1});
    size_t used = sizeof valid.file + (HEADER_COUNT * sizeof valid.program[0]);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct headers headers = valid;
        for (uint64_t left = 1 + random_below(&random, 4); left > 0; left--) {
            uint8_t *word = (uint8_t *)&headers + (random_below(&random, used / 8) * 8);
            uint64_t value = (uint64_t)random_word(&random) << 32 >> random_below(&random, 64);
            value = random_below(&random, 4) == 0 ? -value : value;
            memcpy(word, &value, sizeof value);
        }
        struct image image;
        if (parse(&headers, &image)) {
            check_is_safe(&image);
            accepted++;
        }
    }
    CHECK(accepted > 0 && accepted < ROUNDS);
}
