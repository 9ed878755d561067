/*
 * Files in memory. All of them, with their inodes and names, lie in one region of bulk memory and
 * refer to each other by number. So a move takes no longer when there are many. Number zero is
 * never used, and means none.
 */
#ifndef SERVERS_TMPFS_TMPFS_H
#define SERVERS_TMPFS_TMPFS_H

#include "interfaces/protocols/filesystem.h"
#include "lib/kept_attributes.h"

#include <riffle/component.h>
#include <stdbool.h>

struct RIFFLE_BULK inode {
    struct kept_attributes attributes; /* the mode is zero if it is free */
    uint32_t volume;                   /* the root of its mount */
    uint32_t next_free;

    /* Of a regular file or a symbolic link. */
    uint32_t top_page;
    uint32_t height; /* how many levels of index lie above the contents */

    /* Of a directory. */
    uint32_t parent;
    uint32_t top_entry;
};

struct name {
    uint8_t length;
    char text[FS_NAME_MAX];
};

struct RIFFLE_BULK entry {
    uint64_t serial; /* a later entry has a higher one */
    uint32_t directory;
    uint32_t inode;
    uint32_t earlier; /* the two halves of its directory's tree below it */
    uint32_t later;
    uint32_t next_free;
    uint32_t next_in_bucket;
    uint8_t name_length;
    char name[FS_NAME_MAX];
};

#define INDEX_BITS  10
#define INDEX_SLOTS (1U << INDEX_BITS)

/* Of a page that holds the numbers of INDEX_SLOTS others. */
struct RIFFLE_PINNED tree {
    uint32_t pages; /* itself, and all below it */

    /* While it waits to be freed. */
    uint32_t height;
    uint32_t next;
};

/* store.c: the region, and its pages. */

struct store {
    uint32_t page_count;
    uint32_t pages_used;
    uint32_t record_count; /* of inodes, and of entries too */
    uint32_t bucket_count;
    struct inode *inodes;
    struct entry *entries;
    uint32_t *buckets;
    struct tree *trees; /* by page */
    bool is_privileged; /* the request in hand is root's */
};

extern struct store store;

void store_start(void);
int64_t store_now_ns(void);

/* Whether the machine can spare more memory. */
bool store_may_grow(void);

/* Whether the request in hand may have one more of `total` pages or records. */
bool store_has_room(uint32_t used, uint32_t total);

/* A page of zeros, or none. */
uint32_t store_take_page(void);
void store_return_page(uint32_t page);
uint8_t *store_page(uint32_t page);

/* inode.c */

/* NULL unless that number is in use. */
struct inode *inode_find(uint32_t number);

/* With no links yet. NULL if there is no room. */
struct inode *inode_create(const struct fs_create *create, uint32_t volume);

/* A directory must be empty. */
void inode_free(struct inode *inode);
uint32_t inode_highest_number(void);
uint32_t inode_free_count(void);
void inode_mark_modified(struct inode *inode);
void inode_note_access(struct inode *inode);
int inode_change(struct inode *inode, const struct fs_change *change);

/* contents.c */

int64_t contents_read(struct inode *file, uint64_t offset, struct buffer bytes);
int64_t contents_write(struct inode *file, uint64_t offset, struct buffer bytes);
int contents_resize(struct inode *file, uint64_t size);

/* sweep.c */

void sweep_add_tree(uint32_t page, uint32_t height);
void sweep_add_volume(struct inode *root);
void sweep_slice(void);

/* Frees at least one page that is waiting, unless there is none, and then returns zero. */
uint32_t sweep_one_tree(void);

bool sweep_has_work(void);
uint64_t sweep_additions(void);
uint32_t sweep_waiting_pages(void);

/* directory.c. These leave link counts alone. */

/* NULL if there is no such name. "." and ".." have no entries. */
struct entry *directory_find(const struct inode *directory, const struct name *name);
int directory_add(struct inode *directory, const struct name *name, const struct inode *inode);
void directory_remove(struct inode *directory, struct entry *entry);
int64_t directory_list(const struct inode *directory, uint64_t *position, struct buffer entries);

DECLARE_HANDLERS(FS, const struct message *);

#endif
