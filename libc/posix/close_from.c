/* Closing all descriptors from one on. A poll tells which of many are open, in one call. */
#include "interfaces/protocols/vfs.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define BATCH 256

void closefrom(int first)
{
    int error = errno;
    struct pollfd batch[BATCH];
    for (first = first < 0 ? 0 : first; first < VFS_DESCRIPTORS; first += BATCH) {
        for (int index = 0; index < BATCH; index++) {
            batch[index] = (struct pollfd){.fd = first + index};
        }
        (void)poll(batch, BATCH, 0); /* if it fails, each is tried */
        for (int index = 0; index < BATCH; index++) {
            if ((batch[index].revents & POLLNVAL) == 0) {
                close(batch[index].fd);
            }
        }
    }
    errno = error;
}
