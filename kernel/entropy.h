/*
 * The system's generator. The stub seeds it; interrupt timing and an entropy driver stir it, unless
 * the boot option `seed` asks for a boot that can be replayed.
 */
#ifndef KERNEL_ENTROPY_H
#define KERNEL_ENTROPY_H

#include "kernel/types.h"

void entropy_init(void);
uint64_t entropy_below(uint64_t limit);
void entropy_note_timing(void);

#endif
