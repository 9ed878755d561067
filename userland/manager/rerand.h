/* The parts of `rerand` that have files of their own. */
#ifndef USERLAND_RERAND_H
#define USERLAND_RERAND_H

#include "userland/manager/layouts.h"

void print_status(bool as_json);
void print_log(bool as_json);
void print_layout(const char *name, bool as_json);

/* The arguments begin with the word `top`. */
void show_top(char **arguments);

/* The index-th of a list, as far as its name. */
void begin_json_object(size_t index, const char *name);

/* rerand_programs.c. The first returns the command's status. */
int move_programs(char **pids, bool fails);
void set_period_of_programs(uint64_t period_ns);
void print_programs(bool as_json);
void print_program_seeds(const char *pid);

#endif
