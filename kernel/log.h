/* The system log: a line an event, with the time and who wrote it. */
#ifndef KERNEL_LOG_H
#define KERNEL_LOG_H

#include "kernel/process/process.h"

void log_line(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
