/*
 * A balanced tree of intervals, which may overlap. Each is a member of the record that it stands
 * for, so nothing here allocates. A tree is a pointer to its root, and starts as NULL.
 */
#ifndef SERVERS_VFS_MAPPINGS_INTERVAL_H
#define SERVERS_VFS_MAPPINGS_INTERVAL_H

#include <stdint.h>

struct interval {
    uint64_t start; /* neither changes while it is in a tree */
    uint64_t end;   /* one past the last */
    void *owner;
    /* The tree's. */
    struct interval *parent;
    struct interval *children[2];
    uint64_t highest_end; /* here and below */
    int32_t height;
};

void interval_insert(struct interval **tree, struct interval *interval);
void interval_remove(struct interval **tree, struct interval *interval);

/* These go through those that overlap a range, in the order of their starts. NULL at the end. */
struct interval *interval_first(struct interval *tree, uint64_t start, uint64_t end);
struct interval *interval_next(struct interval *interval, uint64_t start, uint64_t end);

#endif
