/*
 * Relayed files, which interfaces/protocols/relay.h describes. relay_file.c serves those who use
 * one, and relay_hub.c whoever answers for it.
 */
#ifndef SERVERS_VFS_STREAMS_RELAY_H
#define SERVERS_VFS_STREAMS_RELAY_H

#include "interfaces/protocols/relay.h"
#include "servers/vfs/files/file.h"

#include <sys/queue.h>

enum lane_state {
    LANE_FREE,
    LANE_UNSENT,
    LANE_SENT,
    LANE_ANSWERED,
};

struct relay_lane {
    struct relay *relay;
    enum lane_state state;
    bool owes_cancel;
    struct caller *caller; /* NULL if it has gone, and the answer is to be dropped */
    struct relay_record call;
    uint8_t *bytes; /* the call's, and then the answer's */
    uint32_t sent;  /* how many of each */
    uint32_t received;
    int64_t result;
    bool is_signalled;
};

/* It outlasts its file until the hub has given out its CLOSED. */
struct relay {
    struct relay_hub *hub; /* NULL once it is broken */
    uint32_t owner;
    uint32_t number;
    uint32_t events;
    struct file *folder; /* of a FIFO, until the hub has given out its OPEN */
    bool is_closed;
    bool has_news; /* it is in its hub's line */
    struct relay_lane lanes[RELAY_LANES];
    struct wait_queue waiters;
    RB_ENTRY(relay) in_hub;
    TAILQ_ENTRY(relay) in_line;
};

/* relay_file.c. Those that return a number do all of a handler's work, and may wait. */

void relay_attach(struct file *file, struct relay *relay);
int64_t relay_transfer(struct file *file, const struct transfer *request, struct buffer bytes);
int64_t relay_seek(struct caller *caller, struct file *file, const struct vfs_seek *arguments);
int64_t relay_sync(struct caller *caller, struct file *file);
int64_t relay_truncate(struct caller *caller, struct file *file, int64_t size,
                       struct vfs_written *reply);
/* For a FIFO that relay_take_fifo has taken: returns zero once it is open on the host. */
int64_t relay_await_opening(struct caller *caller, struct file *file);
/* Brings a regular file's attributes up to date. */
int64_t relay_refresh(struct caller *caller, struct file *file);
/* For a request about a path: the relayed regular file that it names by descriptor, or NULL. */
struct file *relay_named(struct caller *caller, const struct vfs_path *path, struct buffer text);
/* A signal has come. The call goes on until it is answered, so that no byte is lost. */
void relay_interrupt(struct caller *caller);
void relay_abandon(struct caller *caller);
void relay_free_lane(struct relay_lane *lane);

/* relay_hub.c */

struct entry;

bool relay_wants_fifo(const struct caller *caller, const struct file *file);
/* Makes a relayed file of one that is being opened under that name, and sends its OPEN. */
int relay_take_fifo(struct caller *caller, struct file *file, const struct entry *entry);
void relay_announce(struct relay *relay);
void relay_close(struct file *file);

#endif
