/* A pseudo-terminal's master: what it writes is typed, and what it reads is the output. */
#include "tty.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>

/* In bytes that editing looks at. One key may make it go through the whole line. */
#define WORK_A_WRITE (2 * INPUT_SIZE)

static uint32_t readable_count(const struct terminal *terminal)
{
    return terminal->output.sent - terminal->output.taken;
}

static bool may_type(const struct terminal *terminal)
{
    return input_room(terminal) > 0 && !terminal->is_master_stopped;
}

unsigned master_events(const struct terminal *terminal)
{
    return (terminal->news ? POLLIN | POLLPRI : 0) | (readable_count(terminal) > 0 ? POLLIN : 0) |
           (may_type(terminal) ? POLLOUT : 0);
}

void master_note(struct terminal *terminal, uint8_t event, uint8_t cancelled)
{
    if (terminal->modes.sends_packets) {
        terminal->news = (terminal->news & ~cancelled) | event;
    }
}

static int64_t read_news(struct terminal *terminal, struct buffer to)
{
    int error = buffer_write(to, 0, &terminal->news, 1);
    if (error) {
        return error;
    }
    terminal->news = 0;
    return 1;
}

int64_t master_read(struct terminal *terminal, struct buffer to)
{
    if (terminal->news) {
        return read_news(terminal, to);
    }
    if (readable_count(terminal) == 0) {
        return -EAGAIN;
    }
    uint32_t header = terminal->modes.sends_packets ? 1 : 0;
    int error = header ? buffer_write(to, 0, &(uint8_t){TIOCPKT_DATA}, header) : 0;
    uint32_t count = error ? 0 : MIN(readable_count(terminal), to.size - header);
    for (uint32_t done = 0; !error && done < count;) {
        uint32_t next = terminal->output.taken + done;
        uint32_t run = output_run(next, count - done);
        error = buffer_write(to, header + done, &terminal->queues->output[next % OUTPUT_SIZE], run);
        done += run;
    }
    if (error) {
        return error;
    }
    terminal->output.taken += count;
    return header + count;
}

static int64_t type(struct terminal *terminal, const uint8_t *text, uint32_t size)
{
    uint32_t count = 0;
    for (uint32_t work = 0; count < size && work < WORK_A_WRITE && signals_have_room(); count++) {
        work += editing_receive(terminal, text[count]);
    }
    output_send(terminal);
    return count > 0 ? (int64_t)count : TTY_MUST_PAUSE;
}

int64_t master_write(struct terminal *terminal, struct buffer bytes)
{
    uint8_t text[INPUT_SIZE];
    uint32_t size = MIN(bytes.size, input_room(terminal));
    int error = may_type(terminal) ? buffer_read(bytes, 0, text, size) : -EAGAIN;
    return error ? error : type(terminal, text, size);
}

static int set_packets(struct terminal *terminal, struct buffer argument)
{
    int is_on = 0;
    int error = buffer_read(argument, 0, &is_on, sizeof is_on);
    if (!error) {
        terminal->modes.sends_packets = is_on != 0;
        terminal->news = is_on ? terminal->news : 0;
    }
    return error;
}

/* What the master wrote is the slave's at once, so only what it could read is left to discard. */
static int flush(struct terminal *terminal, int64_t queues)
{
    if (queues == TCIFLUSH || queues == TCIOFLUSH) {
        terminal->output.taken = terminal->output.sent;
        return 0;
    }
    return queues == TCOFLUSH ? 0 : -EINVAL;
}

static int64_t control_flow(struct terminal *terminal, int64_t action)
{
    if (action == TCOOFF || action == TCOON) {
        terminal->is_master_stopped = action == TCOOFF;
        return 0;
    }
    if (action != TCIOFF && action != TCION) {
        return -EINVAL;
    }
    uint8_t key = action == TCIOFF ? CONTROL('S') : CONTROL('Q');
    int64_t result = input_room(terminal) > 0 ? type(terminal, &key, 1) : 0;
    return result < 0 ? result : 0;
}

/* The settings and the window are the slave's, but the queues are seen from the other end. */
int64_t master_control(struct terminal *terminal, const struct tty_control *request,
                       struct buffer argument)
{
    switch (request->request) {
    case TIOCPKT:
        return set_packets(terminal, argument);
    case TCFLSH:
        return flush(terminal, request->value);
    case TCXONC:
        return control_flow(terminal, request->value);
    case FIONREAD:
        return control_report(readable_count(terminal), argument);
    case TIOCOUTQ:
        return control_report(0, argument);
    default:
        return control_request(terminal, request, argument);
    }
}
