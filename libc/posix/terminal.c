/* ioctl, and the terminal calls that are built on it. */
#include "interfaces.h"
#include "interfaces/device_numbers.h"
#include "libc/thread/cancel.h"
#include "vfs_client.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* Only the command says what its argument points to, if anything. */
static struct buffer lend_argument(unsigned long command, void *argument)
{
    switch (command) {
    case TCGETS:
        return buffer_out(argument, sizeof(struct termios));
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
        return buffer_in(argument, sizeof(struct termios));
    case TIOCGWINSZ:
        return buffer_out(argument, sizeof(struct winsize));
    case TIOCSWINSZ:
        return buffer_in(argument, sizeof(struct winsize));
    case TIOCGPGRP:
    case TIOCGSID:
    case TIOCGPTN:
    case TERMINAL_GET_DEVICE:
    case FIONREAD:
    case TIOCOUTQ:
        return buffer_out(argument, sizeof(int));
    case TIOCSPGRP:
    case TIOCSPTLCK:
    case TIOCPKT:
    case FIONBIO:
    case FIOASYNC:
        return buffer_in(argument, sizeof(int));
    default:
        return NO_BUFFER;
    }
}

int ioctl(int descriptor, unsigned long command, ...)
{
    if (command == FIOCLEX || command == FIONCLEX) {
        return fcntl(descriptor, F_SETFD, command == FIOCLEX ? FD_CLOEXEC : 0);
    }
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    /* As on Linux, only 32 bits count, so a command that has been kept in an `int` still works. */
    command = (uint32_t)command;
    if (command >= SIOCGIFNAME && command <= SIOCGIFINDEX) {
        return __ask_about_interface(descriptor, command, argument);
    }
    struct buffer lent = lend_argument(command, argument);
    struct vfs_control control = {
        .descriptor = descriptor,
        .command = command,
        .value = lent.access ? 0 : (int)(intptr_t)argument,
    };
    union vfs_device_control_call call = vfs_device_control_call(control, lent);
    bool is_cancellation_point = command == TCSBRK; /* tcdrain */
    __self()->cancel_holds += !is_cancellation_point;
    int result = (int)__vfs_call_as_job(&call.message, &call.arguments.options, SIGTTOU);
    __self()->cancel_holds -= !is_cancellation_point;
    return result;
}

int tcgetattr(int descriptor, struct termios *settings)
{
    return ioctl(descriptor, TCGETS, settings);
}

int tcsetattr(int descriptor, int when, const struct termios *settings)
{
    switch (when) {
    case TCSANOW:
        return ioctl(descriptor, TCSETS, settings);
    case TCSADRAIN:
        return ioctl(descriptor, TCSETSW, settings);
    case TCSAFLUSH:
        return ioctl(descriptor, TCSETSF, settings);
    default:
        return (int)__vfs_result(-EINVAL);
    }
}

int tcdrain(int descriptor)
{
    return ioctl(descriptor, TCSBRK, 1);
}

int tcsendbreak(int descriptor, int duration)
{
    (void)duration;
    return ioctl(descriptor, TCSBRK, 0);
}

int tcflow(int descriptor, int action)
{
    return ioctl(descriptor, TCXONC, action);
}

int tcflush(int descriptor, int queues)
{
    return ioctl(descriptor, TCFLSH, queues);
}

pid_t tcgetpgrp(int descriptor)
{
    pid_t group = 0;
    return ioctl(descriptor, TIOCGPGRP, &group) ? -1 : group;
}

int tcsetpgrp(int descriptor, pid_t group)
{
    return ioctl(descriptor, TIOCSPGRP, &group);
}

pid_t tcgetsid(int descriptor)
{
    pid_t session = 0;
    return ioctl(descriptor, TIOCGSID, &session) ? -1 : session;
}

int isatty(int descriptor)
{
    struct termios settings;
    return tcgetattr(descriptor, &settings) == 0;
}
