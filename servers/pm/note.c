/* Any user can write a program's notes, so no field is trusted. */
#include "servers/pm/note.h"

#include "interfaces/version.h"

#include <elf.h>
#include <string.h>

static uint64_t round_up(uint64_t offset, uint64_t step)
{
    return (offset + step - 1) / step * step;
}

static void take(struct notes *found, uint32_t type, uint64_t value)
{
    if (type == INTERFACE_NOTE_TYPE) {
        found->version = value;
    } else if (type == GLOBALS_ADDRESS_NOTE_TYPE) {
        found->globals.address = value;
    } else if (type == GLOBALS_SIZE_NOTE_TYPE) {
        found->globals.rows = value / sizeof(struct global_row);
    }
}

struct notes note_read(const uint8_t *notes, size_t size, uint64_t alignment)
{
    uint64_t step = alignment == sizeof(uint64_t) ? alignment : sizeof(uint32_t);
    struct notes found = {0};
    uint64_t value = 0;
    Elf64_Nhdr header;
    for (uint64_t start = 0; start + sizeof header <= size;) {
        memcpy(&header, notes + start, sizeof header);
        uint64_t owner = start + sizeof header;
        uint64_t contents = round_up(owner + header.n_namesz, step);
        if (header.n_descsz == sizeof value && header.n_namesz == sizeof INTERFACE_NOTE_OWNER &&
            contents + sizeof value <= size &&
            memcmp(notes + owner, INTERFACE_NOTE_OWNER, sizeof INTERFACE_NOTE_OWNER) == 0) {
            memcpy(&value, notes + contents, sizeof value);
            take(&found, header.n_type, value);
        }
        start = round_up(contents + header.n_descsz, step);
    }
    return found;
}
