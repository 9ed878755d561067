/*
 * The file server of the host's shared folders. vfs names files by inodes, and the host by paths
 * that it may change at any time. So an inode remembers the places where its file was seen, and a
 * place is believed only while the host says that the same file is there. No contents, attributes
 * or absences are cached. Functions return a negated error.
 */
#ifndef SERVERS_HOSTFS_HOSTFS_H
#define SERVERS_HOSTFS_HOSTFS_H

#include "host.h"

#include <riffle/component.h>
#include <sys/queue.h>
#include <sys/tree.h>

DECLARE_HANDLERS(FS, const struct message *);
DECLARE_HANDLERS(SHARE, const struct message *);

/* A name in a directory. */
struct place {
    struct inode *directory;
    struct inode *file;
    handle_t path;
    handle_t origin; /* the directory's `path` when that was made, or else it is out of date */
    RB_ENTRY(place) by_name;
    LIST_ENTRY(place) of_file;
    uint32_t length;
    char text[];
};

/* In the order of enum share_use. */
enum use {
    USE_READ,
    USE_WRITE,
    USE_APPEND,
    USE_COUNT
};

struct inode {
    uint32_t number;
    struct share *share;
    struct status status;           /* as last seen */
    LIST_HEAD(, place) places;      /* the latest first. A directory has one at most */
    uint32_t children;              /* places in it */
    handle_t opened[USE_COUNT];     /* one handle may serve both reading and writing */
    handle_t opened_path;           /* by which the last of them was opened */
    bool is_held;                   /* by vfs */
    bool is_disowned;               /* its identity may be another file's by now */
    uint32_t amended_fields;        /* enum fs_field: see attributes.c */
    struct fs_attributes amendment; /* their values */
    RB_ENTRY(inode) by_number;
    RB_ENTRY(inode) by_identity;
    TAILQ_ENTRY(inode) among_idle; /* while it is not held, and has no children */
};

/* inode.c: the table. Nothing is freed in the course of a request. */

uint32_t inode_root_number(uint32_t share);
/* Connects to its share if need be. -ESTALE if there is no such inode. */
int inode_find(uint32_t number, struct inode **inode);
/* The one of this file, made if need be. NULL without room. */
struct inode *inode_for(struct share *share, const struct status *status);
/* What inode_for would number it. */
uint32_t inode_number_for(struct share *share, uint64_t identity);
bool inode_is(const struct inode *inode, const struct status *status);
void inode_set_use(struct inode *inode, bool is_held, uint32_t children);
/* No later file is taken for this one. */
void inode_disown(struct inode *inode);
/* Whether what is left is root's. */
bool inodes_are_scarce(void);
/* After a request: frees those that have been idle for longest. */
void inodes_trim(void);

/* place.c: from inodes to paths. -ESTALE if the file is at none of its places. */

struct place *place_find(const struct inode *directory, const struct name *name);
/* Takes over `path`, which may be NO_HANDLE, even if it fails. */
int place_add(struct inode *directory, const struct name *name, struct inode *file, handle_t path);
void place_remove(struct place *place);
int place_look_up(struct inode *directory, const struct name *name, struct inode **found);
/* Takes the host's last word for it, which vfs has asked for in the same call. */
int place_recall(struct inode *inode, handle_t *path);
/* Asks the host, and so brings the inode's status up to date. */
int place_confirm(struct inode *inode, handle_t *path);
/* After that has failed: looks whether the host has renamed it, or a directory above it. */
int place_follow(struct inode *inode, handle_t *path);

/* listing.c */

/* Finds what a file is called in a directory. */
bool listing_find(struct share *share, handle_t directory, uint64_t identity, struct name *name);

/* open.c: the files that are open on the host. */

/* `uses` are of enum share_use. */
int open_for(struct inode *inode, uint32_t uses);
/* NO_HANDLE if it is not open. */
handle_t open_any(const struct inode *inode);
void open_close_all(struct inode *inode);
/* On a new connection. */
void open_again(struct inode *inode);
/* A new file stays open for the SHARE_HOLD that follows, whatever its mode says. */
void open_adopt(struct inode *inode, handle_t handle);
void open_close_unclaimed(void);

/* attributes.c */

/* place_confirm, and for an open file place_follow. Either way its status is up to date. */
int attributes_locate(struct inode *inode, handle_t *path);
int attributes_refresh(struct inode *inode);
struct fs_attributes attributes_of(const struct inode *inode);

/* contents.c */

/* For a file that has no name, by which alone the host can do this. */
int contents_resize_nameless(struct inode *inode, uint64_t size);

#endif
