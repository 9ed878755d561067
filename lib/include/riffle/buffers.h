/* For whoever loads an image with bounded buffers, or reports on one. See docs/buffers.md. */
#ifndef RIFFLE_BUFFERS_H
#define RIFFLE_BUFFERS_H

#include <riffle/abi.h>
#include <riffle/tags.h>
#include <stddef.h>

/*
 * Closes the gaps around a new space's globals, while their pages are still writable. Returns 0,
 * -ENOEXEC for a damaged table, or -ENOMEM. The table may come from anybody.
 */
int buffers_fence(space_t space, struct global_table table);

struct buffer_fault {
    space_t space; /* SPACE_NONE is the caller's */
    struct global_table globals;
    struct fault fault;
    uint64_t stack_pointer;
};

#define BUFFER_DIAGNOSIS_SIZE 240

/* Says in one line, with no address, which local or global an access missed. False if none. */
bool buffers_diagnose(char text[BUFFER_DIAGNOSIS_SIZE], const struct buffer_fault *access);

#endif
