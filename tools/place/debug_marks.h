/* Puts one placement's offsets of locals and members into a build's debugging information. */
#ifndef TOOLS_PLACE_DEBUG_MARKS_H
#define TOOLS_PLACE_DEBUG_MARKS_H

#include "lib/placer/state.h"

void bind_debug_marks(const struct placer_state *state, uint8_t *section, size_t size);

#endif
