/*
 * Files in memory. All of them, with their inodes and names, lie in one region of bulk memory and
 * refer to each other by number. So a move takes no longer when there are many. Number zero is
 * never used, and means none.
 */
#ifndef SERVERS_TMPFS_TMPFS_H
#define SERVERS_TMPFS_TMPFS_H

#include "servers/vfs/filesystem.h"

#include <riffle/component.h>
#include <stdbool.h>

struct RIFFLE_PINNED inode {
    struct fs_attributes attributes; /* the mode is zero if it is free */
    uint32_t volume;                 /* the root of its mount */
    uint32_t next_free;

    /* Of a regular file or a symbolic link. */
    uint32_t top_page;
    uint32_t height; /* how many levels of index lie above the contents */

    /* Of a directory. */
    uint32_t parent;
    uint32_t first_entry;
    uint32_t last_entry;
};

struct name {
    uint8_t length;
    char text[FS_NAME_MAX];
};

struct RIFFLE_PINNED entry {
    uint64_t serial; /* grows along a directory's list; zero if it is free */
    uint32_t directory;
    uint32_t inode;
    uint32_t previous;
    uint32_t next; /* in its directory, or among the free */
    uint32_t next_in_bucket;
    uint8_t name_length;
    char name[FS_NAME_MAX];
};

#define RECORD_BITS 20 /* enough for the number of any entry */

/* store.c: the region, and its pages. */

struct store {
    uint32_t page_count;
    uint32_t pages_used;
    uint32_t record_count; /* of inodes, and of entries too */
    uint32_t bucket_count;
    struct inode *inodes;
    struct entry *entries;
    uint32_t *buckets;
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
void inode_free(struct inode *inode);
void inode_free_volume(uint32_t volume);
uint32_t inode_free_count(void);
void inode_mark_modified(struct inode *inode);
void inode_note_access(struct inode *inode);
int inode_change(struct inode *inode, const struct fs_change *change);

/* contents.c */

int64_t contents_read(struct inode *file, uint64_t offset, struct buffer bytes);
int64_t contents_write(struct inode *file, uint64_t offset, struct buffer bytes);
int contents_resize(struct inode *file, uint64_t size);

/* directory.c. These leave link counts alone. */

/* NULL if there is no such name. "." and ".." have no entries. */
struct entry *directory_find(const struct inode *directory, const struct name *name);
int directory_add(struct inode *directory, const struct name *name, const struct inode *inode);
void directory_remove(struct inode *directory, struct entry *entry);
int64_t directory_list(const struct inode *directory, uint64_t *position, struct buffer entries);

/* names.c: the requests about names. Each leaves in `reply` what filesystem.h says. */

typedef int name_request(const struct message *request, struct fs_attributes *reply);
name_request names_look_up, names_create, names_link, names_remove, names_rename;

#endif
