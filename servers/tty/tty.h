/*
 * The terminal. Bytes from the UART pass through editing.c into input.c's queue. Programs' output
 * and the echo pass through output.c. control.c keeps the settings.
 */
#ifndef SERVERS_TTY_TTY_H
#define SERVERS_TTY_TTY_H

#include "interfaces/protocols/tty.h"

#include <riffle/component.h>
#include <stdbool.h>
#include <termios.h>

/* control.c */
extern struct termios settings;
int64_t control_request(const struct character_control *request, struct buffer argument);
void control_set_foreground(const struct tty_foreground *wanted);
int control_save(const struct buffer buffers[2]);
int control_restore(const struct buffer buffers[2]);

/*
 * pm's queue may be full, and a signal then waits here until pm notifies. So before whatever may
 * raise another, control_can_signal must have returned true.
 */
void control_signal_foreground(int signal);
bool control_can_signal(void);

static inline bool is_local_set(tcflag_t flag)
{
    return (settings.c_lflag & flag) != 0;
}

/* editing.c */
void editing_receive(uint8_t byte);

/* input.c. The open line is the one being edited, which can't be read yet. */
enum input_mark {
    MARK_NONE,
    MARK_END_OF_LINE,
    MARK_END_OF_FILE, /* ends a line, but is not itself read */
};

uint32_t input_room(void);
void input_add(uint8_t byte, enum input_mark mark);
uint32_t input_line_length(void);
uint8_t input_line_byte(uint32_t index);
void input_shorten_line(uint32_t length);
void input_close_line(void);
void input_flush(void);
uint32_t input_available(void);
bool input_is_ready(void);
int64_t input_read(const struct character_read *request, struct buffer bytes);

/* output.c */
int64_t output_write(struct buffer bytes);
void output_echo(uint8_t byte);
uint32_t output_column(void);
uint32_t output_next_tab_stop(uint32_t column);
bool output_has_room(void);
void output_set_stopped(bool stopped);
void output_flush(void);

/* Passes to the UART as much as it takes. */
void output_send(void);

/* Zero once everything has left the UART, and -EAGAIN until then. */
int64_t output_drain(void);

/* Sends one byte ahead of the queue, even while output is stopped. */
int64_t output_send_urgently(uint8_t byte);

#define DELETE 0x7f

static inline bool is_control(uint8_t byte)
{
    return byte < ' ' || byte == DELETE;
}

/* The later bytes of a UTF-8 character, which take no column of their own. */
static inline bool is_continuation(uint8_t byte)
{
    const uint8_t top_bits = 0xc0;
    const uint8_t continuation = 0x80;
    return (settings.c_iflag & IUTF8) && (byte & top_bits) == continuation;
}

#endif
