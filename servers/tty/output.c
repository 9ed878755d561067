/*
 * Output is translated as it enters the queue. Programs may fill only half of it; the rest is for
 * the echo, which can't wait.
 */
#include "tty.h"

#include "lib/byte_queue.h"

#include <errno.h>

#define TAB_WIDTH     8
#define PROGRAM_SHARE (BYTE_QUEUE_SIZE / 2)
#define COPY_SIZE     2048U

static struct byte_queue queue;
static uint32_t column;
static bool is_stopped;

uint32_t output_column(void)
{
    return column;
}

uint32_t output_next_tab_stop(uint32_t from)
{
    return from + TAB_WIDTH - (from % TAB_WIDTH);
}

static void emit(uint8_t byte)
{
    byte_queue_add(&queue, byte);
    if (byte == '\r' || (byte == '\n' && (settings.c_oflag & ONLRET))) {
        column = 0;
    } else if (byte == '\t') {
        column = output_next_tab_stop(column);
    } else if (byte == '\b') {
        column -= column > 0;
    } else if (!is_control(byte) && !is_continuation(byte)) {
        column++;
    }
}

/* Adds at most TAB_WIDTH bytes. */
static void translate(uint8_t byte)
{
    tcflag_t flags = (settings.c_oflag & OPOST) ? settings.c_oflag : 0;
    if (byte == '\n' && (flags & ONLCR)) {
        emit('\r');
    } else if (byte == '\r' && (flags & ONOCR) && column == 0) {
        return;
    } else if (byte == '\r' && (flags & OCRNL)) {
        byte = '\n';
    } else if (byte == '\t' && (flags & TABDLY) == TAB3) {
        byte = ' ';
        while ((column + 1) % TAB_WIDTH != 0) {
            emit(byte);
        }
    }
    emit(byte);
}

void output_echo(uint8_t byte)
{
    if (byte_queue_room(&queue) >= TAB_WIDTH) {
        translate(byte);
    }
}

bool output_has_room(void)
{
    return !is_stopped && byte_queue_count(&queue) < PROGRAM_SHARE;
}

/* The screen, if there is one, shows whatever the UART takes. */
static int64_t write_to_uart(const uint8_t *bytes, uint32_t size)
{
    int64_t count = ask_character_write(ENDPOINT_UART, buffer_in(bytes, size));
    if (count > 0) {
        ask_character_write(ENDPOINT_CONSOLE, buffer_in(bytes, (size_t)count));
    }
    return count;
}

void output_send(void)
{
    while (!is_stopped && byte_queue_count(&queue) > 0) {
        int64_t count = write_to_uart(byte_queue_front(&queue),
                                      byte_queue_run(queue.taken, byte_queue_count(&queue)));
        if (count <= 0) {
            return;
        }
        queue.taken += (uint32_t)count;
    }
}

int64_t output_send_urgently(uint8_t byte)
{
    int64_t result = write_to_uart(&byte, 1);
    return result < 0 ? result : 0;
}

int64_t output_write(struct buffer bytes)
{
    uint8_t text[COPY_SIZE];
    uint32_t size = bytes.size < COPY_SIZE ? bytes.size : COPY_SIZE;
    int error = output_has_room() ? buffer_read(bytes, 0, text, size) : -EAGAIN;
    if (error) {
        return error;
    }
    uint32_t count = 0;
    while (count < size && output_has_room()) {
        translate(text[count++]);
    }
    output_send();
    return count;
}

void output_set_stopped(bool stopped)
{
    is_stopped = stopped;
}

void output_flush(void)
{
    queue.taken = queue.added;
}

int64_t output_drain(void)
{
    output_send();
    return byte_queue_count(&queue) > 0 ? -EAGAIN : ask_character_drain(ENDPOINT_UART);
}
