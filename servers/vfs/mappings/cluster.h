/*
 * The pages of mapped files come and go in clusters, each of which has a place in the kernel's
 * store (see <riffle/pager.h>). Offsets are in the file. Functions return a negated error.
 */
#ifndef SERVERS_VFS_MAPPINGS_CLUSTER_H
#define SERVERS_VFS_MAPPINGS_CLUSTER_H

#include "mapped_file.h"

#include <riffle/pager.h>
#include <riffle/reserve.h>

#define CLUSTER_PAGES 16U
#define CLUSTER_BYTES (CLUSTER_PAGES * PAGE_BYTES)

struct cluster {
    struct mapped_file *file;
    struct interval in_file;
    TAILQ_ENTRY(cluster) by_use;
    uint64_t last_run;     /* of a handler that needed it */
    uint32_t number;       /* of its place */
    uint32_t loaded_pages; /* the first so many: all that the file had when it was last needed */

    /* writeback.c's. */
    uint32_t dirty_pages;     /* a bit each */
    bool has_ordinary_writer; /* who is not root, and so may change no set-ID file */
    uint64_t dirtied_ns;
    struct interval among_dirty;
    TAILQ_ENTRY(cluster) by_age;
};

static inline uint64_t whole_pages(uint64_t size)
{
    return (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

static inline uint64_t cluster_loaded_end(const struct cluster *cluster)
{
    return cluster->in_file.start + (cluster->loaded_pages * PAGE_BYTES);
}

uint64_t cluster_place(const struct cluster *cluster, uint64_t offset);

/*
 * Finds or loads the one with that page, which then stays until the handler ends. `pool` must be
 * able to afford it. -ENXIO past the file's end.
 */
int cluster_acquire(struct mapped_file *file, uint64_t offset, enum frame_pool pool,
                    struct cluster **found);

/* Drops the pages from an offset on, dirty or not, and frees the cluster with its first. */
void cluster_shorten(struct cluster *cluster, uint64_t offset);

/* Copies out as much as it has of what is wanted. Returns how much. */
int64_t cluster_read(const struct cluster *cluster, uint64_t offset, struct buffer bytes);

/* These move bytes from and to the file. The first ignores what is outside the cluster. */
int cluster_refresh(const struct cluster *cluster, uint64_t start, uint64_t end);
int cluster_write(const struct cluster *cluster, uint64_t start, uint64_t end, uint32_t flags);

/* Frees those that were needed longest ago, while the effort lasts. Returns how many. */
int64_t cluster_reclaim(void);

/* How much all may hold together. */
uint64_t cluster_most_bytes(void);

#endif
