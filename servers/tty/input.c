/*
 * The queue of input: first what can be read, then the open line. Outside canonical mode the open
 * line is empty. A line that fills the whole queue is closed as it is, so that no byte is lost.
 */
#include "tty.h"

#include <errno.h>

#define INPUT_SIZE   4096U /* a power of two */
#define NS_PER_TENTH 100000000ULL

static uint8_t bytes[INPUT_SIZE];
static uint8_t marks[INPUT_SIZE];
static uint32_t taken, closed, added; /* counters, in this order */
static uint64_t last_input_ns;

uint32_t input_room(void)
{
    return INPUT_SIZE - (added - taken);
}

void input_add(uint8_t byte, enum input_mark mark)
{
    bytes[added % INPUT_SIZE] = byte;
    marks[added % INPUT_SIZE] = (uint8_t)mark;
    added++;
    if (mark != MARK_NONE || !is_local_set(ICANON) || input_line_length() == INPUT_SIZE) {
        input_close_line();
    }
    if (!is_local_set(ICANON) && settings.c_cc[VTIME] > 0) {
        last_input_ns = kernel_clock();
    }
}

uint32_t input_line_length(void)
{
    return added - closed;
}

uint8_t input_line_byte(uint32_t index)
{
    return bytes[(closed + index) % INPUT_SIZE];
}

void input_shorten_line(uint32_t length)
{
    added = closed + length;
}

void input_close_line(void)
{
    closed = added;
}

void input_flush(void)
{
    taken = added;
    closed = added;
}

uint32_t input_available(void)
{
    uint32_t count = 0;
    for (uint32_t i = taken; i != closed; i++) {
        count += marks[i % INPUT_SIZE] != MARK_END_OF_FILE;
    }
    return count;
}

bool input_is_ready(void)
{
    bool needs_minimum =
        !is_local_set(ICANON) && settings.c_cc[VTIME] == 0 && settings.c_cc[VMIN] > 0;
    return closed - taken >= (needs_minimum ? settings.c_cc[VMIN] : 1U);
}

/* Whether a read outside canonical mode ends now. If only time can end it, sets the timer. */
static bool is_raw_read_over(const struct character_read *request, uint32_t size)
{
    uint32_t count = closed - taken;
    uint32_t minimum = settings.c_cc[VMIN];
    uint64_t timeout_ns = settings.c_cc[VTIME] * NS_PER_TENTH;
    if (count > 0 && (count >= minimum || count >= size || request->is_nonblocking)) {
        return true;
    }
    if (minimum > 0 && (timeout_ns == 0 || count == 0)) {
        return false;
    }
    bool counts_from_byte = minimum > 0 && last_input_ns > request->started_ns;
    uint64_t deadline_ns = (counts_from_byte ? last_input_ns : request->started_ns) + timeout_ns;
    if (kernel_clock() >= deadline_ns) {
        return true;
    }
    kernel_timer_set(deadline_ns);
    return false;
}

int64_t input_read(const struct character_read *request, struct buffer to)
{
    bool is_canonical = is_local_set(ICANON);
    if (is_canonical ? taken == closed : !is_raw_read_over(request, to.size)) {
        return -EAGAIN;
    }
    uint8_t text[INPUT_SIZE];
    uint32_t count = 0;
    uint32_t next = taken;
    for (bool is_over = false; next != closed && !is_over; next++) {
        enum input_mark mark = marks[next % INPUT_SIZE];
        if (mark == MARK_END_OF_FILE && is_canonical) {
            is_over = true;
        } else if (count == to.size) {
            break;
        } else {
            text[count++] = bytes[next % INPUT_SIZE];
            is_over = is_canonical && mark == MARK_END_OF_LINE;
        }
    }
    int error = count > 0 ? buffer_write(to, 0, text, count) : 0;
    if (error) {
        return error;
    }
    taken = next;
    return count;
}
