/* A terminal's settings, and the ioctls that read and change them. */
#include "tty.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>

#define CONSOLE_ROWS    24
#define CONSOLE_COLUMNS 80

/* Every byte has eight bits, and the console's speed is fixed. Reading the settings says so. */
#define FRAMING      (CS8 | CREAD)
#define FRAMING_MASK ((tcflag_t)(CSIZE | CREAD | PARENB))
#define CONSOLE_LINE (B115200 | FRAMING)
#define CONSOLE_MASK ((tcflag_t)(CBAUD | CSTOPB | PARODD | FRAMING_MASK))

static const struct termios usual_settings = {
    .c_iflag = ICRNL | IXON,
    .c_oflag = OPOST | ONLCR,
    .c_cflag = B38400 | FRAMING,
    .c_lflag = ISIG | ICANON | ECHO | ECHOE | ECHOK | ECHOCTL | ECHOKE | IEXTEN,
    .c_cc =
        {
            [VINTR] = CONTROL('C'),
            [VQUIT] = CONTROL('\\'),
            [VERASE] = DELETE,
            [VKILL] = CONTROL('U'),
            [VEOF] = CONTROL('D'),
            [VMIN] = 1,
            [VSTART] = CONTROL('Q'),
            [VSTOP] = CONTROL('S'),
            [VSUSP] = CONTROL('Z'),
            [VREPRINT] = CONTROL('R'),
            [VWERASE] = CONTROL('W'),
            [VLNEXT] = CONTROL('V'),
        },
};

void control_set_usual_modes(struct terminal *terminal)
{
    struct tty_modes *modes = &terminal->modes;
    modes->settings = usual_settings;
    if (is_console(terminal)) {
        modes->settings.c_iflag |= IUTF8;
        modes->settings.c_cflag = CONSOLE_LINE | CLOCAL;
        modes->window = (struct winsize){.ws_row = CONSOLE_ROWS, .ws_col = CONSOLE_COLUMNS};
    }
}

static bool has_usual_flow_keys(const struct termios *settings)
{
    return (settings->c_iflag & IXON) && settings->c_cc[VSTOP] == CONTROL('S') &&
           settings->c_cc[VSTART] == CONTROL('Q');
}

static void adopt(struct terminal *terminal, struct termios wanted)
{
    struct termios *settings = &terminal->modes.settings;
    if ((wanted.c_lflag ^ settings->c_lflag) & ICANON) {
        input_close_line(terminal);
    }
    if (settings->c_iflag & ~wanted.c_iflag & IXON) {
        output_set_stopped(terminal, false);
    }
    if (has_usual_flow_keys(&wanted) != has_usual_flow_keys(settings)) {
        master_note(terminal, has_usual_flow_keys(&wanted) ? TIOCPKT_DOSTOP : TIOCPKT_NOSTOP,
                    TIOCPKT_DOSTOP | TIOCPKT_NOSTOP);
    }
    wanted.c_cflag = is_console(terminal) ? (wanted.c_cflag & ~CONSOLE_MASK) | CONSOLE_LINE
                                          : (wanted.c_cflag & ~FRAMING_MASK) | FRAMING;
    *settings = wanted;
}

static int64_t set_settings(struct terminal *terminal, uint64_t request, struct buffer argument)
{
    struct termios wanted;
    int64_t error = buffer_read(argument, 0, &wanted, sizeof wanted);
    if (!error && request != TCSETS) {
        error = output_drain(terminal);
    }
    if (error) {
        return error;
    }
    if (request == TCSETSF) {
        input_flush(terminal);
    }
    adopt(terminal, wanted);
    return 0;
}

static int64_t set_window(struct terminal *terminal, struct buffer argument)
{
    struct winsize wanted;
    int error =
        signals_have_room() ? buffer_read(argument, 0, &wanted, sizeof wanted) : TTY_MUST_PAUSE;
    if (!error && memcmp(&wanted, &terminal->modes.window, sizeof wanted) != 0) {
        terminal->modes.window = wanted;
        signals_raise(terminal, SIGWINCH);
    }
    return error;
}

static int64_t flush(struct terminal *terminal, int64_t queues)
{
    if (queues != TCIFLUSH && queues != TCOFLUSH && queues != TCIOFLUSH) {
        return -EINVAL;
    }
    if (queues != TCOFLUSH) {
        input_flush(terminal);
    }
    if (queues != TCIFLUSH) {
        output_flush(terminal);
    }
    return 0;
}

static int64_t control_flow(struct terminal *terminal, int64_t action)
{
    switch (action) {
    case TCOOFF:
    case TCOON:
        output_set_stopped(terminal, action == TCOOFF);
        return 0;
    case TCIOFF:
    case TCION:
        return output_send_urgently(terminal, key_of(terminal, action == TCIOFF ? VSTOP : VSTART));
    default:
        return -EINVAL;
    }
}

int control_report(uint32_t count, struct buffer argument)
{
    return buffer_write(argument, 0, &(int){(int)count}, sizeof(int));
}

int64_t control_request(struct terminal *terminal, const struct tty_control *request,
                        struct buffer argument)
{
    const struct tty_modes *modes = &terminal->modes;
    switch (request->request) {
    case TCGETS:
        return buffer_write(argument, 0, &modes->settings, sizeof modes->settings);
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
        return set_settings(terminal, request->request, argument);
    case TCSBRK:
        /* Zero asks for a break, which means nothing without a line. Anything else is tcdrain. */
        return request->value == 0 && is_console(terminal) ? -ENOSYS : output_drain(terminal);
    case TCXONC:
        return control_flow(terminal, request->value);
    case TCFLSH:
        return flush(terminal, request->value);
    case TIOCGWINSZ:
        return buffer_write(argument, 0, &modes->window, sizeof modes->window);
    case TIOCSWINSZ:
        return set_window(terminal, argument);
    case FIONREAD:
        return control_report(input_available(terminal), argument);
    case TIOCOUTQ:
        return control_report(terminal->output.added - terminal->output.sent, argument);
    default:
        return -ENOTTY;
    }
}
