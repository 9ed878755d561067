#ifndef TOOLS_PLACE_LOCALS_H
#define TOOLS_PLACE_LOCALS_H

#include "lib/placer/state.h"

/* Puts a placement's offsets of locals into a section of debugging information. */
void bind_locals(const struct placer_state *state, uint8_t *section, size_t size);

#endif
