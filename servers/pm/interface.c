/*
 * Refuses a program of another interface version, whose calls would mean something else here. One
 * that states no version is of the first, or is not Riffle's at all. Beside the version, a linked
 * program's notes say where the table of its globals is.
 */
#include "interfaces/version.h"

#include "servers/pm/loader.h"
#include "servers/pm/note.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>
#include <sys/param.h>

#define NOTE_BYTES     256 /* that are searched, of each segment or section */
#define BATCH_SECTIONS 32U
#define NO_VERSION     0

static int judge(const struct program *program, uint64_t version)
{
    if (version == INTERFACE_VERSION) {
        return 0;
    }
    if (version == NO_VERSION) {
        component_log("%s is not built for this release: rebuild it", program->name);
    } else {
        component_log("%s has interface version %lu, and this release has %d: rebuild it",
                      program->name, version, INTERFACE_VERSION);
    }
    return -EREBUILD;
}

static size_t searched(uint64_t size)
{
    return size < NOTE_BYTES ? size : NOTE_BYTES;
}

static int search(const struct vfs_executable *executable, uint64_t offset, uint64_t size,
                  uint64_t alignment, struct notes *found)
{
    uint8_t notes[NOTE_BYTES];
    int error = files_read(executable, offset, notes, searched(size));
    *found = note_read(notes, error != 0 ? 0 : searched(size), alignment);
    return error;
}

/*
 * tcc makes no segment for notes, and keeps ours only as plain data. It also keeps a section for
 * each function that it takes from a library, so ours may be any of thousands.
 */
static int search_sections(const struct vfs_executable *executable, const Elf64_Ehdr *header,
                           struct notes *found)
{
    Elf64_Shdr batch[BATCH_SECTIONS];
    int error = 0;
    for (unsigned index = 0; error == 0 && found->version == NO_VERSION && index < header->e_shnum;
         index++) {
        const Elf64_Shdr *section = &batch[index % BATCH_SECTIONS];
        if (section == batch) {
            kernel_progress();
            error = files_read(executable, header->e_shoff + (index * sizeof *section), batch,
                               MIN(header->e_shnum - index, BATCH_SECTIONS) * sizeof *section);
        }
        if (error == 0 && section->sh_type != SHT_NOBITS &&
            section->sh_size == INTERFACE_NOTE_BYTES) {
            error = search(executable, section->sh_offset, section->sh_size, section->sh_addralign,
                           found);
        }
    }
    return error;
}

int interface_check_linked(const struct program *program, const struct vfs_executable *executable,
                           const Elf64_Ehdr *header, const Elf64_Phdr *segments,
                           struct global_table *globals)
{
    struct notes found = {.version = NO_VERSION};
    int error = 0;
    for (const Elf64_Phdr *segment = segments;
         error == 0 && found.version == NO_VERSION && segment < segments + header->e_phnum;
         segment++) {
        if (segment->p_type == PT_NOTE) {
            error =
                search(executable, segment->p_offset, segment->p_filesz, segment->p_align, &found);
        }
    }
    error = error != 0 ? error : search_sections(executable, header, &found);
    *globals = found.globals;
    return error != 0 ? error : judge(program, found.version);
}

int interface_check_relocatable(const struct program *program, const uint8_t *file, size_t size)
{
    Elf64_Ehdr header;
    memcpy(&header, file, sizeof header);
    if (header.e_shoff > size || header.e_shnum > (size - header.e_shoff) / sizeof(Elf64_Shdr)) {
        return -ENOEXEC;
    }
    uint64_t version = NO_VERSION;
    for (unsigned index = 0; version == NO_VERSION && index < header.e_shnum; index++) {
        Elf64_Shdr section;
        memcpy(&section, file + header.e_shoff + (index * sizeof section), sizeof section);
        if (section.sh_type != SHT_NOTE) {
            continue;
        }
        if (section.sh_offset > size || section.sh_size > size - section.sh_offset) {
            return -ENOEXEC;
        }
        version =
            note_read(file + section.sh_offset, searched(section.sh_size), section.sh_addralign)
                .version;
    }
    return judge(program, version);
}
