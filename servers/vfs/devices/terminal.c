/*
 * vfs knows each caller's group and session, so it decides who may use the terminal. tty is told
 * the foreground group only so that it can signal it.
 */
#include "terminal.h"

#include "device.h"
#include "hang_up.h"
#include "interfaces/protocols/tty.h"
#include "servers/vfs/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

static struct tty_foreground owner; /* zeros while no session has the terminal */

/* What a new tty needs after a crash. */
static struct termios saved_settings;
static struct winsize saved_window;
static bool has_saved;

static void set_owner(int32_t session, int32_t process_group)
{
    owner = (struct tty_foreground){.session = session, .process_group = process_group};
    ask_tty_set_foreground(ENDPOINT_TTY, owner);
    /* A reader that waits may be in the background now. */
    device_notified(ENDPOINT_TTY);
}

static void save_settings(void)
{
    has_saved |= ask_tty_save(ENDPOINT_TTY, buffer_out(&saved_settings, sizeof saved_settings),
                              buffer_out(&saved_window, sizeof saved_window)) == 0;
}

int64_t serve_vfs_terminal_started(struct caller *)
{
    ask_tty_restore(ENDPOINT_TTY, owner,
                    has_saved ? buffer_in(&saved_settings, sizeof saved_settings) : NO_BUFFER,
                    has_saved ? buffer_in(&saved_window, sizeof saved_window) : NO_BUFFER);
    device_notified(ENDPOINT_TTY);
    return 0;
}

static bool is_controlled(const struct process *process)
{
    return owner.session != 0 && process->session == owner.session;
}

static bool is_leader(const struct process *process)
{
    return process->pid == process->session;
}

static bool is_in_background(const struct process *process)
{
    return is_controlled(process) && process->process_group != owner.process_group;
}

void terminal_leave(const struct process *process)
{
    if (is_controlled(process) && is_leader(process)) {
        hang_up(owner);
        set_owner(0, 0);
    }
}

static int64_t terminal_read(struct file *file, const struct transfer *request, struct buffer bytes)
{
    if (is_in_background(request->caller->process)) {
        bool ignores_stop = request->arguments->options & VFS_IGNORES_STOP;
        return ignores_stop ? -EIO : VFS_IN_BACKGROUND;
    }
    return device_read(file, request, bytes);
}

static bool stops_background_writers(void)
{
    return ask_tty_stops_writers(ENDPOINT_TTY) > 0;
}

static int64_t terminal_write(struct file *file, const struct transfer *request,
                              struct buffer bytes)
{
    bool ignores_stop = request->arguments->options & VFS_IGNORES_STOP;
    if (is_in_background(request->caller->process) && !ignores_stop && stops_background_writers()) {
        return VFS_IN_BACKGROUND;
    }
    return device_write(file, request, bytes);
}

static int set_foreground(const struct process *caller, struct buffer argument)
{
    int32_t group = 0;
    int error = is_controlled(caller) ? buffer_read(argument, 0, &group, sizeof group) : -ENOTTY;
    if (error || group <= 0) {
        return error ? error : -EINVAL;
    }
    /* A group that vfs can't find may still have zombies. pm signals none outside the session. */
    const struct process *member = process_find_in_group(group);
    if (member && member->session != caller->session) {
        return -EPERM;
    }
    set_owner(caller->session, group);
    return 0;
}

static int take_control(const struct process *caller, bool by_force)
{
    if (is_leader(caller) && is_controlled(caller)) {
        return 0;
    }
    bool may_steal = by_force && access_is_root(&caller->credentials);
    if (!is_leader(caller) || (owner.session != 0 && !may_steal)) {
        return -EPERM;
    }
    int error = hang_up_reserve();
    if (!error) {
        set_owner(caller->session, caller->process_group);
    }
    return error;
}

static int give_up_control(const struct process *caller)
{
    if (!is_controlled(caller)) {
        return -ENOTTY;
    }
    /* The terminal belongs to the session, so only its leader can let go. */
    if (!is_leader(caller)) {
        return -EPERM;
    }
    terminal_leave(caller);
    return 0;
}

static int report(const struct process *caller, int32_t value, struct buffer room)
{
    if (!is_controlled(caller)) {
        return -ENOTTY;
    }
    return buffer_write(room, 0, &value, sizeof value);
}

static bool changes_terminal(uint64_t command)
{
    return command == TCSETS || command == TCSETSW || command == TCSETSF || command == TCSBRK ||
           command == TCXONC || command == TCFLSH || command == TIOCSPGRP;
}

static int64_t change_settings(struct file *file, struct caller *caller,
                               const struct vfs_control *arguments, struct buffer argument)
{
    int64_t result = device_control(file, caller, arguments, argument);
    if (result == 0) {
        save_settings();
    }
    return result;
}

static int64_t terminal_control(struct file *file, struct caller *caller,
                                const struct vfs_control *arguments, struct buffer argument)
{
    if (changes_terminal(arguments->command) && is_in_background(caller->process) &&
        !(arguments->options & VFS_IGNORES_STOP)) {
        return VFS_IN_BACKGROUND;
    }
    switch (arguments->command) {
    case TIOCGPGRP:
        return report(caller->process, owner.process_group, argument);
    case TIOCGSID:
        return report(caller->process, owner.session, argument);
    case TIOCSPGRP:
        return set_foreground(caller->process, argument);
    case TIOCSCTTY:
        return take_control(caller->process, arguments->value == 1);
    case TIOCNOTTY:
        return give_up_control(caller->process);
    case TCSETS:
    case TCSETSW:
    case TCSETSF:
    case TIOCSWINSZ:
        return change_settings(file, caller, arguments, argument);
    default:
        return device_control(file, caller, arguments, argument);
    }
}

static const struct file_operations terminal_operations = {
    .read = terminal_read,
    .write = terminal_write,
    .poll = device_poll,
    .control = terminal_control,
};

void terminal_open(const struct process *process, struct file *file, uint32_t flags)
{
    device_open(file, ENDPOINT_TTY);
    file->operations = &terminal_operations;
    if (!(flags & O_NOCTTY) && file_is_readable(file)) {
        take_control(process, false);
    }
}

int terminal_open_own(const struct process *process, struct file *file)
{
    if (!is_controlled(process)) {
        return -ENXIO;
    }
    terminal_open(process, file, O_NOCTTY);
    return 0;
}
