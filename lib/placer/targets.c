/* Hashes the functions that a type of indirect call may reach. See <riffle/call_targets.h>. */
#include "state.h"

#include <riffle/call_targets.h>

/* Far more than honest addresses need. It bounds the work that a crafted file can cause. */
#define PROBES_A_WORD 32

/* A segment may be emitted to any address. */
typedef uint64_t table_word __attribute__((aligned(1)));

static uint64_t bucket_of(uint64_t pointer, uint64_t buckets)
{
    return (uint32_t)(pointer * CALL_TARGETS_MULTIPLIER) * buckets >> 32;
}

/*
 * Each function leaves the list before it is inserted, so its probes end at its own place at the
 * latest. A damaged table stays as it is, and then only makes the file's own calls fail.
 */
static void hash_table(table_word *words, uint64_t word_count)
{
    const uint64_t other_words = CALL_TARGETS_HEADER_WORDS + 1;

    if (word_count <= other_words || words[CALL_TARGETS_COUNT_WORD] >= word_count - other_words) {
        return;
    }
    table_word *slots = words + CALL_TARGETS_HEADER_WORDS;
    uint64_t end = word_count - other_words;
    uint64_t buckets = end - words[CALL_TARGETS_COUNT_WORD];
    uint64_t probes_left = PROBES_A_WORD * word_count;

    for (uint64_t listed = buckets; listed < end; listed++) {
        uint64_t pointer = slots[listed];
        uint64_t place = bucket_of(pointer, buckets);
        slots[listed] = 0;
        for (; pointer != 0 && slots[place] != 0 && slots[place] != pointer; place++) {
            if (probes_left-- == 0) {
                return;
            }
        }
        slots[place] |= pointer; /* a missing weak function is null */
    }
}

void placer_hash_targets(const struct placer_state *state, uint32_t section, uint8_t *bytes)
{
    const char *name = state->section_names + state->sections[section].name;

    if (placer_skip_prefix(name, CALL_TARGETS_SECTION_PREFIX) != NULL) {
        hash_table((table_word *)bytes, state->units[section].size / sizeof(table_word));
    }
}
