/*
 * What a request leaves to be freed in slices. Its caller gets the answer only once that is done,
 * and so finds the room free, as if the call had taken that long.
 */
#ifndef SERVERS_VFS_FILES_CLEANUP_H
#define SERVERS_VFS_FILES_CLEANUP_H

#include "servers/vfs/request.h"

/* The request in hand has left such work. */
void cleanup_note(void);

/* The same, for the blocks of a file that it has cut short on the disk. */
void cleanup_note_cut(void);

/* Runs the handler, unless it has finished already. Its reply's payload is not kept. */
int64_t cleanup_run(untyped_handler *handler, struct caller *caller, const struct message *request,
                    struct payload *reply);

#endif
