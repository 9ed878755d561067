/* The agent runs hosted programs, any number at once. See interfaces/protocols/hosted.h. */
#ifndef INIT_AGENT_AGENT_H
#define INIT_AGENT_AGENT_H

#include "interfaces/protocols/hosted.h"

#include <stddef.h>
#include <sys/queue.h>
#include <sys/types.h>

struct text {
    char *bytes;
    size_t size;
    size_t capacity;
};

struct program {
    uint32_t number;
    pid_t process; /* zero until it has started */
    int error;     /* why it can't start */
    struct text place;
    struct text description;
    LIST_ENTRY(program) in_list;
};

/* Returns the new process, which leads a group; or -1, with errno set. */
pid_t program_start(const struct program *program, int hub);

#endif
