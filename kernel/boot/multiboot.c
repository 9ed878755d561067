/* The boot information of the Multiboot2 specification, section 3.6. */
#include "kernel/boot/stub.h"

#define TAG_ALIGNMENT    8
#define MEMORY_AVAILABLE 1

enum tag_type {
    TAG_END = 0,
    TAG_COMMAND_LINE = 1,
    TAG_MODULE = 3,
    TAG_MEMORY_MAP = 6,
    TAG_ACPI_OLD = 14,
    TAG_ACPI_NEW = 15,
};

struct tag {
    uint32_t type;
    uint32_t size;
    uint32_t words[];
};

struct memory_entry {
    uint64_t start;
    uint64_t size;
    uint32_t type;
};

static void read_memory_map(const struct tag *tag, struct multiboot *multiboot)
{
    const char *end = (const char *)tag + tag->size;
    uint32_t entry_size = tag->words[0];

    for (const char *at = (const char *)&tag->words[2]; at + entry_size <= end; at += entry_size) {
        const struct memory_entry *entry = (const struct memory_entry *)at;
        if (entry->type == MEMORY_AVAILABLE && multiboot->memory_count < MAX_MEMORY_RANGES) {
            multiboot->memory[multiboot->memory_count++] =
                (struct resource_range){.start = entry->start, .size = entry->size};
        }
    }
}

void multiboot_read(const void *record, struct multiboot *multiboot)
{
    const struct tag *tag = (const struct tag *)record + 1;

    multiboot->command_line = "";
    multiboot->end = (uint64_t)record + *(const uint32_t *)record;
    while (tag->type != TAG_END) {
        if (tag->type == TAG_COMMAND_LINE) {
            multiboot->command_line = (const char *)tag->words;
        } else if (tag->type == TAG_MODULE) {
            multiboot->archive.start = tag->words[0];
            multiboot->archive.size = tag->words[1] - tag->words[0];
        } else if (tag->type == TAG_MEMORY_MAP) {
            read_memory_map(tag, multiboot);
        } else if (tag->type == TAG_ACPI_NEW ||
                   (tag->type == TAG_ACPI_OLD && multiboot->acpi_pointer == NULL)) {
            multiboot->acpi_pointer = tag->words;
        }
        tag = (const struct tag *)((const char *)tag + round_up(tag->size, TAG_ALIGNMENT));
    }
    if (multiboot->archive.size == 0) {
        stub_refuse("the boot loader must load the core archive as a module");
    }
}
