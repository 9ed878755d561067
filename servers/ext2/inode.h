/*
 * Inodes, and the blocks that they own. A request works on a copy of an inode, which it stores
 * before its step ends; nothing about an inode is kept between requests.
 */
#ifndef SERVERS_EXT2_INODE_H
#define SERVERS_EXT2_INODE_H

#include "interfaces/protocols/filesystem.h"
#include "servers/ext2/cache.h"
#include "servers/ext2/volume.h"

struct inode {
    uint32_t number;
    block_t goal;          /* where its next block should go; zero until that is needed */
    bool is_privileged;    /* this request may use the reserved blocks */
    bool keeps_times;      /* this request's write leaves them alone */
    bool holds_attributes; /* extended ones follow its fields */
    struct disk_inode disk;
};

enum inode_time {
    TIME_ACCESS = 1 << 0,
    TIME_MODIFY = 1 << 1,
    TIME_CHANGE = 1 << 2,
};

static inline unsigned inode_type(const struct inode *inode)
{
    return inode->disk.mode & TYPE_MASK;
}

static inline uint32_t inode_group(const struct inode *inode)
{
    return (uint32_t)inode->disk.group_high << 16 | inode->disk.group;
}

/* inode.c */

/* Loads an inode that is in use, or an orphan. */
int inode_load(uint32_t number, struct inode *inode);

/* Loads an inode that a directory names, and that must therefore have a link. */
int inode_load_named(uint32_t number, struct inode *inode);

/* Loads one of those that the file system keeps for itself. */
int inode_load_reserved(uint32_t number, struct inode *inode);

int inode_store(const struct inode *inode);

/* The whole of an inode in the cache, or NULL if the disk failed. */
const uint8_t *inode_read_record(uint32_t number);
struct disk_inode *inode_change_record(uint32_t number);

/* Allocates an inode that has no link and no content yet. */
int inode_create(const struct fs_create *request, struct inode *inode);

/* Frees an inode that has no blocks left. */
int inode_free(const struct inode *inode);

/* The type as a directory entry records it; zero if `mode` has none. */
uint8_t inode_entry_type(unsigned mode);

uint64_t inode_size(const struct inode *inode);
void inode_set_size(struct inode *inode, uint64_t size);

/* Whether its pointers are pointers, and not a short link's target or a device's number. */
bool inode_has_blocks(const struct inode *inode);

/* attributes.c */

void attributes_get(const struct inode *inode, struct fs_attributes *attributes);

/* Applies all but the size. */
void attributes_change(struct inode *inode, const struct fs_change *change);

/* Gives a new inode the flags and the ACLs that its directory passes on. */
int attributes_inherit(struct inode *inode, const struct inode *directory);

/* Sets the given enum inode_time to now. */
void attributes_touch(struct inode *inode, unsigned times);

/* Updates and stores the access time, if it is older than the last change or than a day. */
void attributes_note_access(struct inode *inode);

/* map.c. An index counts a file's blocks. */

uint64_t map_size_limit(void);

/*
 * Finds a block of a file: zero in a hole. Lowers `*count` to the number of blocks that follow each
 * other on the disk from there, or that the hole is known to go on for.
 */
int map_find(const struct inode *inode, uint64_t index, block_t *block, uint32_t *count);

/* Fills a hole with a block, whose content is the caller's to replace. -ENOSPC changes nothing. */
int map_allocate(struct inode *inode, uint64_t index, block_t *block);

/*
 * Frees the blocks past `size`, and takes its cost from `*effort`: about one a block. Returns
 * FS_BUSY if that or the step ran out first; the inode must then be an orphan before the step ends.
 */
int map_trim(struct inode *inode, uint64_t size, int32_t *effort);

/* Exchanges the blocks and the sizes of two inodes. */
void map_swap(struct inode *first, struct inode *second);

/* orphan.c. These change the list's other inodes, so a caller may hold a copy of only one. */

/* What the slices have yet to free of the files that nobody can reach. */
struct doomed {
    uint32_t blocks;
    uint32_t inodes;
};

/* Holds an inode on the list of those whose blocks are to be freed even after a crash. */
void orphan_add(struct inode *inode);

/* Frees a held inode that has no link: at once if it is small, and else in slices. */
int orphan_finish(struct inode *inode);

/* Frees the blocks past the size, or returns FS_BUSY and leaves the rest to slices. */
int orphan_cut(struct inode *inode);
bool orphan_can_cut(void);
bool orphan_is_being_cut(const struct inode *inode);

/* Leaves every orphan to the slices, held or not. */
void orphans_doom_all(void);

void orphans_advance(void);
bool orphans_are_being_cut(void);
bool orphans_are_pending(void);
struct doomed orphans_doomed(void);

/* file.c */

int64_t file_read(struct inode *inode, uint64_t offset, struct buffer buffer);
int64_t file_write(struct inode *inode, uint64_t offset, struct buffer buffer);
int file_resize(struct inode *inode, uint64_t size);
int file_set_target(struct inode *link, struct buffer target);
int64_t file_read_target(const struct inode *link, struct buffer buffer);

/* STEP_BYTES for a request's own use, or NULL. */
uint8_t *file_scratch(void);

#endif
