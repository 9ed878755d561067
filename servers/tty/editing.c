/* What each byte from the keyboard does. None adds more than one byte to the queue of input. */
#include "tty.h"

#include <signal.h>

#define CONTROL_BIT 0x40 /* Ctrl-C is 'C' without it */
#define SEVEN_BITS  0x7f
#define DISABLED    0

static bool is_quoted;       /* the last byte was VLNEXT */
static uint32_t line_column; /* where the echo of the open line starts */

static bool is_key(uint8_t byte, unsigned key)
{
    return byte == settings.c_cc[key] && byte != DISABLED;
}

static bool is_extended_key(uint8_t byte, unsigned key)
{
    return is_local_set(IEXTEN) && is_key(byte, key);
}

static bool echoes_as_caret(uint8_t byte)
{
    return is_local_set(ECHOCTL) && is_control(byte) && byte != '\t' && byte != '\n';
}

static void echo(uint8_t byte)
{
    if (!is_local_set(ECHO)) {
        return;
    }
    if (echoes_as_caret(byte)) {
        output_echo('^');
        byte ^= CONTROL_BIT;
    }
    output_echo(byte);
}

static void add(uint8_t byte, enum input_mark mark)
{
    if (input_line_length() == 0) {
        line_column = output_column();
    }
    if (byte == '\n' && is_local_set(ECHONL) && is_local_set(ICANON)) {
        output_echo(byte);
    } else {
        echo(byte);
    }
    input_add(byte, mark);
}

/* The column that the echo of the open line has reached. */
static uint32_t end_column(void)
{
    uint32_t column = line_column;
    for (uint32_t i = 0; i < input_line_length(); i++) {
        uint8_t byte = input_line_byte(i);
        if (byte == '\t') {
            column = output_next_tab_stop(column);
        } else if (echoes_as_caret(byte)) {
            column += 2;
        } else if (!is_control(byte) && !is_continuation(byte)) {
            column++;
        }
    }
    return column;
}

/* Cuts the open line to `length`. Rubs the rest out, or else echoes the key that asked. */
static void erase(uint32_t length, uint8_t key, bool rubs_out)
{
    if (input_line_length() == 0) {
        return;
    }
    uint32_t old_end = end_column();
    input_shorten_line(length);
    if (!rubs_out) {
        echo(key);
        if (is_key(key, VKILL) && is_local_set(ECHOK)) {
            echo('\n');
        }
        return;
    }
    for (uint32_t column = end_column(); column < old_end && is_local_set(ECHO); column++) {
        output_echo('\b');
        output_echo(' ');
        output_echo('\b');
    }
}

static uint32_t start_of_last_character(void)
{
    uint32_t start = input_line_length() > 0 ? input_line_length() - 1 : 0;
    while (start > 0 && is_continuation(input_line_byte(start))) {
        start--;
    }
    return start;
}

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static uint32_t start_of_last_word(void)
{
    uint32_t length = input_line_length();
    while (length > 0 && is_blank(input_line_byte(length - 1))) {
        length--;
    }
    while (length > 0 && !is_blank(input_line_byte(length - 1))) {
        length--;
    }
    return length;
}

static void reprint(uint8_t key)
{
    echo(key);
    echo('\n');
    line_column = output_column();
    for (uint32_t i = 0; i < input_line_length(); i++) {
        echo(input_line_byte(i));
    }
}

static void edit(uint8_t byte)
{
    if (is_key(byte, VERASE)) {
        erase(start_of_last_character(), byte, is_local_set(ECHOE));
    } else if (is_extended_key(byte, VWERASE)) {
        erase(start_of_last_word(), byte, true);
    } else if (is_key(byte, VKILL)) {
        erase(0, byte, is_local_set(ECHOKE) && is_local_set(ECHOE));
    } else if (is_extended_key(byte, VLNEXT)) {
        is_quoted = true;
    } else if (is_extended_key(byte, VREPRINT)) {
        reprint(byte);
    } else if (is_key(byte, VEOF)) {
        input_add(byte, MARK_END_OF_FILE);
    } else if (byte == '\n' || is_key(byte, VEOL) || is_extended_key(byte, VEOL2)) {
        add(byte, MARK_END_OF_LINE);
    } else {
        add(byte, MARK_NONE);
    }
}

static bool handle_flow_key(uint8_t byte)
{
    if (!(settings.c_iflag & IXON)) {
        return false;
    }
    bool is_flow_key = is_key(byte, VSTART) || is_key(byte, VSTOP);
    if (is_flow_key || (settings.c_iflag & IXANY)) {
        output_set_stopped(is_key(byte, VSTOP));
    }
    return is_flow_key;
}

static int signal_of(uint8_t byte)
{
    if (is_key(byte, VINTR)) {
        return SIGINT;
    }
    if (is_key(byte, VQUIT)) {
        return SIGQUIT;
    }
    return is_key(byte, VSUSP) ? SIGTSTP : 0;
}

static bool handle_signal_key(uint8_t byte)
{
    int signal = is_local_set(ISIG) ? signal_of(byte) : 0;
    if (signal == 0) {
        return false;
    }
    if (!is_local_set(NOFLSH)) {
        input_flush();
        output_flush();
    }
    if (settings.c_iflag & IXON) {
        output_set_stopped(false);
    }
    echo(byte);
    control_signal_foreground(signal);
    return true;
}

void editing_receive(uint8_t byte)
{
    tcflag_t flags = settings.c_iflag;
    if (flags & ISTRIP) {
        byte &= SEVEN_BITS;
    }
    if (is_quoted) {
        is_quoted = false;
        add(byte, MARK_NONE);
        return;
    }
    if (handle_flow_key(byte) || handle_signal_key(byte) || (byte == '\r' && (flags & IGNCR))) {
        return;
    }
    if (byte == '\r' && (flags & ICRNL)) {
        byte = '\n';
    } else if (byte == '\n' && (flags & INLCR)) {
        byte = '\r';
    }
    if (is_local_set(ICANON)) {
        edit(byte);
    } else {
        /* Marked, so that what is typed ahead still comes in lines once the mode changes back. */
        add(byte, byte == '\n' ? MARK_END_OF_LINE : MARK_NONE);
    }
}
