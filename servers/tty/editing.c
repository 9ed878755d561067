/* What each byte from the keyboard does. None adds more than one byte to the queue of input. */
#include "tty.h"

#include <signal.h>

#define CONTROL_BIT 0x40 /* Ctrl-C is 'C' without it */
#define SEVEN_BITS  0x7f
#define DISABLED    0

static bool is_key(const struct terminal *terminal, uint8_t byte, unsigned key)
{
    return byte == key_of(terminal, key) && byte != DISABLED;
}

static bool is_extended_key(const struct terminal *terminal, uint8_t byte, unsigned key)
{
    return is_local_set(terminal, IEXTEN) && is_key(terminal, byte, key);
}

static bool echoes_as_caret(const struct terminal *terminal, uint8_t byte)
{
    return is_local_set(terminal, ECHOCTL) && is_control(byte) && byte != '\t' && byte != '\n';
}

static void echo(struct terminal *terminal, uint8_t byte)
{
    if (!is_local_set(terminal, ECHO)) {
        return;
    }
    if (echoes_as_caret(terminal, byte)) {
        output_echo(terminal, '^');
        byte ^= CONTROL_BIT;
    }
    output_echo(terminal, byte);
}

static void add(struct terminal *terminal, uint8_t byte, enum input_mark mark)
{
    if (input_line_length(terminal) == 0) {
        terminal->input.line_column = terminal->output.column;
    }
    if (byte == '\n' && is_local_set(terminal, ECHONL) && is_local_set(terminal, ICANON)) {
        output_echo(terminal, byte);
    } else {
        echo(terminal, byte);
    }
    input_add(terminal, byte, mark);
}

/* The column that the echo of the open line has reached. */
static uint32_t end_column(const struct terminal *terminal)
{
    uint32_t column = terminal->input.line_column;
    for (uint32_t i = 0; i < input_line_length(terminal); i++) {
        uint8_t byte = input_line_byte(terminal, i);
        if (byte == '\t') {
            column = output_next_tab_stop(column);
        } else if (echoes_as_caret(terminal, byte)) {
            column += 2;
        } else if (!is_control(byte) && !is_continuation(terminal, byte)) {
            column++;
        }
    }
    return column;
}

/* Cuts the open line to `length`. Rubs the rest out, or else echoes the key that asked. */
static void erase(struct terminal *terminal, uint32_t length, uint8_t key, bool rubs_out)
{
    if (input_line_length(terminal) == 0) {
        return;
    }
    uint32_t old_end = end_column(terminal);
    input_shorten_line(terminal, length);
    if (!rubs_out) {
        echo(terminal, key);
        if (is_key(terminal, key, VKILL) && is_local_set(terminal, ECHOK)) {
            echo(terminal, '\n');
        }
        return;
    }
    for (uint32_t column = end_column(terminal); column < old_end && is_local_set(terminal, ECHO);
         column++) {
        output_echo(terminal, '\b');
        output_echo(terminal, ' ');
        output_echo(terminal, '\b');
    }
}

static uint32_t start_of_last_character(const struct terminal *terminal)
{
    uint32_t start = input_line_length(terminal) > 0 ? input_line_length(terminal) - 1 : 0;
    while (start > 0 && is_continuation(terminal, input_line_byte(terminal, start))) {
        start--;
    }
    return start;
}

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static uint32_t start_of_last_word(const struct terminal *terminal)
{
    uint32_t length = input_line_length(terminal);
    while (length > 0 && is_blank(input_line_byte(terminal, length - 1))) {
        length--;
    }
    while (length > 0 && !is_blank(input_line_byte(terminal, length - 1))) {
        length--;
    }
    return length;
}

static void reprint(struct terminal *terminal, uint8_t key)
{
    echo(terminal, key);
    echo(terminal, '\n');
    terminal->input.line_column = terminal->output.column;
    for (uint32_t i = 0; i < input_line_length(terminal); i++) {
        echo(terminal, input_line_byte(terminal, i));
    }
}

