/* Reads the notes in which a program states what it needs of its loader. */
#ifndef PM_NOTE_H
#define PM_NOTE_H

#include <riffle/tags.h>
#include <stddef.h>

struct notes {
    uint64_t version; /* of the interface */
    struct global_table globals;
};

/* Given the bytes of one segment or section of notes. What is not among them is zero. */
struct notes note_read(const uint8_t *notes, size_t size, uint64_t alignment);

#endif
