/* Lists the message queues, which are in no folder, or removes some. */
#include "interfaces/protocols/vfs.h"
#include "userland/common/manager.h"

#include <ctype.h>
#include <errno.h>
#include <mqueue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] = "usage: queues                   lists the message queues\n"
                            "       queues --remove NAME...\n";

static void list(void)
{
    char name[VFS_NAME_LENGTH + 1] = "";

    puts("  UID MODE MESSAGES CAPACITY  SIZE NAME");
    for (;;) {
        union vfs_queue_next_call call =
            vfs_queue_next_call(buffer_in(name, strlen(name)), buffer_out(name, sizeof name));
        if (ipc_call(ENDPOINT_VFS, &call.message) != 0) {
            return;
        }
        const struct vfs_queue *queue = &call.reply;
        printf("%5u %04o %8u %8lu %5lu /", queue->user, queue->mode & ACCESSPERMS, queue->count,
               queue->capacity, queue->message_size);
        /* Any user chooses these names, and root's terminal must not obey them. */
        for (const char *next = name; *next != '\0'; next++) {
            putchar(isprint((unsigned char)*next) ? *next : '?');
        }
        putchar('\n');
    }
}

int main(int, char **arguments)
{
    int status = EXIT_SUCCESS;

    offer_help(++arguments, usage);
    if (!take_flag(arguments, "--remove")) {
        expect_end(arguments);
        list();
    } else if (*arguments == NULL) {
        fail(STATUS_USAGE, "--remove needs a queue's name");
    }
    for (; *arguments != NULL; arguments++) {
        if (mq_unlink(*arguments) != 0) {
            complain("%s: %s", *arguments, strerror(errno));
            status = EXIT_FAILURE;
        }
    }
    return finish_output(status);
}
