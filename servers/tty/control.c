/* The terminal's settings, and the ioctls that read and change them. */
#include "tty.h"

#include "interfaces/protocols/pm.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>

#define CONTROL(letter) ((letter) - '@')
#define DEFAULT_ROWS    24
#define DEFAULT_COLUMNS 80

/* The line's speed and framing are fixed, and reading the settings back says so. */
#define LINE_SETTINGS (B115200 | CS8 | CREAD)
#define LINE_MASK     ((tcflag_t)(CBAUD | CSIZE | CSTOPB | CREAD | PARENB | PARODD))

struct termios settings = {
    .c_iflag = ICRNL | IXON | IUTF8,
    .c_oflag = OPOST | ONLCR,
    .c_cflag = LINE_SETTINGS | CLOCAL,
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

static struct winsize window = {.ws_row = DEFAULT_ROWS, .ws_col = DEFAULT_COLUMNS};
static struct tty_foreground foreground;
static struct pm_signal_group unsent; /* none while its signal is zero */

void control_set_foreground(const struct tty_foreground *wanted)
{
    foreground = *wanted;
}

int control_save(const struct buffer buffers[2])
{
    int error = buffer_write(buffers[0], 0, &settings, sizeof settings);
    return error ? error : buffer_write(buffers[1], 0, &window, sizeof window);
}

int control_restore(const struct buffer buffers[2])
{
    int error = buffer_read(buffers[0], 0, &settings, sizeof settings);
    return error ? error : buffer_read(buffers[1], 0, &window, sizeof window);
}

static void send_signal(void)
{
    if (ipc_send(ENDPOINT_PM, MESSAGE_OF(pm_signal_group_call(unsent))) != -EAGAIN) {
        unsent.signal = 0;
    }
}

void control_signal_foreground(int signal)
{
    if (foreground.session != 0) {
        unsent = (struct pm_signal_group){.process_group = foreground.process_group,
                                          .signal = signal,
                                          .session = foreground.session};
        send_signal();
    }
}

bool control_can_signal(void)
{
    if (unsent.signal != 0) {
        send_signal();
    }
    return unsent.signal == 0;
}

static int64_t set_settings(uint64_t request, struct buffer argument)
{
    struct termios wanted;
    int64_t error = buffer_read(argument, 0, &wanted, sizeof wanted);
    if (!error && request != TCSETS) {
        error = output_drain();
    }
    if (error) {
        return error;
    }
    if (request == TCSETSF) {
        input_flush();
    }
    if ((wanted.c_lflag ^ settings.c_lflag) & ICANON) {
        input_close_line();
    }
    if (settings.c_iflag & ~wanted.c_iflag & IXON) {
        output_set_stopped(false);
    }
    wanted.c_cflag = (wanted.c_cflag & ~LINE_MASK) | LINE_SETTINGS;
    settings = wanted;
    return 0;
}

static int64_t set_window(struct buffer argument)
{
    struct winsize wanted;
    int error = control_can_signal() ? buffer_read(argument, 0, &wanted, sizeof wanted) : -EAGAIN;
    if (!error && memcmp(&wanted, &window, sizeof window) != 0) {
        window = wanted;
        control_signal_foreground(SIGWINCH);
    }
    return error;
}

static int64_t flush(int64_t queues)
{
    if (queues != TCIFLUSH && queues != TCOFLUSH && queues != TCIOFLUSH) {
        return -EINVAL;
    }
    if (queues != TCOFLUSH) {
        input_flush();
    }
    if (queues != TCIFLUSH) {
        output_flush();
    }
    return 0;
}

static int64_t control_flow(int64_t action)
{
    switch (action) {
    case TCOOFF:
    case TCOON:
        output_set_stopped(action == TCOOFF);
        return 0;
    case TCIOFF:
    case TCION:
        return output_send_urgently(settings.c_cc[action == TCIOFF ? VSTOP : VSTART]);
    default:
        return -EINVAL;
    }
}

int64_t control_request(const struct character_control *request, struct buffer argument)
{
    switch (request->request) {
    case TCGETS:
        return buffer_write(argument, 0, &settings, sizeof settings);
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
        return set_settings(request->request, argument);
    case TCSBRK:
        /* Zero asks for a break; anything else is tcdrain. */
        return request->value == 0 ? -ENOSYS : output_drain();
    case TCXONC:
        return control_flow(request->value);
    case TCFLSH:
        return flush(request->value);
    case TIOCGWINSZ:
        return buffer_write(argument, 0, &window, sizeof window);
    case TIOCSWINSZ:
        return set_window(argument);
    case FIONREAD:
        return buffer_write(argument, 0, &(int){(int)input_available()}, sizeof(int));
    default:
        return -ENOTTY;
    }
}
