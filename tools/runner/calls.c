/*
 * Makes the guest's calls on the host's descriptors. A read or a write is made only once poll
 * allows it, so the runner stays free for signals and for other calls. It never sets O_NONBLOCK,
 * which others who share the file would see.
 */
#include "tools/runner/runner.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define WATCHDOG_NS      10000000
#define NS_A_SECOND      1000000000
#define NS_A_MILLISECOND 1000000
#define MS_A_TENTH       100
#define ENDING_EVENTS    (POLLERR | POLLHUP)

static const short awaited[RELAY_OTHER] = {[RELAY_READING] = POLLIN, [RELAY_WRITING] = POLLOUT};

static timer_t watchdog;
static struct __attribute__((packed)) {
    struct relay_record record;
    uint8_t bytes[RELAY_BYTES];
} outgoing;

static void on_watchdog(int number)
{
    (void)number;
}

void start_watchdog(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    sigaction(WATCHDOG_SIGNAL, &(struct sigaction){.sa_handler = on_watchdog}, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &watchdog) != 0) {
        fail(STATUS_CANNOT_START, strerror(errno));
    }
}

static void set_watchdog(long period_ns)
{
    struct timespec period = {.tv_nsec = period_ns};
    timer_settime(watchdog, 0, &(struct itimerspec){.it_interval = period, .it_value = period},
                  NULL);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)(((uint64_t)time.tv_sec * NS_A_SECOND) + (uint64_t)time.tv_nsec);
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds(now) / NS_A_MILLISECOND;
}

uint16_t events_now(int descriptor)
{
    struct pollfd slot = {.fd = descriptor, .events = POLLIN | POLLOUT};
    return poll(&slot, 1, 0) > 0 ? (uint16_t)slot.revents : 0;
}

/* Takes the signal that came with a call's error, if one did. */
static bool take_signal(int error)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, error == EPIPE ? SIGPIPE : SIGXFSZ);
    return (error == EPIPE || error == EFBIG) &&
           sigtimedwait(&set, NULL, &(struct timespec){.tv_sec = 0}) > 0;
}

/* A negative result stands for errno. `size` bytes are in `outgoing` already. */
static void answer(struct file *file, const struct relay_record *call, int64_t result, size_t size)
{
    int error = errno;
    file->events = events_now(file->descriptor);
    outgoing.record = (struct relay_record){
        .number = call->number,
        .kind = RELAY_ANSWER,
        .lane = call->lane,
        .flags = result < 0 && take_signal(error) ? RELAY_SIGNALLED : 0,
        .events = file->events,
        .value = result < 0 ? relay_error_code(error) : result,
    };
    send_message(HOSTED_RELAY, 0, &outgoing, sizeof outgoing.record + (result < 0 ? 0 : size));
}

static ssize_t transfer(const struct file *file, const struct waiting_call *call)
{
    int descriptor = file->descriptor;
    off_t position = call->record.position;
    bool is_positioned = call->record.flags & RELAY_POSITIONED;
    if (call->record.lane == RELAY_WRITING) {
        return is_positioned ? pwrite(descriptor, call->bytes, call->size, position)
                             : write(descriptor, call->bytes, call->size);
    }
    size_t size = MIN((uint64_t)call->record.value, RELAY_BYTES);
    return is_positioned ? pread(descriptor, outgoing.bytes, size, position)
                         : read(descriptor, outgoing.bytes, size);
}

static void finish(struct file *file, unsigned lane, ssize_t result)
{
    struct waiting_call *call = file->waiting[lane];
    answer(file, &call->record, result, lane == RELAY_READING ? (size_t)result : 0);
    file->waiting[lane] = NULL;
    free(call);
}

static void try_transfer(struct file *file, unsigned lane, unsigned events)
{
    const struct waiting_call *call = file->waiting[lane];
    if (events & (awaited[lane] | ENDING_EVENTS | POLLNVAL)) {
        /* Another reader may have been quicker, or a pipe may have room for only a part. */
        set_watchdog(WATCHDOG_NS);
        ssize_t result = transfer(file, call);
        set_watchdog(0);
        if (result >= 0 || (errno != EINTR && errno != EAGAIN)) {
            finish(file, lane, result);
            return;
        }
    }
    if (call->record.flags & RELAY_NONBLOCKING) {
        errno = EAGAIN;
        finish(file, lane, -1);
    } else if (call->deadline_ms && call->deadline_ms <= now_ms()) {
        finish(file, lane, 0);
    }
}

/* With VMIN zero, a terminal's read ends after VTIME, and poll would not tell. */
static int64_t read_deadline_ms(const struct file *file)
{
    struct termios settings;
    if (!S_ISCHR(file->description.mode) || tcgetattr(file->descriptor, &settings) != 0 ||
        (settings.c_lflag & ICANON) || settings.c_cc[VMIN] != 0) {
        return 0;
    }
    return now_ms() + (settings.c_cc[VTIME] * MS_A_TENTH);
}

static void follow_appending(struct file *file, const struct relay_record *call)
{
    if ((call->flags ^ file->description.flags) & RELAY_APPENDING) {
        int flags = fcntl(file->descriptor, F_GETFL) & ~O_APPEND;
        fcntl(file->descriptor, F_SETFL, flags | ((call->flags & RELAY_APPENDING) ? O_APPEND : 0));
        file->description.flags ^= RELAY_APPENDING;
    }
}

