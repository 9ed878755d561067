/*
 * The queue of input: first what can be read, then the open line. Outside canonical mode the open
 * line is empty. A line that fills the whole queue is closed as it is, so that no byte is lost.
 */
#include "tty.h"

#include <errno.h>
#include <sys/ioctl.h>

#define NS_PER_TENTH 100000000ULL

static uint32_t readable_count(const struct terminal *terminal)
{
    return terminal->input.closed - terminal->input.taken;
}

uint32_t input_room(const struct terminal *terminal)
{
    return INPUT_SIZE - (terminal->input.added - terminal->input.taken);
}

void input_add(struct terminal *terminal, uint8_t byte, enum input_mark mark)
{
    uint32_t place = terminal->input.added++ % INPUT_SIZE;
    terminal->queues->input[place] = byte;
    terminal->queues->marks[place] = (uint8_t)mark;
    bool is_canonical = is_local_set(terminal, ICANON);
    if (mark != MARK_NONE || !is_canonical || input_line_length(terminal) == INPUT_SIZE) {
        input_close_line(terminal);
    }
    /* Once there are enough for any read, no time limit matters. */
    if (!is_canonical && key_of(terminal, VTIME) > 0 && readable_count(terminal) <= UINT8_MAX) {
        terminal->input.last_byte_ns = kernel_clock();
    }
}

uint32_t input_line_length(const struct terminal *terminal)
{
    return terminal->input.added - terminal->input.closed;
}

uint8_t input_line_byte(const struct terminal *terminal, uint32_t index)
{
    return terminal->queues->input[(terminal->input.closed + index) % INPUT_SIZE];
}

void input_shorten_line(struct terminal *terminal, uint32_t length)
{
    terminal->input.added = terminal->input.closed + length;
}

void input_close_line(struct terminal *terminal)
{
    terminal->input.closed = terminal->input.added;
}

void input_flush(struct terminal *terminal)
{
    input_close_line(terminal);
    terminal->input.taken = terminal->input.added;
    master_note(terminal, TIOCPKT_FLUSHREAD, 0);
}

uint32_t input_available(const struct terminal *terminal)
{
    uint32_t count = 0;
    for (uint32_t i = terminal->input.taken; i != terminal->input.closed; i++) {
        count += terminal->queues->marks[i % INPUT_SIZE] != MARK_END_OF_FILE;
    }
    return count;
}

bool input_is_ready(const struct terminal *terminal)
{
    uint32_t minimum = key_of(terminal, VMIN);
    bool needs_minimum =
        !is_local_set(terminal, ICANON) && key_of(terminal, VTIME) == 0 && minimum > 0;
    return readable_count(terminal) >= (needs_minimum ? minimum : 1U);
}

/* Whether a read outside canonical mode ends now. */
static bool is_raw_read_over(const struct terminal *terminal, const struct tty_read *request,
                             uint32_t size, uint64_t *deadline_ns)
{
    uint32_t count = readable_count(terminal);
    uint32_t minimum = key_of(terminal, VMIN);
    uint64_t timeout_ns = key_of(terminal, VTIME) * NS_PER_TENTH;
    if (count > 0 && (count >= minimum || count >= size || request->is_nonblocking)) {
        return true;
    }
    if (minimum > 0 && (timeout_ns == 0 || count == 0)) {
        return false;
    }
    uint64_t last_byte_ns = terminal->input.last_byte_ns;
    bool counts_from_byte = minimum > 0 && last_byte_ns > request->started_ns;
    *deadline_ns = (counts_from_byte ? last_byte_ns : request->started_ns) + timeout_ns;
    return kernel_clock() >= *deadline_ns;
}

int64_t input_read(struct terminal *terminal, const struct tty_read *request, struct buffer to,
                   uint64_t *deadline_ns)
{
    bool is_canonical = is_local_set(terminal, ICANON);
    if (is_canonical ? readable_count(terminal) == 0
                     : !is_raw_read_over(terminal, request, to.size, deadline_ns)) {
        return -EAGAIN;
    }
    uint8_t text[INPUT_SIZE];
    uint32_t count = 0;
    uint32_t next = terminal->input.taken;
    for (bool is_over = false; next != terminal->input.closed && !is_over; next++) {
        enum input_mark mark = terminal->queues->marks[next % INPUT_SIZE];
        if (mark == MARK_END_OF_FILE && is_canonical) {
            is_over = true;
        } else if (count == to.size) {
            break;
        } else {
            text[count++] = terminal->queues->input[next % INPUT_SIZE];
            is_over = is_canonical && mark == MARK_END_OF_LINE;
        }
    }
    int error = count > 0 ? buffer_write(to, 0, text, count) : 0;
    if (error) {
        return error;
    }
    terminal->input.taken = next;
    return count;
}
