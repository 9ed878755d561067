/*
 * Refuses a program of a later release, which may make calls that this one lacks. A program with no
 * note has start-up code of its own, and is taken on trust.
 */
#include "interfaces/version.h"

#include "servers/pm/loader.h"
#include "servers/pm/note.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define NOTE_BYTES 256 /* that are searched, of each segment or section */

static int check(const struct program *program, const uint8_t *notes, size_t size,
                 uint64_t alignment)
{
    uint64_t version = note_find_version(notes, size, alignment);
    if (version <= INTERFACE_VERSION) {
        return 0;
    }
    component_log("%s needs interface version %lu, and this is %d: use a later release",
                  program->name, version, INTERFACE_VERSION);
    return -ENOEXEC;
}

static size_t searched(uint64_t size)
{
    return size < NOTE_BYTES ? size : NOTE_BYTES;
}

int interface_check_linked(const struct program *program, const struct vfs_executable *executable,
                           const Elf64_Phdr *segments, unsigned count)
{
    int error = 0;
    for (const Elf64_Phdr *segment = segments; error == 0 && segment < segments + count;
         segment++) {
        if (segment->p_type == PT_NOTE) {
            uint8_t notes[NOTE_BYTES];
            size_t size = searched(segment->p_filesz);
            error = files_read(executable, segment->p_offset, notes, size);
            error = error != 0 ? error : check(program, notes, size, segment->p_align);
        }
    }
    return error;
}

int interface_check_relocatable(const struct program *program, const uint8_t *file, size_t size)
{
    Elf64_Ehdr header;
    memcpy(&header, file, sizeof header);
    int error = 0;
    for (unsigned index = 0; error == 0 && index < header.e_shnum; index++) {
        Elf64_Shdr section;
        memcpy(&section, file + header.e_shoff + (index * sizeof section), sizeof section);
        if (section.sh_type != SHT_NOTE) {
            continue;
        }
        if (section.sh_offset > size || section.sh_size > size - section.sh_offset) {
            return -ENOEXEC;
        }
        error = check(program, file + section.sh_offset, searched(section.sh_size),
                      section.sh_addralign);
    }
    return error;
}
