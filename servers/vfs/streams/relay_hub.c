/* A hub: the descriptor through which the calls on relayed files are taken, and answered. */
#include "lib/order.h"
#include "relay.h"
#include "servers/vfs/names/node.h"
#include "servers/vfs/process.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HUB_FLAGS     ((uint32_t)(O_CLOEXEC | O_NONBLOCK))
#define POLLED_EVENTS (POLLIN | POLLOUT | POLLERR | POLLHUP)

struct relay_hub {
    RB_HEAD(relays, relay) relays;
    TAILQ_HEAD(, relay) line; /* of those that may have a record to give out */
    struct wait_queue waiters;
};

static struct relay_hub *fifos_hub;
static uint32_t fifos_opened;

static int compare(const struct relay *first, const struct relay *second)
{
    int order = ORDER(first->owner, second->owner);
    return order ? order : ORDER(first->number, second->number);
}

RB_GENERATE_STATIC(relays, relay, in_hub, compare)

void relay_announce(struct relay *relay)
{
    if (relay->hub && !relay->has_news) {
        relay->has_news = true;
        TAILQ_INSERT_TAIL(&relay->hub->line, relay, in_line);
        wait_wake(&relay->hub->waiters);
    }
}

static void leave_line(struct relay *relay)
{
    if (relay->has_news) {
        relay->has_news = false;
        TAILQ_REMOVE(&relay->hub->line, relay, in_line);
        relay->in_line.tqe_next = NULL;
        relay->in_line.tqe_prev = NULL;
    }
}

static void settle(struct relay_lane *lane, int64_t result, uint32_t received)
{
    lane->state = LANE_ANSWERED;
    lane->owes_cancel = false;
    lane->result = result;
    lane->received = received;
    if (!lane->caller) {
        relay_free_lane(lane);
    }
}

/* Fails the calls that are out, and frees the relay if its file has gone. */
static void detach(struct relay *relay)
{
    leave_line(relay);
    if (relay->folder) {
        file_release(relay->folder);
        relay->folder = NULL;
    }
    RB_REMOVE(relays, &relay->hub->relays, relay);
    relay->in_hub = (typeof(relay->in_hub)){.rbe_left = NULL};
    relay->hub = NULL;
    for (struct relay_lane *lane = relay->lanes; lane < relay->lanes + RELAY_LANES; lane++) {
        if (lane->state == LANE_UNSENT || lane->state == LANE_SENT) {
            settle(lane, -EIO, 0);
        }
    }
    wait_wake(&relay->waiters);
    if (relay->is_closed) {
        free(relay);
    }
}

void relay_close(struct file *file)
{
    struct relay *relay = file->relay;
    wait_wake(&relay->waiters); /* a poll holds no reference, and must not stay in the queue */
    relay->is_closed = true;
    if (relay->hub) {
        relay_announce(relay);
    } else {
        free(relay);
    }
}

static struct relay_lane *lane_with_news(struct relay *relay)
{
    for (struct relay_lane *lane = relay->lanes; lane < relay->lanes + RELAY_LANES; lane++) {
        if (lane->state == LANE_UNSENT || lane->owes_cancel) {
            return lane;
        }
    }
    return NULL;
}

static int64_t give_out(const struct relay *relay, struct relay_record record, const uint8_t *bytes,
                        uint32_t size, struct buffer room)
{
    record.owner = relay->owner;
    record.number = relay->number;
    int error = buffer_write(room, 0, &record, sizeof record);
    if (!error && size > 0) {
        error = buffer_write(room, sizeof record, bytes, size);
    }
    return error ? error : (int64_t)(sizeof record + size);
}

static int64_t give_out_lane(struct relay_lane *lane, struct process *reader, struct buffer room)
{
    bool is_call = lane->state == LANE_UNSENT;
    struct relay_record record = lane->call;
    struct file *folder = lane->relay->folder;
    if (folder && (record.position = descriptor_reserve(reader, 0)) < 0) {
        return record.position;
    }
    record.kind = is_call ? record.kind : RELAY_CANCEL;
    int64_t result = give_out(lane->relay, record, lane->bytes, is_call ? lane->sent : 0, room);
    if (result > 0) {
        lane->state = LANE_SENT;
        lane->owes_cancel &= is_call;
    }
    if (result > 0 && folder) {
        descriptor_install(reader, (int)record.position, folder, O_CLOEXEC);
        lane->relay->folder = NULL;
    }
    return result;
}

