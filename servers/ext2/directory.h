/* Directories: their entries, and the operations on names. */
#ifndef SERVERS_EXT2_DIRECTORY_H
#define SERVERS_EXT2_DIRECTORY_H

#include "servers/ext2/inode.h"

struct name {
    uint32_t length;
    char text[FS_NAME_MAX];
};

/* A place in a directory, and what was last seen there. */
struct cursor {
    const struct inode *directory;
    uint64_t next; /* where the following entry starts, in bytes */
    uint64_t end;
    const struct disk_entry *entry; /* lasts as the cache's pointers do */
    block_t block;
    uint32_t offset;   /* of the entry, in its block */
    uint32_t previous; /* of the entry before it, unless `offset` is zero */
    uint32_t size;
    uint32_t inode;
};

/* directory.c */

/* Starts before the entries of the blocks from index `first` up to `end`, or up to the last. */
struct cursor directory_cursor(const struct inode *directory, uint64_t first, uint64_t end);

/* Moves to the next entry, used or not. Returns 1, or 0 at the end, or an error. */
int directory_next(struct cursor *cursor);

/* Leaves the cursor at the entry, or returns -ENOENT. */
int directory_find(const struct inode *directory, const struct name *name, struct cursor *cursor);

/* These change the directory's inode, which the caller stores. */
int directory_add(struct inode *directory, const struct name *name, const struct inode *inode);
int directory_remove(struct inode *directory, const struct cursor *cursor);

int directory_retarget(const struct cursor *cursor, const struct inode *inode);

/* Returns zero or -ENOTEMPTY. */
int directory_check_empty(const struct inode *directory);

/* As FS_READ_DIRECTORY; moves `*offset` on. */
int64_t directory_list(const struct inode *directory, uint64_t *offset, struct buffer buffer);

static inline bool is_dot_name(const char *text, uint32_t length)
{
    return length >= 1 && length <= 2 && text[0] == '.' && text[length - 1] == '.';
}

/* index.c: which blocks of a large directory may hold a name. */

struct index_search {
    uint32_t position;
    uint32_t tag;
};

int index_open(void);

/* Indexes the directory if that is worth it. Returns false if it has to be scanned instead. */
bool index_search(const struct inode *directory, const struct name *name,
                  struct index_search *search);

/* Gives the index of the next block that may hold the name. */
bool index_next(struct index_search *search, uint32_t *block_index);

/* The offset of the first entry that is worth searching for room. */
uint32_t index_first_gap(const struct inode *directory);

void index_note_added(const struct inode *directory, const struct name *name, uint32_t offset);
void index_note_removed(const struct inode *directory, uint32_t block_index);
void index_forget(const struct inode *directory);

/* names.c. The directories are loaded and have links; `inode` gets what the reply describes. */

int names_look_up(const struct inode *directory, const struct name *name, struct inode *inode);
int names_create(struct inode *directory, const struct name *name, const struct fs_create *request,
                 struct buffer target, struct inode *inode);
int names_link(struct inode *directory, const struct name *name, struct inode *inode);

/* These three leave an inode that has lost its last link on the list of orphans. */
int names_unlink(struct inode *directory, const struct name *name, struct inode *inode);
int names_remove_directory(struct inode *directory, const struct name *name, struct inode *inode);

/* One directory may be passed twice. If nothing is replaced, `replaced->number` is zero. */
int names_rename(struct inode *from, const struct name *old_name, struct inode *to,
                 const struct name *new_name, struct inode *replaced);

#endif
