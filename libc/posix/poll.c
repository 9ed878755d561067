/* poll, and select on top of it. */
#include "interruptible.h"
#include "probe.h"
#include "vfs_client.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/select.h>

#define NS_PER_SECOND      1000000000ULL
#define NS_PER_MILLISECOND 1000000ULL
#define NS_PER_MICROSECOND 1000ULL

/* The events that select asks for with each of its sets, and those that put a descriptor in it. */
#define SETS 3
static const short asked[SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short accepted[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static uint64_t deadline_after(uint64_t seconds, uint64_t ns)
{
    uint64_t deadline = 0;
    bool is_too_far = __builtin_mul_overflow(seconds, NS_PER_SECOND, &deadline) ||
                      __builtin_add_overflow(deadline, ns, &deadline) ||
                      __builtin_add_overflow(deadline, kernel_clock(), &deadline);
    return is_too_far ? VFS_FOREVER : deadline;
}

static int find_deadline(const struct timespec *timeout, uint64_t *deadline)
{
    if (!NULL_OR_READABLE(timeout)) {
        return (int)__vfs_result(-EFAULT);
    }
    if (timeout && (timeout->tv_sec < 0 || (uint64_t)timeout->tv_nsec >= NS_PER_SECOND)) {
        return (int)__vfs_result(-EINVAL);
    }
    *deadline = timeout ? deadline_after((uint64_t)timeout->tv_sec, (uint64_t)timeout->tv_nsec)
                        : VFS_FOREVER;
    return 0;
}

static int poll_until(struct pollfd *entries, nfds_t count, uint64_t deadline, const sigset_t *mask)
{
    if (count > VFS_DESCRIPTORS) {
        return (int)__vfs_result(-EINVAL);
    }
    struct buffer polls = buffer_lend(entries, count * sizeof *entries, BUFFER_READ | BUFFER_WRITE);
    union vfs_poll_call call = vfs_poll_call((struct vfs_poll){.deadline_ns = deadline}, polls);
    return (int)__vfs_result(__call_until_signal(ENDPOINT_VFS, &call.message, mask));
}

int poll(struct pollfd *entries, nfds_t count, int milliseconds)
{
    uint64_t deadline = milliseconds < 0
                            ? VFS_FOREVER
                            : deadline_after(0, (uint64_t)milliseconds * NS_PER_MILLISECOND);
    return poll_until(entries, count, deadline, NULL);
}

int ppoll(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
          const sigset_t *mask)
{
    uint64_t deadline = 0;
    return find_deadline(timeout, &deadline) ? -1 : poll_until(entries, count, deadline, mask);
}

static nfds_t list_descriptors(int limit, fd_set *const sets[SETS], struct pollfd *entries)
{
    nfds_t count = 0;
    for (int descriptor = 0; descriptor < limit; descriptor++) {
        int events = 0;
        for (int set = 0; set < SETS; set++) {
            events |= sets[set] && FD_ISSET(descriptor, sets[set]) ? asked[set] : 0;
        }
        if (events) {
            entries[count++] = (struct pollfd){.fd = descriptor, .events = (short)events};
        }
    }
    return count;
}

static bool is_selected(const struct pollfd *entry, int set)
{
    return (entry->events & asked[set]) && (entry->revents & accepted[set]);
}

/* Counts the ready pairs of a descriptor and a set. Stops polling those that never can be. */
static int count_selected(struct pollfd *entries, nfds_t count)
{
    int total = 0;
    for (nfds_t i = 0; i < count; i++) {
        if (entries[i].revents & POLLNVAL) {
            return (int)__vfs_result(-EBADF);
        }
        int before = total;
        for (int set = 0; set < SETS; set++) {
            total += is_selected(&entries[i], set);
        }
        if (entries[i].revents && total == before) {
            entries[i].fd = ~entries[i].fd;
        }
    }
    return total;
}

static int select_until(int limit, fd_set *const sets[SETS], uint64_t deadline,
                        const sigset_t *mask)
{
    if (limit < 0) {
        return (int)__vfs_result(-EINVAL);
    }
    limit = limit < FD_SETSIZE ? limit : FD_SETSIZE;
    size_t words = ((size_t)limit + NFDBITS - 1) / NFDBITS;
    for (int set = 0; set < SETS; set++) {
        if (sets[set] && !__can_write(sets[set], words * sizeof(fd_mask))) {
            return (int)__vfs_result(-EFAULT);
        }
    }
    struct pollfd entries[FD_SETSIZE];
    nfds_t count = list_descriptors(limit, sets, entries);
    int polled = 0;
    int total = 0;
    do {
        polled = poll_until(entries, count, deadline, mask);
        total = polled > 0 ? count_selected(entries, count) : polled;
    } while (polled > 0 && total == 0);
    for (nfds_t i = 0; i < count && total >= 0; i++) {
        int descriptor = entries[i].fd < 0 ? ~entries[i].fd : entries[i].fd;
        for (int set = 0; set < SETS; set++) {
            if (sets[set] && !is_selected(&entries[i], set)) {
                FD_CLR(descriptor, sets[set]);
            }
        }
    }
    return total;
}

int pselect(int limit, fd_set *readable, fd_set *writable, fd_set *exceptional,
            const struct timespec *timeout, const sigset_t *mask)
{
    uint64_t deadline = 0;
    if (find_deadline(timeout, &deadline)) {
        return -1;
    }
    return select_until(limit, (fd_set *[]){readable, writable, exceptional}, deadline, mask);
}

/* As on Linux, leaves in `timeout` the time that was not used. */
int select(int limit, fd_set *readable, fd_set *writable, fd_set *exceptional,
           struct timeval *timeout)
{
    if (!NULL_OR_READABLE(timeout)) {
        return (int)__vfs_result(-EFAULT);
    }
    if (timeout && (timeout->tv_sec < 0 || timeout->tv_usec < 0)) {
        return (int)__vfs_result(-EINVAL);
    }
    uint64_t deadline = timeout ? deadline_after((uint64_t)timeout->tv_sec,
                                                 (uint64_t)timeout->tv_usec * NS_PER_MICROSECOND)
                                : VFS_FOREVER;
    int result = select_until(limit, (fd_set *[]){readable, writable, exceptional}, deadline, NULL);
    if (timeout && deadline != VFS_FOREVER && CAN_WRITE(timeout)) {
        uint64_t now = kernel_clock();
        uint64_t left = deadline > now ? deadline - now : 0;
        timeout->tv_sec = (time_t)(left / NS_PER_SECOND);
        timeout->tv_usec = (suseconds_t)(left % NS_PER_SECOND / NS_PER_MICROSECOND);
    }
    return result;
}
