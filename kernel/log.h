/* The system log: a line an event, with the time and who wrote it. */
#ifndef KERNEL_LOG_H
#define KERNEL_LOG_H

#include "kernel/process/process.h"

void log_line(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The kernel calls. */
int64_t log_read(const struct process *process, virtual_t address);
int log_for_component(const struct process *process, virtual_t text, uint64_t length);

#endif