static void edit(struct terminal *terminal, uint8_t byte)
{
    if (is_key(terminal, byte, VERASE)) {
        erase(terminal, start_of_last_character(terminal), byte, is_local_set(terminal, ECHOE));
    } else if (is_extended_key(terminal, byte, VWERASE)) {
        erase(terminal, start_of_last_word(terminal), byte, true);
    } else if (is_key(terminal, byte, VKILL)) {
        erase(terminal, 0, byte, is_local_set(terminal, ECHOKE) && is_local_set(terminal, ECHOE));
    } else if (is_extended_key(terminal, byte, VLNEXT)) {
        terminal->input.is_quoted = true;
    } else if (is_extended_key(terminal, byte, VREPRINT)) {
        reprint(terminal, byte);
    } else if (is_key(terminal, byte, VEOF)) {
        input_add(terminal, byte, MARK_END_OF_FILE);
    } else if (byte == '\n' || is_key(terminal, byte, VEOL) ||
               is_extended_key(terminal, byte, VEOL2)) {
        add(terminal, byte, MARK_END_OF_LINE);
    } else {
        add(terminal, byte, MARK_NONE);
    }
}

static bool handle_flow_key(struct terminal *terminal, uint8_t byte)
{
    if (!is_input_set(terminal, IXON)) {
        return false;
    }
    bool is_flow_key = is_key(terminal, byte, VSTART) || is_key(terminal, byte, VSTOP);
    if (is_flow_key || is_input_set(terminal, IXANY)) {
        output_set_stopped(terminal, is_key(terminal, byte, VSTOP));
    }
    return is_flow_key;
}

static int signal_of(const struct terminal *terminal, uint8_t byte)
{
    if (is_key(terminal, byte, VINTR)) {
        return SIGINT;
    }
    if (is_key(terminal, byte, VQUIT)) {
        return SIGQUIT;
    }
    return is_key(terminal, byte, VSUSP) ? SIGTSTP : 0;
}

static bool handle_signal_key(struct terminal *terminal, uint8_t byte)
{
    int signal = is_local_set(terminal, ISIG) ? signal_of(terminal, byte) : 0;
    if (signal == 0) {
        return false;
    }
    if (!is_local_set(terminal, NOFLSH)) {
        input_flush(terminal);
        output_flush(terminal);
    }
    if (is_input_set(terminal, IXON)) {
        output_set_stopped(terminal, false);
    }
    echo(terminal, byte);
    signals_raise(terminal, signal);
    return true;
}

static void receive(struct terminal *terminal, uint8_t byte)
{
    tcflag_t flags = terminal->modes.settings.c_iflag;
    if (flags & ISTRIP) {
        byte &= SEVEN_BITS;
    }
    if (terminal->input.is_quoted) {
        terminal->input.is_quoted = false;
        add(terminal, byte, MARK_NONE);
        return;
    }
    if (handle_flow_key(terminal, byte) || handle_signal_key(terminal, byte) ||
        (byte == '\r' && (flags & IGNCR))) {
        return;
    }
    if (byte == '\r' && (flags & ICRNL)) {
        byte = '\n';
    } else if (byte == '\n' && (flags & INLCR)) {
        byte = '\r';
    }
    if (is_local_set(terminal, ICANON)) {
        edit(terminal, byte);
    } else {
        /* Marked, so that what is typed ahead still comes in lines once the mode changes back. */
        add(terminal, byte, byte == '\n' ? MARK_END_OF_LINE : MARK_NONE);
    }
}

uint32_t editing_receive(struct terminal *terminal, uint8_t byte)
{
    uint32_t length = input_line_length(terminal);
    receive(terminal, byte);
    /* Whatever doesn't lengthen the open line may have gone through all of it. */
    return input_line_length(terminal) > length ? 1 : length + 1;
}
