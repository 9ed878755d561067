/* The table of terminals, and the calls to tty, which may have crashed and forgotten them. */
#include "terminal.h"

#include "device.h"
#include "servers/vfs/names/access.h"
#include "servers/vfs/names/times.h"
#include "servers/vfs/quota.h"
#include "session.h"

#include "interfaces/device_numbers.h"
#include "lib/order.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TERMINAL_GROUP 5 /* `tty`, in /etc/group */
#define SLAVE_MODE     (S_IFCHR | S_IRUSR | S_IWUSR | S_IWGRP)
#define ATTEMPT_LIMIT  4

static struct terminal console = {.number = TTY_CONSOLE};
static RB_HEAD(terminal_table, terminal) table;

static int compare(const struct terminal *first, const struct terminal *second)
{
    return ORDER(first->number, second->number);
}

RB_GENERATE_STATIC(terminal_table, terminal, in_table, compare)

struct terminal *terminal_console(void)
{
    return &console;
}

struct terminal *terminal_find(uint32_t number)
{
    struct terminal key;
    key.number = number;
    return RB_FIND(terminal_table, &table, &key);
}

struct terminal *terminal_find_from(uint32_t number)
{
    struct terminal key;
    key.number = number;
    struct terminal *terminal = RB_NFIND(terminal_table, &table, &key);
    while (terminal && terminal->is_hung_up) {
        terminal = RB_NEXT(terminal_table, &table, terminal);
    }
    return terminal;
}

void terminal_wake(struct terminal *terminal, enum tty_side side)
{
    wait_wake(&terminal->sides[side].waiters);
    wait_wake_first(&terminal->sides[side].writing_line);
}

static void note_status(struct terminal *terminal, const struct tty_status *status)
{
    if (terminal == &console) {
        return;
    }
    for (enum tty_side side = TTY_SLAVE; side < TTY_SIDES; side++) {
        if (status->events[side] & ~terminal->sides[side].events) {
            terminal_wake(terminal, side);
        }
        terminal->sides[side].events = status->events[side];
    }
}

static struct tty_users users_of(const struct terminal *terminal)
{
    const struct session *session = terminal->session;
    return (struct tty_users){.terminal = terminal->number,
                              .payer = terminal->payer,
                              .session = session ? session->id : 0,
                              .process_group = session ? session->foreground : 0};
}

static int introduce(struct terminal *terminal)
{
    struct buffer modes =
        terminal->has_modes ? buffer_in(&terminal->modes, sizeof terminal->modes) : NO_BUFFER;
    union tty_open_call call = tty_open_call(users_of(terminal), modes);
    int error = (int)device_call(ENDPOINT_TTY, &call.message);
    if (!error) {
        note_status(terminal, &call.reply);
    }
    return error;
}

int64_t terminal_call(struct terminal *terminal, struct message *message)
{
    const struct payload request = message->payload;
    int64_t result = device_call(ENDPOINT_TTY, message);
    for (int attempt = 0; result == TTY_UNKNOWN && attempt < ATTEMPT_LIMIT; attempt++) {
        message->payload = request;
        result = introduce(terminal) ? -EIO : device_call(ENDPOINT_TTY, message);
    }
    if (result == TTY_UNKNOWN || result == -EIO) {
        return -EIO;
    }
    note_status(terminal, PAYLOAD_AS(const struct tty_status, &message->payload));
    return result;
}

int64_t serve_vfs_terminal_started(struct caller *)
{
    introduce(&console);
    terminal_wake(&console, TTY_SLAVE);
    for (struct terminal *terminal = terminal_find_from(0); terminal;
         terminal = terminal_find_from(terminal->number + 1)) {
        introduce(terminal);
    }
    return 0;
}

void terminal_tell_foreground(struct terminal *terminal)
{
    if (!terminal->is_hung_up) {
        terminal_call(terminal, MESSAGE_OF(tty_set_foreground_call(users_of(terminal))));
    }
    /* A reader that waits may be in the background now. */
    terminal_wake(terminal, TTY_SLAVE);
}

static uint32_t lowest_free_number(void)
{
    uint32_t number = 0;
    for (struct terminal *next = RB_MIN(terminal_table, &table); next && next->number == number;
         next = RB_NEXT(terminal_table, &table, next)) {
        number++;
    }
    return number;
}

static struct fs_attributes slave_attributes(uint32_t number, uint32_t owner)
{
    int64_t now_ns = times_now_ns();
    return (struct fs_attributes){.mode = SLAVE_MODE,
                                  .links = 1,
                                  .user = owner,
                                  .group = TERMINAL_GROUP,
                                  .device = makedev(MAJOR_SLAVE, number),
                                  .access_ns = now_ns,
                                  .modify_ns = now_ns,
                                  .change_ns = now_ns};
}

int terminal_create(const struct credentials *owner, struct terminal **created)
{
    uint32_t number = lowest_free_number();
    uint32_t payer = 0;
    if (number == TTY_PSEUDO_TERMINALS || !quota_take(QUOTA_TERMINALS, 1, &payer)) {
        return -ENOSPC;
    }
    struct terminal *terminal = calloc(1, sizeof *terminal);
    if (!terminal) {
        quota_return(QUOTA_TERMINALS, 1, payer);
        return -ENOMEM;
    }
    terminal->number = number;
    terminal->payer = payer;
    terminal->is_locked = true;
    terminal->attributes = slave_attributes(number, owner->user);
    RB_INSERT(terminal_table, &table, terminal);
    int error = introduce(terminal);
    if (error) {
        terminal_destroy(terminal);
        return error;
    }
    *created = terminal;
    return 0;
}

void terminal_hang_up(struct terminal *terminal)
{
    struct tty_end master = {.terminal = terminal->number, .side = TTY_MASTER};
    device_call(ENDPOINT_TTY, MESSAGE_OF(tty_close_call(master)));
    terminal->is_hung_up = true;
    terminal->attributes.links = 0;
    session_hang_up(terminal);
    terminal_wake(terminal, TTY_SLAVE);
}

void terminal_destroy(struct terminal *terminal)
{
    /* A poll keeps no file open, so it may still be watching. */
    terminal_wake(terminal, TTY_SLAVE);
    terminal_wake(terminal, TTY_MASTER);
    quota_return(QUOTA_TERMINALS, 1, terminal->payer);
    RB_REMOVE(terminal_table, &table, terminal);
    free(terminal);
}
