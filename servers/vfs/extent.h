/*
 * An extent is a run of a file's pages that vm keeps in memory, because programs have it mapped
 * with MAP_SHARED. No two overlap, so all who map a page share it. Functions return a negated
 * error.
 */
#ifndef SERVERS_VFS_EXTENT_H
#define SERVERS_VFS_EXTENT_H

#include "vnode.h"

#define EXTENT_TO_THE_END UINT64_MAX

/* Of all together. One request may compare them, and must not take so long that vfs counts as hung.
 */
#define EXTENT_MOST_BYTES (256UL << 20)

struct extent {
    struct vnode *vnode; /* it holds a reference */
    uint64_t start;      /* in the file */
    uint64_t end;
    uint64_t place; /* in vm's store */
    uint32_t references;
    uint32_t payer;
    uint32_t privilege;       /* the FS_ flags of its writers */
    bool may_change;          /* somebody has been allowed to write to its pages */
    bool has_ordinary_writer; /* who is not root, and so may change no set-ID file */
    struct extent *next;
};

/* Adds a reference to the one that holds `start`. A new one goes no further than `end`. */
int extent_acquire(struct vnode *vnode, uint64_t start, uint64_t end, endpoint_t process,
                   struct extent **found);

/* The last release saves it, or counts a loss in the vnode. */
void extent_release(struct extent *extent);

/* Before the file's bytes are used: writes what changed in memory. `vnode` may be NULL. */
int extent_save(struct vnode *vnode, uint64_t start, uint64_t end);
int extent_save_every_file(void);

/* For when that fails: reads the file as its mappings show it. `bytes` must end within it. */
int extent_read(struct vnode *vnode, uint64_t start, struct buffer bytes);

/* After the file's bytes have changed: brings them into memory. `vnode` may be NULL. */
int extent_load(struct vnode *vnode, uint64_t start, uint64_t end);

#endif
