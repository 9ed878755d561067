/* Checks a linked ELF program's headers. Any user can write them, so no field is trusted. */
#include "servers/pm/image.h"

#include "servers/pm/memory.h"

#include <string.h>

#define LARGEST_ALIGNMENT      0x40000000UL
#define LARGEST_THREAD_STORAGE 0x40000000UL

bool image_accepts(const Elf64_Ehdr *header)
{
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_machine == EM_X86_64 && header->e_version == EV_CURRENT &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN) &&
           header->e_phentsize == sizeof(Elf64_Phdr) && header->e_phnum <= IMAGE_HEADERS;
}

static bool fits(uint64_t start, uint64_t size, uint64_t limit)
{
    return start <= limit && size <= limit - start;
}

static bool has_valid_alignment(const Elf64_Phdr *header)
{
    return header->p_align <= LARGEST_ALIGNMENT && (header->p_align & (header->p_align - 1)) == 0;
}

static uint64_t lowest_free_address(const struct image *image)
{
    if (image->segment_count == 0) {
        return image->is_position_independent ? 0 : USER_START;
    }
    const struct segment *last = &image->segments[image->segment_count - 1];
    return page_end(last->address + last->memory_size);
}

static bool add_segment(struct image *image, const Elf64_Phdr *header, uint64_t file_size)
{
    bool is_writable = header->p_flags & PF_W;
    bool is_executable = header->p_flags & PF_X;
    if (image->segment_count == IMAGE_SEGMENTS || (is_writable && is_executable) ||
        header->p_filesz > header->p_memsz || header->p_vaddr < lowest_free_address(image) ||
        !fits(header->p_vaddr, header->p_memsz, IMAGE_START) ||
        (header->p_filesz != 0 && !fits(header->p_offset, header->p_filesz, file_size)) ||
        !has_valid_alignment(header)) {
        return false;
    }
    if (image->alignment < header->p_align) {
        image->alignment = header->p_align;
    }
    image->segments[image->segment_count++] = (struct segment){
        .address = header->p_vaddr,
        .file_offset = header->p_offset,
        .file_size = header->p_filesz,
        .memory_size = header->p_memsz,
        .access = PAGE_READ | (is_writable ? PAGE_WRITE : 0) | (is_executable ? PAGE_EXECUTE : 0),
    };
    return true;
}

/* The segment need not be aligned. The linker rounded its end up to find the thread pointer. */
static bool add_thread_storage(struct image *image, const Elf64_Phdr *header)
{
    if (image->thread_storage.size != 0 || !has_valid_alignment(header) ||
        header->p_filesz > header->p_memsz || header->p_memsz > LARGEST_THREAD_STORAGE) {
        return false;
    }
    uint64_t alignment = header->p_align == 0 ? 1 : header->p_align;
    uint64_t padding = -(header->p_vaddr + header->p_memsz) & (alignment - 1);
    image->thread_storage = (struct pm_thread_storage){
        .image = header->p_filesz == 0 ? 0 : header->p_vaddr,
        .image_size = header->p_filesz,
        .size = header->p_memsz + padding,
        .alignment = alignment,
    };
    return true;
}

static bool add_header(struct image *image, const Elf64_Phdr *header, uint64_t file_size)
{
    switch (header->p_type) {
    case PT_LOAD:
        return (header->p_memsz == 0 && header->p_filesz == 0) ||
               add_segment(image, header, file_size);
    case PT_DYNAMIC:
        image->dynamic = header->p_vaddr;
        return true;
    case PT_GNU_RELRO:
        image->relro_start = page_start(header->p_vaddr);
        image->relro_size = page_start(header->p_vaddr + header->p_memsz) - image->relro_start;
        return true;
    case PT_INTERP: /* there is no dynamic linker */
        return false;
    case PT_TLS:
        return header->p_memsz == 0 || add_thread_storage(image, header);
    default:
        return true;
    }
}

/* Whether the pages of one segment with this access hold the whole range. */
static bool holds(const struct image *image, uint64_t address, uint64_t size, uint32_t access)
{
    for (uint32_t index = 0; index < image->segment_count; index++) {
        const struct segment *segment = &image->segments[index];
        if ((segment->access & access) && address >= page_start(segment->address) &&
            fits(address, size, page_end(segment->address + segment->memory_size))) {
            return true;
        }
    }
    return false;
}

bool image_parse(struct image *image, const Elf64_Ehdr *header, const Elf64_Phdr *program_headers,
                 uint64_t file_size)
{
    *image = (struct image){
        .is_position_independent = header->e_type == ET_DYN,
        .alignment = PAGE_BYTES,
        .entry = header->e_entry,
    };
    for (unsigned index = 0; index < header->e_phnum; index++) {
        if (!add_header(image, &program_headers[index], file_size)) {
            return false;
        }
    }
    const struct pm_thread_storage *storage = &image->thread_storage;
    return holds(image, image->entry, 1, PAGE_EXECUTE) &&
           (storage->image_size == 0 ||
            holds(image, storage->image, storage->image_size, PAGE_READ)) &&
           (image->dynamic == 0 || holds(image, image->dynamic, sizeof(Elf64_Dyn), PAGE_READ)) &&
           (image->relro_size == 0 ||
            holds(image, image->relro_start, image->relro_size, PAGE_WRITE));
}