static void begin_transfer(struct file *file, const struct relay_record *record,
                           const uint8_t *bytes, size_t size)
{
    unsigned lane = record->kind == RELAY_READ ? RELAY_READING : RELAY_WRITING;
    if (record->lane != lane || file->waiting[lane]) {
        fail(STATUS_SYSTEM_FAILED, "the guest made a call out of turn");
    }
    struct waiting_call *call = file->waiting[lane] = allocate(NULL, sizeof *call + size);
    call->record = *record;
    call->deadline_ms = lane == RELAY_READING ? read_deadline_ms(file) : 0;
    call->size = size;
    memcpy(call->bytes, bytes, size);
    follow_appending(file, record);
    try_transfer(file, lane, events_now(file->descriptor));
}

static void tell_status(struct file *file, const struct relay_record *call)
{
    struct stat status = {.st_mode = 0};
    int result = fstat(file->descriptor, &status);
    struct relay_status told = {.size = (uint64_t)status.st_size,
                                .sectors = (uint64_t)status.st_blocks,
                                .access_ns = nanoseconds(status.st_atim),
                                .modify_ns = nanoseconds(status.st_mtim),
                                .change_ns = nanoseconds(status.st_ctim),
                                .mode = status.st_mode,
                                .links = (uint32_t)status.st_nlink};
    memcpy(outgoing.bytes, &told, sizeof told);
    answer(file, call, result, sizeof told);
}

static void control(struct file *file, const struct relay_record *call, const uint8_t *bytes,
                    size_t size)
{
    unsigned long command = (unsigned long)call->value;
    struct relay_argument shape = relay_argument_of(command);
    int result = -1;
    errno = ENOTTY;
    if (shape.is_relayed && size == shape.sent) {
        memcpy(outgoing.bytes, bytes, size);
        result = shape.sent || shape.received
                     ? ioctl(file->descriptor, command, outgoing.bytes)
                     : ioctl(file->descriptor, command, (int)call->position);
    }
    answer(file, call, result, shape.received);
}

/* While it waits for a partner, all that the guest can say is that it has given up. */
static void open_fifo(struct file *file, const struct relay_record *call)
{
    if (!file->awaits_opening) {
        fail(STATUS_SYSTEM_FAILED, "the guest made a call out of turn");
    }
    file->awaits_opening = false;
    char path[sizeof "/proc/self/fd/2147483647"];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file->descriptor);
    int flags =
        (int)(call->value & O_ACCMODE) | ((call->flags & RELAY_NONBLOCKING) ? O_NONBLOCK : 0);
    int opened = -1;
    set_watchdog(WATCHDOG_NS);
    do {
        opened = open(path, flags);
    } while (opened < 0 && errno == EINTR && !has_message());
    set_watchdog(0);
    if (opened >= 0) {
        close(file->descriptor);
        file->descriptor = opened;
    }
    answer(file, call, opened < 0 ? -1 : 0, 0);
}

static void close_file(struct file *file)
{
    close(file->descriptor);
    for (unsigned lane = 0; lane < RELAY_OTHER; lane++) {
        free(file->waiting[lane]);
    }
    *file = (struct file){.descriptor = -1};
}

void take_call(struct file *file, const struct relay_record *call, const uint8_t *bytes,
               size_t size)
{
    switch (call->kind) {
    case RELAY_READ:
    case RELAY_WRITE:
        begin_transfer(file, call, bytes, size);
        break;
    case RELAY_SEEK:
        answer(file, call, lseek(file->descriptor, call->position, (int)call->value), 0);
        break;
    case RELAY_STATUS:
        tell_status(file, call);
        break;
    case RELAY_TRUNCATE:
        answer(file, call, ftruncate(file->descriptor, call->position), 0);
        break;
    case RELAY_SYNC:
        answer(file, call, fsync(file->descriptor), 0);
        break;
    case RELAY_CONTROL:
        control(file, call, bytes, size);
        break;
    case RELAY_OPEN:
        open_fifo(file, call);
        break;
    case RELAY_CANCEL:
        if (call->lane < RELAY_OTHER && file->waiting[call->lane]) {
            errno = EINTR;
            finish(file, call->lane, -1);
        }
        break;
    case RELAY_CLOSED:
        close_file(file);
        break;
    default:
        fail(STATUS_SYSTEM_FAILED, "the guest made an unknown call");
    }
}

struct pollfd file_watch(const struct file *file, int *timeout_ms)
{
    /* The guest hears of each event once. poll would report an ending again and again. */
    short events = (short)((POLLIN | POLLOUT) & ~file->events);
    bool is_watched = !(file->events & (ENDING_EVENTS | POLLNVAL));
    for (unsigned lane = 0; lane < RELAY_OTHER; lane++) {
        const struct waiting_call *call = file->waiting[lane];
        is_watched |= call != NULL;
        events |= call ? awaited[lane] : 0;
        if (call && call->deadline_ms) {
            int left_ms = (int)MAX(call->deadline_ms - now_ms(), 0);
            *timeout_ms = *timeout_ms < 0 ? left_ms : MIN(*timeout_ms, left_ms);
        }
    }
    return (struct pollfd){.fd = is_watched ? file->descriptor : -1, .events = events};
}

void file_attend(struct file *file, uint32_t number, short events)
{
    for (unsigned lane = 0; lane < RELAY_OTHER; lane++) {
        if (file->waiting[lane]) {
            try_transfer(file, lane, (unsigned)events);
        }
    }
    uint16_t current = (events & ~file->events) ? events_now(file->descriptor) : 0;
    if (current & ~file->events) {
        file->events = current;
        struct relay_record news = {.number = number, .kind = RELAY_EVENTS, .events = current};
        send_message(HOSTED_RELAY, 0, &news, sizeof news);
    }
}