static int64_t hub_read(struct file *file, const struct transfer *request, struct buffer room)
{
    if (room.size < sizeof(struct relay_record) + RELAY_BYTES) {
        return -EINVAL;
    }
    for (struct relay *relay; (relay = TAILQ_FIRST(&file->hub->line));) {
        if (relay->is_closed) {
            int64_t result =
                give_out(relay, (struct relay_record){.kind = RELAY_CLOSED}, NULL, 0, room);
            if (result > 0) {
                detach(relay);
            }
            return result;
        }
        struct relay_lane *lane = lane_with_news(relay);
        int64_t result = lane ? give_out_lane(lane, request->caller->process, room) : 0;
        if (!lane_with_news(relay)) {
            leave_line(relay);
        }
        if (lane) {
            return result;
        }
    }
    return -EAGAIN;
}

/* Whether the result and the bytes could be an answer to that call. */
static bool fits(const struct relay_lane *lane, int64_t result, uint32_t size)
{
    if (result < 0) {
        return size == 0;
    }
    switch (lane->call.kind) {
    case RELAY_READ:
        return result == size && size <= lane->received;
    case RELAY_WRITE:
        return result <= lane->sent && size == 0;
    case RELAY_SEEK:
        return size == 0;
    default:
        return result == 0 && size == lane->received;
    }
}

static int take_answer(struct relay *relay, const struct relay_record *answer, struct buffer bytes)
{
    uint32_t size = bytes.size - (uint32_t)sizeof *answer;
    if (answer->lane >= RELAY_LANES) {
        return -EINVAL;
    }
    struct relay_lane *lane = &relay->lanes[answer->lane];
    if (lane->state != LANE_SENT || !fits(lane, answer->value, size)) {
        return -EINVAL;
    }
    int error = size > 0 ? buffer_read(bytes, sizeof *answer, lane->bytes, size) : 0;
    if (!error) {
        lane->is_signalled = answer->value < 0 && (answer->flags & RELAY_SIGNALLED);
        settle(lane, answer->value < 0 ? -relay_error_of(answer->value) : answer->value, size);
    }
    return error;
}

static void break_owner(struct relay_hub *hub, uint32_t owner)
{
    struct relay lowest = {.owner = owner};
    for (struct relay *relay;
         (relay = RB_NFIND(relays, &hub->relays, &lowest)) && relay->owner == owner;) {
        detach(relay);
    }
}

static int obey(struct relay_hub *hub, const struct relay_record *record, struct buffer bytes)
{
    if (record->kind == RELAY_BREAK) {
        break_owner(hub, record->owner);
        return 0;
    }
    if (record->kind != RELAY_ANSWER && record->kind != RELAY_EVENTS) {
        return -EINVAL;
    }
    struct relay wanted = {.owner = record->owner, .number = record->number};
    struct relay *relay = RB_FIND(relays, &hub->relays, &wanted);
    if (!relay) {
        return 0; /* it was closed while this was on its way */
    }
    int error = record->kind == RELAY_ANSWER ? take_answer(relay, record, bytes) : 0;
    if (!error) {
        relay->events = record->events & POLLED_EVENTS;
        wait_wake(&relay->waiters);
    }
    return error;
}

static int64_t hub_write(struct file *file, const struct transfer *, struct buffer bytes)
{
    struct relay_record record;
    int error =
        bytes.size < sizeof record ? -EINVAL : buffer_read(bytes, 0, &record, sizeof record);
    error = error ? error : obey(file->hub, &record, bytes);
    return error ? error : (int64_t)bytes.size;
}

static unsigned hub_poll(struct file *file)
{
    return POLLOUT | (TAILQ_EMPTY(&file->hub->line) ? 0 : POLLIN);
}

static void hub_close(struct file *file)
{
    struct relay_hub *hub = file->hub;
    for (struct relay *relay; (relay = RB_ROOT(&hub->relays));) {
        detach(relay);
    }
    wait_wake(&hub->waiters);
    fifos_hub = fifos_hub == hub ? NULL : fifos_hub;
    free(hub);
}

static const struct file_operations hub_operations = {
    .read = hub_read,
    .write = hub_write,
    .poll = hub_poll,
    .close = hub_close,
};

