/*
 * Signal-driven I/O: a file that has O_ASYNC and an owner sends SIGIO. It listens at the queue in
 * which poll would wait for it, so it works for every kind of file that can be polled.
 */
#ifndef SERVERS_VFS_FILES_IO_SIGNAL_H
#define SERVERS_VFS_FILES_IO_SIGNAL_H

#include <stdbool.h>
#include <stdint.h>

struct file;
struct process;
struct wait_queue;

/* F_SETOWN and F_GETOWN. An owner is a process, a negated process group, or zero for none. */
int io_signal_set_owner(struct file *file, const struct process *setter, int32_t owner);
int32_t io_signal_owner(const struct file *file);

/* Sets or clears O_ASYNC. -ENOTTY for setting it on a file that is always ready. */
int io_signal_switch(struct file *file, bool is_on);

/* Something may have happened to the files whose `waiters` this is. */
void io_signal_note(const struct wait_queue *queue);

/* A write has found no room, so the owner is to be told when there is some. */
void io_signal_await_room(const struct file *file);

/* After a request has used the file: a driver reports a change only if it has been polled since. */
void io_signal_rearm(struct file *file);

void io_signal_close_file(struct file *file);

#endif
