/* The mounted file system: its superblock, its geometry and its groups of blocks. */
#ifndef SERVERS_EXT2_VOLUME_H
#define SERVERS_EXT2_VOLUME_H

#include "servers/ext2/format.h"

#include <stdbool.h>

#define SECOND_NS 1000000000LL

/* Mounting and unmounting take as many slices as they need. */
enum volume_phase {
    PHASE_UNMOUNTED,
    PHASE_GROUPS,
    PHASE_REPLAY,
    PHASE_REPLAYED_GROUPS,
    PHASE_ORPHANS,
    PHASE_MOUNTED,
    PHASE_UNMOUNTING,
};

struct volume {
    struct disk_superblock super; /* goes to the cache at each commit */
    uint32_t block_size;
    uint32_t inode_size;
    uint32_t first_free_inode;
    uint32_t groups;
    uint32_t groups_loaded;
    uint32_t descriptor_blocks;
    uint32_t inode_table_blocks;
    uint32_t uncommitted_frees; /* blocks freed since the last commit, which are not reused yet */
    enum volume_phase phase;
    bool is_read_only;
    bool has_failed; /* a write was lost, so no more are made */
    bool was_clean;
    bool owes_commit; /* the request in hand has changed a synchronous inode */
};

extern struct volume volume;

static inline uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static inline uint64_t larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

static inline uint64_t divide_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit;
}

/* volume.c */

/* Reads the superblock, and refuses what it can't serve. It writes nothing. */
int volume_load(void);

/* Logs what is wrong, leaves word for e2fsck, and returns -EIO. */
int volume_corrupt(const char *what, uint32_t number);

int64_t volume_now_ns(void);

/* features.c */

/* Logs the names of the features that are not implemented, if there are any. */
int features_check(const struct disk_superblock *super);
int features_check_journal(uint32_t incompatible, uint32_t write);

/* mount.c. Each does one slice, and returns FS_BUSY until it is done. */

int volume_mount(void);
int volume_unmount(void);

/* group.c. A group's pointer lasts as the cache's pointers do. */

const struct disk_group *group_read(uint32_t group);
struct disk_group *group_change(uint32_t group);
block_t group_first_block(uint32_t group);
uint32_t group_block_count(uint32_t group);
uint32_t group_of_block(block_t block);
uint32_t group_of_inode(uint32_t inode);

/* Checks where each group keeps its tables, and counts what is free. FS_BUSY if some remain. */
int groups_load(void);

/* How many blocks from `block` on may belong to files: zero if it may not, or the disk failed. */
uint32_t group_data_run(block_t block);

/* vacancy.c */

enum vacancy {
    VACANT_BLOCK = 1 << 0,
    VACANT_INODE = 1 << 1,
};

/* Starts with every group full. */
int vacancy_open(void);

/* Follows each change of a group's counts. */
void vacancy_note(uint32_t group, const struct disk_group *descriptor);

/* The first group from `group` on that has what is wanted, or else the number of groups. */
uint32_t vacancy_find(enum vacancy wanted, uint32_t group);

/* allocate.c */

uint32_t allocate_available_blocks(bool is_privileged);
int allocate_block(block_t goal, block_t *block);
int allocate_free_blocks(block_t first, uint32_t count); /* within one group_data_run */
int allocate_inode(uint32_t parent, bool is_directory, uint32_t *inode);
int allocate_free_inode(uint32_t inode, bool is_directory);

#endif
