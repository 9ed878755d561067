/* Any user can write a program's notes, so no field is trusted. */
#include "servers/pm/note.h"

#include "interfaces/version.h"

#include <elf.h>
#include <string.h>

static uint64_t round_up(uint64_t offset, uint64_t step)
{
    return (offset + step - 1) / step * step;
}

uint64_t note_find_version(const uint8_t *notes, size_t size, uint64_t alignment)
{
    uint64_t step = alignment == sizeof(uint64_t) ? alignment : sizeof(uint32_t);
    uint64_t version = 0;
    Elf64_Nhdr header;
    for (uint64_t start = 0; start + sizeof header <= size;) {
        memcpy(&header, notes + start, sizeof header);
        uint64_t owner = start + sizeof header;
        uint64_t contents = round_up(owner + header.n_namesz, step);
        if (header.n_type == INTERFACE_NOTE_TYPE && header.n_descsz == sizeof version &&
            header.n_namesz == sizeof INTERFACE_NOTE_OWNER && contents + sizeof version <= size &&
            memcmp(notes + owner, INTERFACE_NOTE_OWNER, sizeof INTERFACE_NOTE_OWNER) == 0) {
            memcpy(&version, notes + contents, sizeof version);
            break;
        }
        start = round_up(contents + header.n_descsz, step);
    }
    return version;
}
