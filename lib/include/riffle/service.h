/* Finding a component that has no fixed endpoint. */
#ifndef RIFFLE_SERVICE_H
#define RIFFLE_SERVICE_H

#include <riffle/ipc.h>

/*
 * Returns the endpoint of the component with this name, which lasts through its moves and restarts.
 * -ENOENT if there is none, and -ESRCH if it is stopped. A component needs `calls rm` to ask.
 */
int64_t service_look_up(const char *name);

#endif
