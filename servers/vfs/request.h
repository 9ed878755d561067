/* The handlers of vfs's requests. Each gets the caller, and returns the result or REPLY_LATER. */
#ifndef SERVERS_VFS_REQUEST_H
#define SERVERS_VFS_REQUEST_H

#include "interfaces/protocols/vfs.h"

#include <riffle/component.h>

struct caller;

DECLARE_HANDLERS(VFS, struct caller *);

#endif
