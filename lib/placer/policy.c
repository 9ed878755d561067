/* Chooses the policy of a placement: the caller's, or else the build's, or else the default. */
#include "state.h"

#include <riffle/error.h>

#define ALL_TRANSFORMATIONS (PLACER_MOVE_CODE | PLACER_MOVE_DATA | PLACER_SHIFT_ENTRIES)
#define DEFAULT_PERCENTAGE  30
#define MAX_PERCENTAGE      1000
#define MAX_BYTES           65536

static bool is_valid(const struct placer_policy *policy)
{
    uint32_t limit = policy->padding == PLACER_PADDING_RELATIVE ? MAX_PERCENTAGE : MAX_BYTES;

    return policy->version == PLACER_POLICY_VERSION &&
           (policy->transformations & ~ALL_TRANSFORMATIONS) == 0 &&
           policy->padding <= PLACER_PADDING_ABSOLUTE && policy->minimum <= policy->maximum &&
           policy->maximum <= limit;
}

static const struct elf_section *find_policy_section(const struct placer_state *state)
{
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        if (section->type != SHT_PROGBITS || (section->flags & SHF_ALLOC) != 0) {
            continue;
        }
        const char *rest =
            placer_skip_prefix(state->section_names + section->name, PLACER_POLICY_SECTION);
        if (rest != NULL && *rest == '\0') {
            return section;
        }
    }
    return NULL;
}

int placer_read_policy(struct placer *placer, const struct placer_policy *requested)
{
    struct placer_policy *policy = &placer->state->policy;

    if (requested != NULL) {
        if (!is_valid(requested)) {
            placer->error = "the requested padding policy is invalid";
            return -EINVAL;
        }
        *policy = *requested;
        return 0;
    }

    const struct elf_section *section = find_policy_section(placer->state);
    if (section == NULL) {
        *policy = (struct placer_policy){
            .version = PLACER_POLICY_VERSION,
            .transformations = ALL_TRANSFORMATIONS,
            .padding = PLACER_PADDING_RELATIVE,
            .maximum = DEFAULT_PERCENTAGE,
        };
        return 0;
    }
    if (section->size == sizeof *policy) {
        __builtin_memcpy(policy, placer->file + section->offset, sizeof *policy);
        if (policy->version != PLACER_POLICY_VERSION) {
            return placer_refuse(placer, "the file was built for another version of the placer");
        }
    }
    return is_valid(policy) ? 0 : placer_refuse(placer, "the file's padding policy is invalid");
}
