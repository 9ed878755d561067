/* A file that is in use: open, a working directory, or being loaded. Each has exactly one vnode. */
#ifndef SERVERS_VFS_NAMES_VNODE_H
#define SERVERS_VFS_NAMES_VNODE_H

#include "interfaces/protocols/filesystem.h"
#include "mount.h"
#include "servers/vfs/wait.h"

struct vnode {
    struct node node;
    uint32_t references;
    bool is_unlinked;              /* its file system keeps it only until the last reference goes */
    bool is_socket;                /* one of net's */
    struct vnode *last_directory;  /* of a removed directory, which holds a reference to it */
    struct fs_attributes nameless; /* of a socket, or a pipe that no file system knows of */
    struct pipe *pipe;
    struct local_socket *bound; /* whose name this is */
    struct message_queue *queue;
    struct locks *locks;
    struct caller *long_writer; /* see long_transfer.c */
    struct mapped_file *mapped;
    uint32_t losses;    /* how often a mapping's changes could not be saved, and went */
    int32_t loss_error; /* the last time */
    struct vnode *next; /* of those whose release is unfinished */
    RB_ENTRY(vnode) in_table;
};

/* NULL if the file is not in use. */
struct vnode *vnode_find(struct node node);

bool vnode_any_in(uint32_t mount);

/* For a pipe or a socket, which has no name. */
struct node vnode_unused_node(void);

/* Adds a reference. NULL without memory. */
struct vnode *vnode_acquire(struct node node);
void vnode_release(struct vnode *vnode);

/* Whoever uses one file uses another from now on, which nobody did before. */
void vnode_redirect(struct node from, struct node to);

/* In a slice: goes on with the releases that were too long for one request. */
void vnode_release_more(void);
bool vnode_has_unreleased(void);

#endif
