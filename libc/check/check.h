/* RIFFLE_CHECK: what a program's environment may ask its C library to look into. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <stdbool.h>
#include <stdint.h>

/* settings.c. It comes before anything is allocated. */
void __check_start(char *const *environment);

extern bool __checks_leaks;

/*
 * leaks.c. The last thing before _exit: returns the status to end with. Below `live_stack`, the
 * caller's stack holds nothing of the program's.
 */
int __leaks_check(int status, uint64_t live_stack);

/* roots.c. For each upcall. While another thread looks for leaks, it never returns. */
struct signal_snapshot;
void __roots_stop_if_asked(const struct signal_snapshot *snapshot);

#endif
