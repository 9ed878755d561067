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

/* What an entry says of its name. */
struct binding {
    uint8_t type; /* first, or the struct would open like disk_entry, and be pinned with it */
    uint32_t inode;
};

struct new_block {
    uint32_t index;
    uint8_t *data; /* one unused entry */
};

static inline bool is_dot_name(const char *text, uint32_t length)
{
    return length >= 1 && length <= 2 && text[0] == '.' && text[length - 1] == '.';
}

/* Whether the entry is in use, and not one of the dots. */
static inline bool is_at_name(const struct cursor *cursor)
{
    return cursor->inode != 0 && !is_dot_name(cursor->entry->name, cursor->entry->name_length);
}

/* directory.c */

extern const struct name dot_name;
extern const struct name dot_dot_name;

struct binding binding_of(uint32_t inode, unsigned mode);

uint32_t entry_size_for(uint32_t name_length);
void entry_set_size(struct disk_entry *entry, uint32_t size);
void entry_write(uint8_t *place, uint32_t size, const struct name *name, struct binding binding);

/* Starts before the entries of the blocks from index `first` up to `end`, or up to the last. */
struct cursor directory_cursor(const struct inode *directory, uint64_t first, uint64_t end);

/* Moves to the next entry, used or not. Returns 1, or 0 at the end, or an error. */
int directory_next(struct cursor *cursor);

/* Both leave the cursor at the entry, or return -ENOENT. The first looks only ahead of it. */
int directory_scan(struct cursor *cursor, const struct name *name);
int directory_find(const struct inode *directory, const struct name *name, struct cursor *cursor);

/* Adds an entry where there is room ahead of the cursor, or returns -ENOSPC. */
int directory_place(struct cursor cursor, const struct name *name, struct binding binding);

/* Adds a block, and stores the directory's inode. */
int directory_grow(struct inode *directory, struct new_block *added);

/* These change the directory's inode, which the caller stores. Adding may move any entry. */
int directory_add(struct inode *directory, const struct name *name, const struct inode *inode);
int directory_remove(struct inode *directory, const struct cursor *cursor);

int directory_retarget(const struct cursor *cursor, struct binding binding);

/* listing.c */

/* As FS_READ_DIRECTORY; moves `*position` on. */
int64_t directory_list(struct inode *directory, uint64_t *position, struct buffer buffer);

/* conversion.c */

/* Comes before a request's changes, and any use of a directory's names. Zero or FS_BUSY. */
int conversion_prepare(struct inode *directory);

/* Whether the directory is plain, and too large for that. */
bool conversion_is_due(const struct inode *directory);

/* Keeps a directory plain until the next mount. */
void conversion_forgo(uint32_t directory);

/* The next conversion_prepare gives up the directory's tree. */
void conversion_note_damage(const struct inode *directory);

/* The directory has been removed. */
void conversion_forget(uint32_t directory);

bool conversion_is_pending(void);
void conversion_advance(void);
void conversion_reset(void);

/* survey.c. Either check may return FS_BUSY. */

#define SURVEY_ANY 0U

/* Zero or -ENOTEMPTY. */
int survey_check_empty(const struct inode *directory);

/* Zero, or -EINVAL if `directory` is `moved` or lies below it. */
int survey_check_outside(uint32_t directory, uint32_t moved);

/* Whether the directory must stay as it is for now. */
bool survey_holds(uint32_t directory);

/* The directory's entries have changed, or it has been removed. */
void survey_forget(uint32_t directory);

/* The directory has been removed, or SURVEY_ANY has a new parent. */
void survey_forget_ancestry(uint32_t directory);

bool survey_is_pending(void);
void survey_advance(void);
void survey_reset(void);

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
