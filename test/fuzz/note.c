/* A libFuzzer target. pm reads no byte beyond a program's notes, and invents no version. */
#include "servers/pm/note.h"

#include "interfaces/version.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *notes, size_t size)
{
    for (uint64_t alignment = sizeof(uint32_t); alignment <= sizeof(uint64_t); alignment *= 2) {
        uint64_t version = note_read(notes, size, alignment).version;
        if (version != 0) {
            assert(memmem(notes, size, INTERFACE_NOTE_OWNER, sizeof INTERFACE_NOTE_OWNER));
            assert(memmem(notes, size, &version, sizeof version));
        }
    }
    return 0;
}
