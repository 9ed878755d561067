/*
 * Requests that must wait. Such a request is kept whole and watches some queues. When one of them
 * is woken, its handler simply runs again, so a handler must be safe to repeat, and a spare wake-up
 * is harmless. A thread has one call out at most, so it has one record.
 */
#ifndef SERVERS_VFS_WAIT_H
#define SERVERS_VFS_WAIT_H

#include "servers/vfs/streams/local/sender.h"

#include <riffle/component.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <sys/tree.h>

struct file;
struct caller;

struct wait_queue {
    struct watch *first;
    struct watch *last;
    LIST_HEAD(, io_signal) signals; /* see io_signal.h */
};

/* One caller's place in one queue. */
struct watch {
    struct caller *caller;
    struct wait_queue *queue;
    struct watch *next;
    struct watch *previous;
};

struct wait {
    bool is_held; /* the caller has had no answer */
    bool ignores_signals;
    bool has_signal;
    struct message request;
    struct watch *watches;
    uint32_t watch_count;
    uint32_t watch_capacity;
    uint32_t watch_payer;
    struct watch schedule;   /* in the queue of those to run again, now or in a slice */
    struct wait_queue *turn; /* the line that it was first in; see wait_wake_first */
    uint64_t deadline_ns;    /* zero if it has none */
    RB_ENTRY(caller) by_deadline;

    /* What a handler remembers from one run to the next. */
    uint32_t written;
    uint64_t started_ns;
    uint64_t progress;        /* through mappings: an address, or an offset in a file */
    int32_t save_error;       /* the first that it met there */
    uint64_t expires_ns;      /* see wait_limit */
    uint64_t socket_news;     /* socket_news() at the last poll */
    struct file *file;        /* see caller_file */
    struct file *opening;     /* a FIFO that has no partner yet, or a socket that lingers */
    struct lock *wanted_lock; /* among these: */
    struct locks *locks;
    struct file *long_file; /* see long_transfer.c */
    uint64_t first_position;
    struct spelling *spelling;
    struct relay_lane *relay_lane;
    struct local_socket *target; /* in whose line it has waited for room */
    struct sender sender;        /* of the bytes that it has moved through a local stream */
    bool awaits_cleanup;         /* with this result; see cleanup.h */
    int64_t result;
};

/* Makes room to watch `count` queues. It must come before the first wait_watch. */
int wait_reserve(struct caller *caller, uint32_t count);
void wait_watch(struct caller *caller, struct wait_queue *queue);

/* Watches one queue. Returns what the handler should: REPLY_LATER, -ENOMEM, or -EAGAIN. */
int64_t wait_on(struct caller *caller, struct wait_queue *queue);

bool wait_is_watching(const struct caller *caller);

/* For long work: the handler runs again in a slice. Returns what it should, REPLY_LATER. */
int64_t wait_for_slice(struct caller *caller);

/* Once this long has passed since the request's first such call, wait_on answers -EAGAIN. */
void wait_limit(struct caller *caller, uint64_t duration_ns);

void wait_set_deadline(struct caller *caller, uint64_t deadline_ns);

/* Has the timer expire by then. After each expiry, whoever still needs it must ask again. */
void wait_arm_timer(uint64_t deadline_ns);

/* Takes the caller out of every queue, and forgets the request. */
void wait_end(struct caller *caller);

/* Gives up the room for watches, after wait_end. */
void wait_release(struct caller *caller);

void wait_wake(struct wait_queue *queue);
void wait_wake_caller(struct caller *caller);
void wait_wake_overdue(void);

/*
 * For a line: a queue in which none can go on while the first can't. If the first has to wait
 * again, it keeps its place. If its request ends, in whatever way, the next is woken. So the line
 * must outlast the requests in it.
 */
void wait_wake_first(struct wait_queue *line);

/* In a slice: wakes the one that has waited longest for it. */
void wait_wake_paused(void);
bool wait_needs_slice(void);

/* The next caller whose handler should run again, or NULL. */
struct caller *wait_take_woken(void);

#endif
