/*
 * attest-relay: carries messages between TCP port 7001 and attest, which so stays off the network.
 * It holds no secret and checks nothing but sizes. Each connection gets a process, as nobody.
 */
#include "interfaces/protocols/attest.h"
#include "userland/common/manager.h"
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CONNECTIONS 16
#define NOBODY          65534
#define FIRST_SECONDS   10 /* for a connection's first message to arrive */
#define LATER_SECONDS   (ATTEST_LONGEST_MS / 1000 + FIRST_SECONDS)

static bool receive(int connection, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(connection, (char *)to + done, size - done);
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

static bool transmit(int connection, const char *from, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(connection, from + done, size - done);
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

static _Noreturn void serve(int connection)
{
    static union {
        struct wire_header header;
        char bytes[ATTEST_REQUEST_BYTES];
    } request;
    static char answer[ATTEST_ANSWER_BYTES];
    const size_t head = sizeof request.header;

    alarm(FIRST_SECONDS);
    while (receive(connection, &request.header, head)) {
        /* Of an impossible size only the header is passed on, for attest to refuse. */
        bool fits = request.header.size >= head && request.header.size <= sizeof request;
        size_t size = fits ? request.header.size : head;
        if (!receive(connection, request.bytes + head, size - head)) {
            break;
        }
        alarm(0);
        int64_t result = ask_attest_exchange(ENDPOINT_ATTEST, buffer_in(&request, size),
                                             buffer_out(answer, sizeof answer));
        alarm(LATER_SECONDS);
        if (result < 0 || !transmit(connection, answer, (size_t)result) || !fits) {
            break;
        }
    }
    _exit(EXIT_SUCCESS);
}

/* Returns the listener, or -1 with errno set. */
static int open_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(ATTEST_PORT)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    const int yes = 1;

    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, MAX_CONNECTIONS) != 0) {
        int error = errno;
        close(listener);
        errno = error;
        return -1;
    }
    return listener;
}

int main(int count, char **arguments)
{
    (void)count;
    offer_help(arguments + 1, "usage: attest-relay\nServes TCP port 7001. init starts it.\n");
    expect_end(arguments + 1);
    int listener = open_port();
    if (listener < 0 && errno != ENETRESET) {
        fail(EXIT_FAILURE, "can't listen on port %d: %s", ATTEST_PORT, strerror(errno));
    }
    if (geteuid() == 0 && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0)) {
        fail(EXIT_FAILURE, "can't become nobody: %s", strerror(errno));
    }
    for (unsigned children = 0;;) {
        int connection = listener < 0 ? -1 : accept(listener, NULL, NULL);
        if (connection < 0) {
            /* net's sockets end with it, and it may stay away for long. */
            bool is_lost = listener < 0 || errno == ENETRESET;
            sleep(1);
            if (is_lost) {
                close(listener);
                listener = open_port();
            }
            continue;
        }
        while (waitpid(-1, NULL, children < MAX_CONNECTIONS ? WNOHANG : 0) > 0) {
            children--;
        }
        pid_t child = fork();
        if (child == 0) {
            close(listener);
            serve(connection);
        }
        children += child > 0;
        close(connection);
    }
}