int64_t serve_vfs_relay_hub(struct caller *caller, const struct vfs_relay_hub *arguments)
{
    if (arguments->takes_fifos && fifos_hub) {
        return -EBUSY;
    }
    int number = (arguments->flags & ~HUB_FLAGS) ? -EINVAL : descriptor_reserve(caller->process, 0);
    if (number < 0) {
        return number;
    }
    struct relay_hub *hub = calloc(1, sizeof *hub);
    uint32_t flags = arguments->flags | O_RDWR;
    struct file *file = hub ? file_create(vnode_unused_node(), S_IFCHR, flags) : NULL;
    if (!file) {
        free(hub);
        return -ENOMEM;
    }
    TAILQ_INIT(&hub->line);
    fifos_hub = arguments->takes_fifos ? hub : fifos_hub;
    file->hub = hub;
    file->waiters = &hub->waiters;
    file->operations = &hub_operations;
    descriptor_install(caller->process, number, file, flags);
    return number;
}

static int check_new(const struct file *hub_file, const struct vfs_relay *wanted)
{
    if (!hub_file || !hub_file->hub) {
        return -EBADF;
    }
    if ((!S_ISREG(wanted->mode) && !S_ISFIFO(wanted->mode) && !S_ISCHR(wanted->mode)) ||
        (wanted->flags & O_ACCMODE) == O_ACCMODE || wanted->owner >= RELAY_FIFO_OWNERS) {
        return -EINVAL;
    }
    struct relay named = {.owner = wanted->owner, .number = wanted->number};
    return RB_FIND(relays, &hub_file->hub->relays, &named) ? -EEXIST : 0;
}

int64_t serve_vfs_relay_open(struct caller *caller, const struct vfs_relay *wanted)
{
    const struct file *hub_file = descriptor_file(caller->process, wanted->descriptor);
    int error = check_new(hub_file, wanted);
    int number = error ? error : descriptor_reserve(caller->process, 0);
    if (number < 0) {
        return number;
    }
    struct relay *relay = calloc(1, sizeof *relay);
    struct file *file =
        relay ? file_create(vnode_unused_node(), wanted->mode, wanted->flags) : NULL;
    if (!file) {
        free(relay);
        return -ENOMEM;
    }
    relay->hub = hub_file->hub;
    relay->owner = wanted->owner;
    relay->number = wanted->number;
    relay->events = wanted->events & POLLED_EVENTS;
    RB_INSERT(relays, &relay->hub->relays, relay);
    relay_attach(file, relay);
    descriptor_install(caller->process, number, file, wanted->flags);
    file->vnode->nameless.mode = (uint16_t)(file->type | (wanted->mode & PERMISSION_BITS));
    return number;
}

bool relay_wants_fifo(const struct caller *caller, const struct file *file)
{
    return fifos_hub && mount_is_live(file->vnode->node.mount) &&
           access_is_root(&caller->process->credentials);
}

int relay_take_fifo(struct caller *caller, struct file *file, const struct entry *entry)
{
    struct relay *relay = calloc(1, sizeof *relay);
    uint8_t *name = malloc(FS_NAME_MAX);
    struct file *folder = relay && name ? file_create(entry->directory, S_IFDIR, O_RDONLY) : NULL;
    if (!folder) {
        free(relay);
        free(name);
        return -ENOMEM;
    }
    memcpy(name, entry->name.text, entry->name.length);
    relay->hub = fifos_hub;
    relay->folder = folder;
    do {
        relay->owner = RELAY_FIFO_OWNERS | fifos_opened++;
    } while (RB_INSERT(relays, &fifos_hub->relays, relay));
    relay_attach(file, relay);
    caller->wait.relay_lane = &relay->lanes[RELAY_OTHER];
    relay->lanes[RELAY_OTHER] = (struct relay_lane){
        .relay = relay,
        .state = LANE_UNSENT,
        .caller = caller,
        .call = {.kind = RELAY_OPEN,
                 .lane = RELAY_OTHER,
                 .flags = (file->flags & O_NONBLOCK) ? RELAY_NONBLOCKING : 0,
                 .value = file->flags & O_ACCMODE},
        .bytes = name,
        .sent = entry->name.length,
    };
    relay_announce(relay);
    return 0;
}
