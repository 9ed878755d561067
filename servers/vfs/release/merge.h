/*
 * The release's files appear in the disk's directories, wherever the user has no file of that name.
 *
 * A disk's file that has the release's time, and has never been edited, is not the user's either.
 * It *stands in* for the release's file: its contents are ignored, and it gives only the owner and
 * the mode, if anybody has set those. That is what chmod leaves, and how a disk that an earlier
 * release filled with its programs comes to run this one's.
 */
#ifndef SERVERS_VFS_RELEASE_MERGE_H
#define SERVERS_VFS_RELEASE_MERGE_H

#include "image.h"
#include "servers/vfs/names/node.h"

#define RELEASE_TIME_NS (RELEASE_TIME * 1000000000LL)

/* Finds the disk's directory for each of the release's, and makes those that it lacks. */
void merge_start(void);

/* The number of the release's directory that a node shows, or NO_DIRECTORY. */
#define NO_DIRECTORY UINT32_MAX
uint32_t merge_directory_of(struct node node);

/* Whether the release has files in this directory, which can then be neither moved nor removed. */
static inline bool merge_is_directory(struct node node)
{
    return merge_directory_of(node) != NO_DIRECTORY;
}

/* The inode that a name has, or zero. `own` is what the directory's file system has, or NULL. */
uint32_t merge_choose(struct node directory, const struct name *name,
                      const struct fs_attributes *own);

int merge_attributes(struct node node, struct fs_attributes *attributes);

/* For a file of the release, its stand-in, or inode zero. Any other node is itself. */
struct node merge_on_disk(struct node node);

/* Where a file of the release is. -EROFS if it is no longer in a directory of the disk's. */
int merge_find_entry(struct node node, struct entry *entry);

/* A file of the release has lost its name, until the next boot. Any other node is left alone. */
void merge_hide(struct node node);
void merge_set_stand_in(struct node node, struct node stand_in);

#endif
