/* The parts of `rerand` that only print. */
#ifndef USERLAND_RERAND_H
#define USERLAND_RERAND_H

#include "userland/common/manager.h"

void print_status(bool as_json);
void print_log(bool as_json);
void print_layout(const char *name, bool as_json);

#endif
