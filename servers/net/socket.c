/* The table of sockets, its limits, and the record of which sockets vfs should look at again. */
#include "socket.h"

#include <errno.h>
#include <riffle/reserve.h>
#include <stdlib.h>

#define USER_LIMIT   256 /* for each user but root */
#define ROOT_RESERVE 128 /* what all of those together must leave */

static struct socket *slots[SOCKET_SLOTS];
static unsigned slot_end; /* all from here on are free */
static uint8_t *rings;

/* It starts from the clock, which runs faster than sockets are made, so it outruns a predecessor.
 */
static uint64_t last_serial;

static uint64_t changed_groups;
static bool is_notification_due;

void socket_start(void)
{
    rings = component_bulk((size_t)SOCKET_SLOTS * RING_BYTES);
    if (!rings) {
        component_abort("no bulk memory for sockets");
    }
    last_serial = kernel_clock();
    /* Somebody may be waiting for a socket of a net that crashed. */
    changed_groups = UINT64_MAX;
    is_notification_due = true;
}

static unsigned slot_of(uint64_t handle)
{
    return handle % SOCKET_SLOTS;
}

static bool may_have_another(uint32_t user)
{
    unsigned own = 0;
    unsigned unprivileged = 0;
    for (const struct socket *socket = socket_next(NULL); socket; socket = socket_next(socket)) {
        own += socket->owner == user;
        unprivileged += socket->owner != ROOT_USER;
    }
    return own < USER_LIMIT && unprivileged < SOCKET_SLOTS - ROOT_RESERVE;
}

int socket_create(const struct socket_kind *kind, uint32_t owner, struct socket **created)
{
    unsigned slot = 0;
    while (slot < SOCKET_SLOTS && slots[slot]) {
        slot++;
    }
    if (slot == SOCKET_SLOTS || (owner != ROOT_USER && !may_have_another(owner))) {
        return -ENFILE;
    }
    struct socket *socket = calloc(1, sizeof *socket);
    if (!socket) {
        return -ENOMEM;
    }
    socket->handle = ++last_serial * SOCKET_SLOTS + slot;
    socket->owner = owner;
    socket->kind = kind;
    socket->local = address_from(0, 0);
    socket->received.bytes = rings + (size_t)slot * RING_BYTES;
    options_set_defaults(&socket->options);
    slots[slot] = socket;
    slot_end = slot < slot_end ? slot_end : slot + 1;
    *created = socket;
    return 0;
}

void socket_destroy(struct socket *socket)
{
    slots[slot_of(socket->handle)] = NULL;
    while (slot_end > 0 && !slots[slot_end - 1]) {
        slot_end--;
    }
    ring_discard(&socket->received);
    free(socket);
}

struct socket *socket_find(uint64_t handle)
{
    struct socket *socket = slots[slot_of(handle)];
    return socket && socket->handle == handle && !socket->closed_ns ? socket : NULL;
}

struct socket *socket_next(const struct socket *previous)
{
    for (unsigned slot = previous ? slot_of(previous->handle) + 1 : 0; slot < slot_end; slot++) {
        if (slots[slot]) {
            return slots[slot];
        }
    }
    return NULL;
}

bool socket_may_grow(const struct socket *socket, uint32_t bytes)
{
    struct system_info system = {0};
    uint32_t frames = (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
    return frames == 0 || (kernel_system_info(&system) >= 0 &&
                           reserve_allows(&system, reserve_pool_of(socket->owner), frames, 0));
}

void socket_changed(struct socket *socket)
{
    if (socket->is_watched) {
        socket->is_watched = false;
        is_notification_due |= changed_groups == 0;
        changed_groups |= 1ULL << socket->handle % NET_GROUPS;
    }
}

void socket_notify_changes(void)
{
    /* At boot there is no vfs yet, and nobody waits. */
    if (is_notification_due && ipc_notify(ENDPOINT_VFS) != 0) {
        changed_groups = 0;
    }
    is_notification_due = false;
}

uint64_t socket_take_changes(void)
{
    uint64_t groups = changed_groups;
    changed_groups = 0;
    return groups;
}

int socket_take_error(struct socket *socket)
{
    int error = socket->error;
    socket->error = 0;
    return -error;
}
