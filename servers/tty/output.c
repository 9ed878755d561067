/*
 * Output is translated as it enters the queue. Programs may fill only part of it; the rest is for
 * the echo, which can't wait.
 */
#include "tty.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#define TAB_WIDTH     8
#define CONSOLE_SHARE (OUTPUT_SIZE / 4) /* the UART is slow, and has a queue of its own */
#define PSEUDO_SHARE  (OUTPUT_SIZE / 4 * 3)
#define COPY_SIZE     4096U

static uint32_t queued_count(const struct terminal *terminal)
{
    return terminal->output.added - terminal->output.taken;
}

static uint8_t *place_of(const struct terminal *terminal, uint32_t counter)
{
    return &terminal->queues->output[counter % OUTPUT_SIZE];
}

uint32_t output_run(uint32_t counter, uint32_t count)
{
    return MIN(count, OUTPUT_SIZE - (counter % OUTPUT_SIZE));
}

uint32_t output_next_tab_stop(uint32_t column)
{
    return column + TAB_WIDTH - (column % TAB_WIDTH);
}

static void emit(struct terminal *terminal, uint8_t byte)
{
    struct output *output = &terminal->output;
    *place_of(terminal, output->added++) = byte;
    if (byte == '\r' || (byte == '\n' && (terminal->modes.settings.c_oflag & ONLRET))) {
        output->column = 0;
    } else if (byte == '\t') {
        output->column = output_next_tab_stop(output->column);
    } else if (byte == '\b') {
        output->column -= output->column > 0;
    } else if (!is_control(byte) && !is_continuation(terminal, byte)) {
        output->column++;
    }
}

/* Adds at most TAB_WIDTH bytes. */
static void translate(struct terminal *terminal, uint8_t byte)
{
    tcflag_t flags = terminal->modes.settings.c_oflag;
    flags = (flags & OPOST) ? flags : 0;
    if (byte == '\n' && (flags & ONLCR)) {
        emit(terminal, '\r');
    } else if (byte == '\r' && (flags & ONOCR) && terminal->output.column == 0) {
        return;
    } else if (byte == '\r' && (flags & OCRNL)) {
        byte = '\n';
    } else if (byte == '\t' && (flags & TABDLY) == TAB3) {
        byte = ' ';
        while ((terminal->output.column + 1) % TAB_WIDTH != 0) {
            emit(terminal, byte);
        }
    }
    emit(terminal, byte);
}

void output_echo(struct terminal *terminal, uint8_t byte)
{
    if (OUTPUT_SIZE - queued_count(terminal) >= TAB_WIDTH) {
        translate(terminal, byte);
    }
}

bool output_has_room(const struct terminal *terminal)
{
    return !terminal->output.is_stopped &&
           queued_count(terminal) < (is_console(terminal) ? CONSOLE_SHARE : PSEUDO_SHARE);
}

void output_send(struct terminal *terminal)
{
    struct output *output = &terminal->output;
    if (output->is_stopped) {
        return;
    }
    if (!is_console(terminal)) {
        output->sent = output->added;
    }
    while (output->sent != output->added) {
        int64_t count = console_write(place_of(terminal, output->sent),
                                      output_run(output->sent, output->added - output->sent));
        if (count <= 0) {
            return;
        }
        output->sent += (uint32_t)count;
        output->taken = output->sent;
    }
}

int64_t output_send_urgently(struct terminal *terminal, uint8_t byte)
{
    struct output *output = &terminal->output;
    if (is_console(terminal)) {
        int64_t result = console_write(&byte, 1);
        return result < 0 ? result : 0;
    }
    /* Like the echo, it is dropped if the master has let the whole queue fill. */
    if (queued_count(terminal) < OUTPUT_SIZE) {
        for (uint32_t i = output->added++; i != output->sent; i--) {
            *place_of(terminal, i) = *place_of(terminal, i - 1);
        }
        *place_of(terminal, output->sent++) = byte;
    }
    return 0;
}

int64_t output_write(struct terminal *terminal, struct buffer bytes)
{
    uint8_t text[COPY_SIZE];
    uint32_t size = MIN(bytes.size, COPY_SIZE);
    int error = output_has_room(terminal) ? buffer_read(bytes, 0, text, size) : -EAGAIN;
    if (error) {
        return error;
    }
    uint32_t count = 0;
    while (count < size && output_has_room(terminal)) {
        translate(terminal, text[count++]);
    }
    output_send(terminal);
    return count;
}

void output_set_stopped(struct terminal *terminal, bool stopped)
{
    if (terminal->output.is_stopped != stopped) {
        terminal->output.is_stopped = stopped;
        master_note(terminal, stopped ? TIOCPKT_STOP : TIOCPKT_START, TIOCPKT_STOP | TIOCPKT_START);
    }
}

void output_flush(struct terminal *terminal)
{
    terminal->output.added = terminal->output.sent;
    master_note(terminal, TIOCPKT_FLUSHWRITE, 0);
}

int64_t output_drain(struct terminal *terminal)
{
    if (!is_console(terminal)) {
        return 0;
    }
    output_send(terminal);
    return queued_count(terminal) > 0 ? -EAGAIN : console_drain();
}
