/* A process's descriptors. Each one that is open holds a reference to its file. */
#ifndef SERVERS_VFS_FILES_DESCRIPTOR_H
#define SERVERS_VFS_FILES_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

struct file;
struct process;

struct descriptor {
    bool closes_on_exec; /* first, or the struct would open like a cluster, and be pinned */
    struct file *file;
};

struct descriptor_table {
    struct descriptor *entries;
    uint32_t capacity;
    uint32_t payer;
    uint32_t limit;       /* RLIMIT_NOFILE */
    uint32_t lowest_free; /* none below it is free */
};

/* NULL if it is not open. */
struct file *descriptor_file(const struct process *process, int64_t number);

/* Returns the first free number from `lowest` on, having made room for it. It stays free. */
int descriptor_reserve(struct process *process, uint32_t lowest);

/* Gives a reserved number one of the caller's references to `file`. `flags` may have O_CLOEXEC. */
void descriptor_install(struct process *process, int number, struct file *file, uint32_t flags);

int descriptor_copy_table(struct descriptor_table *copy, const struct descriptor_table *original);
void descriptor_close_for_exec(struct process *process);
void descriptor_close_all(struct process *process);

#endif
