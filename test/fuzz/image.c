/* A libFuzzer target. What pm accepts of a linked program's headers is what image.h promises. */
#include "servers/pm/image.h"

#include <assert.h>
#include <riffle/abi.h>
#include <stdlib.h>
#include <string.h>

#define FILE_SIZE (1UL << 24) /* the input is only the file's start */

static void check(const struct image *image)
{
    uint64_t free_from = image->is_position_independent ? 0 : USER_START;
    bool runs_code = false;

    assert(image->segment_count <= IMAGE_SEGMENTS && __builtin_popcountl(image->alignment) == 1);
    for (uint32_t index = 0; index < image->segment_count; index++) {
        const struct segment *segment = &image->segments[index];
        uint64_t start = segment->address & ~(PAGE_BYTES - 1);
        assert(start >= free_from && segment->address <= IMAGE_START);
        assert(segment->memory_size <= IMAGE_START - segment->address);
        assert(segment->file_size <= segment->memory_size && segment->file_size <= FILE_SIZE);
        assert(segment->file_size == 0 || segment->file_offset <= FILE_SIZE - segment->file_size);
        assert(!(segment->access & PAGE_WRITE) || !(segment->access & PAGE_EXECUTE));
        free_from = (segment->address + segment->memory_size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
        runs_code |=
            (segment->access & PAGE_EXECUTE) && image->entry >= start && image->entry < free_from;
    }
    assert(runs_code);
}

int LLVMFuzzerTestOneInput(const uint8_t *file, size_t size)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    struct image image;

    if (size < sizeof *header || !image_accepts(header)) {
        return 0;
    }
    size_t table_size = header->e_phnum * sizeof(Elf64_Phdr);
    if (header->e_phoff > size || table_size > size - header->e_phoff) {
        return 0;
    }
    Elf64_Phdr *table = malloc(table_size);
    memcpy(table, file + header->e_phoff, table_size);
    if (image_parse(&image, header, table, FILE_SIZE)) {
        check(&image);
    }
    free(table);
    return 0;
}
