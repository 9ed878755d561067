/* Reads the note in which a program states the version of the interface that it needs. */
#ifndef PM_NOTE_H
#define PM_NOTE_H

#include <stddef.h>
#include <stdint.h>

/* Given the bytes of one segment or section of notes. Returns zero if it is not among them. */
uint64_t note_find_version(const uint8_t *notes, size_t size, uint64_t alignment);

#endif
